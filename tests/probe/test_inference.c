// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Faults of a simulated fabric whose truth is known, and healthy fabrics that look like them. */
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#include "clos.h"
#include "random.h"
#include "results.h"

#define ALL_LANES(from, to) ((struct clos_link){ from, to, CLOS_ANY })

static const struct clos two_tiers = { .pods = 1, .leaves = 8, .spines = 4, .hosts = 6 };
static const struct clos three_tiers = {
	.pods = 3, .leaves = 4, .spines = 3, .cores = 3, .hosts = 4
};
static const struct clos small = { .pods = 1, .leaves = 4, .spines = 2, .hosts = 2 };

/* Returns the first of exactly @count findings that are no notes. */
static const struct hwcnt_finding *probe(struct clos *clos, size_t count)
{
	const struct hwcnt_finding *finding;
	size_t found = 0;

	free_results(NULL);
	clos->background = 1e-5;
	clos->seed += random_bits();
	findings = clos_probe(clos, &result);
	while ((finding = hwcnt_findings_get(findings, found)) && finding->severity != HWCNT_NOTE)
		found++;
	if (found != count) {
		hwcnt_findings_write_text(findings, stderr, 8);
		fail_msg(
			"%zu findings and not %zu, with %u pods of %u leaves and answers of type %d",
			found, count, clos->pods, clos->leaves, clos->answers);
	}
	assert_int_equal(clos->traces_at_cards, 0);
	assert_in_range(clos->most_packets, 1, 20 * PROBE_DEFAULT_PACKETS_PER_SECOND);
	return hwcnt_findings_get(findings, 0);
}

static void expect_link(struct clos *clos, const char *kind, struct clos_link link)
{
	const struct hwcnt_finding *finding = probe(clos, 1);

	if (strcmp(finding->kind, kind) != 0 || !clos_is_named(finding, link))
		fail_msg("not %s on %u -> %u with answers of type %d, but %s: %s: %s", kind,
			 link.from, link.to, clos->answers, finding->place, finding->kind,
			 finding->text);
}

/* Calls @check with each shape, and each way that routers answer. */
static void with_each_fabric(void (*check)(struct clos *clos))
{
	const struct clos *shapes[] = { &small, &two_tiers, &three_tiers };

	for (size_t shape = 0; shape < 3; shape++) {
		for (int answers = 0; answers <= CLOS_OUTBOUND_ADDRESS; answers++) {
			struct clos clos = *shapes[shape];

			clos.answers = answers;
			clos.seed = random_bits();
			clos.has_one_gateway_address = random_below(2);
			check(&clos);
		}
	}
}

static struct clos_link uplink_of(const struct clos *clos)
{
	return (struct clos_link){ clos_leaf(clos, 2), clos_spine(clos, 1), 0 };
}

static void check_sound(struct clos *clos)
{
	probe(clos, 0);
	assert_int_equal(result->coverage.ports, clos_host_count(clos));
	assert_false(result->coverage.is_sprayed || result->coverage.has_silent_routers);
	assert_int_equal(result->coverage.has_router_count, clos->answers != CLOS_OUTBOUND_ADDRESS);
	assert_int_equal(result->coverage.has_link_count, clos->answers != CLOS_OUTBOUND_ADDRESS);
	if (clos->answers == CLOS_OUTBOUND_ADDRESS)
		return;
	assert_int_equal(result->coverage.routers,
			 clos->pods * (clos->leaves + clos->spines) + clos->spines * clos->cores);
	assert_int_equal(result->coverage.links,
			 2 * clos->pods * clos->spines * (clos->leaves + clos->cores));
	assert_true(result->coverage.typical_least_loss < 2e-3);
}

static void test_a_sound_fabric_is_covered_and_quiet(void **state)
{
	with_each_fabric(check_sound);
}

/* Few of its flows stay inside a pod, and only those show a spine from both sides. */
static void test_a_large_fabric_has_each_link_once(void **state)
{
	struct clos clos = { .pods = 16, .leaves = 8, .spines = 4, .cores = 2, .hosts = 4 };

	clos.answers = CLOS_INBOUND_ADDRESS;
	check_sound(&clos);
}

/* No flow shows that a core's addresses towards the two pods are one router's. */
static void test_the_cores_of_two_pods_are_not_counted_twice(void **state)
{
	struct clos clos = three_tiers;

	clos.pods = 2;
	clos.answers = CLOS_INBOUND_ADDRESS;
	probe(&clos, 0);
	assert_false(result->coverage.has_router_count);
}

static void check_lossy_link(struct clos *clos)
{
	static const double losses[] = { 0.01, 0.05, 0.5, 1 };

	for (size_t i = 0; i < sizeof(losses) / sizeof(*losses); i++) {
		struct clos faulty = *clos;
		struct clos_link link = clos_random_link(&faulty);
		bool is_own = link.from < clos_host_count(clos) || link.to < clos_host_count(clos);

		/* No answer comes across a dead link, so only aliases can name its far end. */
		if (losses[i] == 1 && (is_own || clos->answers == CLOS_OUTBOUND_ADDRESS))
			continue;
		clos_add_loss(&faulty, link, losses[i]);
		expect_link(&faulty, "packets_lost", link);
		clos->seed = faulty.seed;
	}
}

static void test_a_lossy_link_is_named_with_its_direction(void **state)
{
	with_each_fabric(check_lossy_link);
}

static void check_kinds(struct clos *clos)
{
	const struct clos_link link = uplink_of(clos);
	struct clos large = *clos, job = *clos, other = *clos;

	large.faults[large.fault_count++] = (struct clos_fault){ link, { [PROBE_LARGE] = 1 }, 0 };
	expect_link(&large, "large_packets_lost", link);
	job.faults[job.fault_count++] = (struct clos_fault){ link, { 1, 1, 0 }, 0 };
	expect_link(&job, "class_lost", link);
	assert_non_null(strstr(hwcnt_findings_get(findings, 0)->text, "class 106 (DSCP 26) were"));
	other.faults[other.fault_count++] = (struct clos_fault){ link, { 0, 0, 1 }, 0 };
	expect_link(&other, "class_lost", link);
}

static void test_a_link_that_drops_one_size_or_one_class(void **state)
{
	with_each_fabric(check_kinds);
}

static void test_a_lossy_switch_is_one_finding(void **state)
{
	for (int is_spine = 0; is_spine < 2; is_spine++) {
		struct clos clos = two_tiers;
		uint32_t router = is_spine ? clos_spine(&clos, 1) : clos_leaf(&clos, 3);
		const struct hwcnt_finding *finding;

		clos.answers = CLOS_INBOUND_ADDRESS;
		clos_add_loss(&clos, ALL_LANES(router, CLOS_ANY), 0.02);
		finding = probe(&clos, 1);
		assert_string_equal(finding->cause, "switch");
		assert_int_equal(clos_node_of(finding->links->from), router);
	}
}

static void test_few_lost_probes_leave_a_switch_or_a_host_in_doubt(void **state)
{
	for (int i = 0; i < 4; i++) {
		struct clos clos = small;
		uint32_t node = i % 2 ? clos_spine(&clos, 1) : 0;
		double slight = node ? 0.005 : 0.015; /* a host's link has a third of the probes */
		bool is_slight = i / 2;

		clos.slow_rate = 200;
		clos_add_loss(&clos, ALL_LANES(node, CLOS_ANY), is_slight ? slight : 0.2);
		assert_int_equal(strstr(probe(&clos, 1)->text, "longer --time") != NULL, is_slight);
	}
}

static void test_two_lossy_links_of_a_switch_are_not_the_switch(void **state)
{
	struct clos clos = small;

	clos_add_loss(&clos, ALL_LANES(clos_spine(&clos, 0), clos_leaf(&clos, 0)), 0.01);
	clos_add_loss(&clos, ALL_LANES(clos_spine(&clos, 0), clos_leaf(&clos, 1)), 0.01);
	assert_null(probe(&clos, 2)->links[1].from);
}

static void test_both_directions_of_a_cable_are_one_finding(void **state)
{
	struct clos clos = two_tiers;
	const struct clos_link up = uplink_of(&clos), down = { up.to, up.from, 0 };

	clos_add_loss(&clos, up, 0.03);
	clos_add_loss(&clos, down, 0.01);
	expect_link(&clos, "packets_lost", up);
	assert_true(clos_is_named(hwcnt_findings_get(findings, 0), down));
}

/* Each link of the spine carries flows to or from that leaf, and so shows some of the loss. */
static void test_a_lossy_cable_of_a_small_fabric_is_not_its_switch(void **state)
{
	static const double losses[] = { 0.02, 0.05, 0.2, 0.5 };

	for (uint32_t i = 0; i < 32; i++) {
		struct clos clos = small;
		struct clos_link up, down;

		clos.hosts = 1 + i / 4 % 2;
		clos.answers = i / 8 % 2 ? CLOS_INBOUND_ADDRESS : CLOS_ONE_ADDRESS;
		clos.slow_rate = i / 16 ? 300 : 0;
		up = uplink_of(&clos);
		down = (struct clos_link){ up.to, up.from, 0 };
		clos_add_loss(&clos, up, losses[i % 4]);
		clos_add_loss(&clos, down, losses[i % 4]);
		expect_link(&clos, "packets_lost", up);
		assert_true(clos_is_named(hwcnt_findings_get(findings, 0), down));
		assert_string_not_equal(hwcnt_findings_get(findings, 0)->cause, "switch");
	}
}

static void test_links_in_series_are_one_finding(void **state)
{
	struct clos clos = { .pods = 1, .leaves = 2, .spines = 2, .hosts = 2 };
	const struct clos_link up = { clos_leaf(&clos, 0), clos_spine(&clos, 1), 0 };

	clos_add_loss(&clos, up, 0.02);
	expect_link(&clos, "packets_lost", up);
	assert_true(clos_is_named(hwcnt_findings_get(findings, 0),
				  (struct clos_link){ up.to, clos_leaf(&clos, 1), 0 }));
}

static void test_one_of_several_parallel_links(void **state)
{
	for (int answers = 0; answers <= CLOS_INBOUND_ADDRESS; answers++) {
		struct clos clos = two_tiers;
		const struct clos_link link = { clos_spine(&clos, 1), clos_leaf(&clos, 2), 2 };

		clos.lanes = 3;
		clos.answers = answers;
		clos_add_loss(&clos, link, 0.1);
		expect_link(&clos, "packets_lost", link);
	}
	assert_non_null(strstr(hwcnt_findings_get(findings, 0)->links->to[0], ":0:2"));
}

static void test_one_member_of_a_lag(void **state)
{
	struct clos clos = two_tiers;

	clos_add_loss(&clos, uplink_of(&clos), 0.2);
	clos.faults[0].one_flow_in = 3;
	expect_link(&clos, "packets_lost", uplink_of(&clos));
	assert_non_null(strstr(hwcnt_findings_get(findings, 0)->text, "some of the flows"));
}

static void check_missing_uplink(struct clos *clos)
{
	const struct hwcnt_finding *finding;

	clos->unrouted = uplink_of(clos);
	finding = probe(clos, 1);
	assert_string_equal(finding->kind, "uplinks_missing");
	assert_int_equal(clos_node_of(finding->links->from), clos->unrouted.from);
	if (clos->answers != CLOS_OUTBOUND_ADDRESS)
		assert_true(clos_is_named(finding, clos->unrouted));
}

static void test_a_leaf_with_fewer_uplinks(void **state)
{
	struct clos unsure = two_tiers;

	with_each_fabric(check_missing_uplink);
	unsure.lost_answers = 0.4;
	check_missing_uplink(&unsure);
}

static void test_a_host_that_is_cut_off(void **state)
{
	for (int directions = 1; directions < 4; directions++) {
		struct clos clos = two_tiers;
		const struct hwcnt_finding *finding;

		if (directions & 1)
			clos_add_loss(&clos, ALL_LANES(7, CLOS_ANY), 1);
		if (directions & 2)
			clos_add_loss(&clos, ALL_LANES(CLOS_ANY, 7), 1);
		finding = probe(&clos, 1);
		assert_string_equal(finding->kind, "unreachable");
		assert_string_equal(finding->hosts[0], "gpu7");
		assert_null(finding->hosts[1]);
	}
}

static void test_leaves_with_no_route_between_them(void **state)
{
	struct clos clos = small, isolated = two_tiers;

	clos.apart = (struct clos_link){ clos_leaf(&clos, 1), clos_leaf(&clos, 3), 0 };
	assert_non_null(
		strstr(probe(&clos, 1)->text,
		       "from gpu2 mlx5_0/1, gpu3 mlx5_0/1, to gpu6 mlx5_0/1, gpu7 mlx5_0/1"));
	for (uint32_t spine = 0; spine < isolated.spines; spine++) {
		clos_add_loss(&isolated,
			      ALL_LANES(clos_leaf(&isolated, 1), clos_spine(&isolated, spine)), 1);
		clos_add_loss(&isolated,
			      ALL_LANES(clos_spine(&isolated, spine), clos_leaf(&isolated, 1)), 1);
	}
	assert_string_equal(probe(&isolated, 1)->hosts[0], "gpu6");
	assert_null(hwcnt_findings_get(findings, 0)->hosts[6]);
}

static void test_a_busy_or_silent_host_is_not_blamed_on_the_network(void **state)
{
	struct clos clos = two_tiers;

	clos.busy_host = 5;
	clos.dying_host = 20;
	probe(&clos, 0);
	assert_int_equal(result->coverage.unjudged_ports, 1);
}

static void test_slow_hosts_still_show_a_leaf_that_is_cut_off(void **state)
{
	struct clos clos = small;

	clos.slow_rate = 20;
	clos.apart = (struct clos_link){ clos_leaf(&clos, 1), CLOS_ANY, 0 };
	assert_string_equal(probe(&clos, 1)->kind, "unreachable");
	assert_int_equal(result->coverage.ports, clos_host_count(&clos));
	for (size_t i = 0; i < result->pair_count; i++)
		assert_true(result->pairs[i].sent >= 16 ||
			    result->pairs[i].lost < result->pairs[i].sent);
}

static void test_a_lossy_switch_whose_answers_are_lost_is_one_finding(void **state)
{
	struct clos clos = small;

	clos.lost_answers = 0.1;
	clos_add_loss(&clos, ALL_LANES(clos_spine(&clos, 1), CLOS_ANY), 0.3);
	assert_string_equal(probe(&clos, 1)->cause, "switch");
}

static void test_too_few_probes_blame_nothing(void **state)
{
	struct clos clos = small;

	clos.stalls_after = 90;
	clos_add_loss(&clos, uplink_of(&clos), 0.9);
	probe(&clos, 0);
	assert_int_equal(result->coverage.ports, 0);
}

static void test_spraying_claims_less(void **state)
{
	struct clos clos = two_tiers, sound = two_tiers;
	const struct hwcnt_finding *finding;

	sound.sprays = clos.sprays = true;
	sound.answers = clos.answers = CLOS_INBOUND_ADDRESS;
	probe(&sound, 0);
	assert_true(result->coverage.is_sprayed);
	clos_add_loss(&clos, uplink_of(&clos), 0.05);
	finding = probe(&clos, 1);
	assert_int_equal(clos_node_of(finding->links->from), uplink_of(&clos).from);
	assert_null(finding->links->to[0]);
}

static void test_silent_routers_claim_less(void **state)
{
	struct clos clos = two_tiers, sound = two_tiers, all = two_tiers;

	sound.silent_router = clos.silent_router = uplink_of(&clos).to;
	probe(&sound, 0);
	assert_true(result->coverage.has_silent_routers);
	clos_add_loss(&clos, uplink_of(&clos), 0.05);
	expect_link(&clos, "packets_lost",
		    (struct clos_link){ uplink_of(&clos).from, CLOS_ANY, 0 });

	all.silent_router = CLOS_ANY;
	clos_add_loss(&all, uplink_of(&all), 0.05);
	assert_non_null(strstr(probe(&all, 1)->place, "-> an unknown router"));
}

static void test_routers_that_limit_their_answers(void **state)
{
	struct clos clos = two_tiers, sound = two_tiers;

	sound.lost_answers = clos.lost_answers = 0.6;
	sound.answers = clos.answers = CLOS_INBOUND_ADDRESS;
	probe(&sound, 0);
	clos_add_loss(&clos, uplink_of(&clos), 0.05);
	expect_link(&clos, "packets_lost", uplink_of(&clos));
}

static void test_with_no_paths_no_link_is_named(void **state)
{
	for (int is_infiniband = 0; is_infiniband < 2; is_infiniband++) {
		struct clos clos = two_tiers, own = two_tiers;

		own.is_untraceable = clos.is_untraceable = true;
		own.is_infiniband = clos.is_infiniband = is_infiniband;
		clos_add_loss(&clos, uplink_of(&clos), 0.1);
		assert_int_equal(probe(&clos, 1)->subject, HWCNT_SUBJECT_HOSTS);
		assert_int_equal(result->coverage.untraced_ports, clos_host_count(&clos));
		clos_add_loss(&own, ALL_LANES(CLOS_ANY, 9), 0.01);
		assert_string_equal(probe(&own, 1)->hosts[0], "gpu9");
	}
	assert_non_null(strstr(hwcnt_findings_get(findings, 0)->advice, "hwcnt fabric"));
}

static void test_loss_everywhere_blames_no_link(void **state)
{
	struct clos slight = two_tiers, heavy = two_tiers;

	clos_add_loss(&slight, ALL_LANES(CLOS_ANY, CLOS_ANY), 1.5e-4);
	probe(&slight, 0);
	clos_add_loss(&heavy, ALL_LANES(CLOS_ANY, CLOS_ANY), 2e-3);
	assert_non_null(strstr(probe(&heavy, 1)->text, "on all paths alike"));
}

static void check_heavy_own_loss(struct clos *clos)
{
	static const double losses[] = { 0.9, 0.99 };

	for (size_t i = 0; i < 4; i++) {
		const struct clos_link out = { 0, clos_leaf(clos, 0), 0 }, in = { out.to, 0, 0 };
		struct clos faulty = *clos;

		clos_add_loss(&faulty, i / 2 ? in : out, losses[i % 2]);
		expect_link(&faulty, "packets_lost", i / 2 ? in : out);
		for (const struct hwcnt_hop *hop = hwcnt_findings_get(findings, 0)->links;
		     hop->from; hop++)
			assert_false(clos_node_of(hop->to) > 0 &&
				     clos_node_of(hop->to) < clos_host_count(clos));
	}
}

static void test_heavy_loss_on_a_hosts_link_blames_no_other_host(void **state)
{
	with_each_fabric(check_heavy_own_loss);
}

static void test_a_leafs_only_host_is_not_called_the_switch(void **state)
{
	struct clos clos = { .pods = 1, .leaves = 4, .spines = 2, .hosts = 1 };
	const struct clos_link out = { 0, clos_leaf(&clos, 0), 0 };

	clos_add_loss(&clos, out, 0.05);
	clos_add_loss(&clos, ALL_LANES(out.to, 0), 0.05);
	expect_link(&clos, "packets_lost", out);
	assert_string_equal(hwcnt_findings_get(findings, 0)->cause, "unknown");
}

static void test_a_slow_run_does_not_spread_one_hosts_loss(void **state)
{
	struct clos clos = small;

	clos.slow_rate = 200;
	clos_add_loss(&clos, ALL_LANES(0, CLOS_ANY), 0.3);
	clos_add_loss(&clos, ALL_LANES(CLOS_ANY, 0), 0.3);
	expect_link(&clos, "packets_lost", (struct clos_link){ 0, clos_leaf(&clos, 0), 0 });
}

static void test_unequal_leaves_with_few_traces(void **state)
{
	struct clos clos = { .pods = 1, .leaves = 4, .spines = 2, .hosts = 4 };
	struct clos sound;

	clos.absent_hosts = 0xce0;
	clos.slow_traces = 10;
	sound = clos;
	probe(&sound, 0);
	clos_add_loss(&clos, uplink_of(&clos), 0.05);
	expect_link(&clos, "packets_lost", uplink_of(&clos));
}

static void check_faulty_spine(struct clos *clos)
{
	const uint32_t spine = clos_spine(clos, 0);
	const uint32_t top = clos->cores ? clos_spine(clos, clos->pods * clos->spines) : spine;
	struct clos dead = *clos, stuck = *clos, lossy = *clos, downlink = *clos;

	clos_add_loss(&dead, ALL_LANES(CLOS_ANY, spine), 1);
	assert_non_null(strstr(probe(&dead, 1)->text, "one dead switch"));
	clos_add_loss(&stuck, ALL_LANES(spine, CLOS_ANY), 1);
	probe(&stuck, 1);
	clos_add_loss(&lossy, ALL_LANES(spine, CLOS_ANY), 0.02);
	assert_non_null(strstr(probe(&lossy, 1)->advice, "switch"));
	clos_add_loss(&downlink, ALL_LANES(top, clos->cores ? spine : clos_leaf(clos, 1)), 1);
	assert_int_equal(clos_node_of(probe(&downlink, 1)->links->from), top);
}

static void test_a_faulty_spine_or_downlink_is_one_finding(void **state)
{
	with_each_fabric(check_faulty_spine);
}

static void test_two_uplinks_that_lose_alike_are_two_findings(void **state)
{
	for (int is_dead = 0; is_dead < 2; is_dead++) {
		struct clos clos = small;

		clos.answers = CLOS_OUTBOUND_ADDRESS;
		for (uint32_t i = 0; i < 2; i++)
			clos_add_loss(&clos, ALL_LANES(clos_leaf(&clos, i), clos_spine(&clos, i)),
				      is_dead ? 1 : 0.05);
		probe(&clos, 2);
	}
}

/*
 * It shows as one link for each leaf that sends across it, and each host's link has as much loss.
 */
static void test_a_slightly_lossy_downlink_blames_no_host(void **state)
{
	for (uint32_t i = 0; i < 16; i++) {
		struct clos clos = two_tiers;
		const struct clos_link link = { clos_spine(&clos, i % 4), clos_leaf(&clos, i / 2),
						0 };

		clos.answers = CLOS_OUTBOUND_ADDRESS;
		clos_add_loss(&clos, link, 0.01);
		expect_link(&clos, "packets_lost", link);
	}
}

/* No address of the sound spine has enough probes to clear the host's link by itself. */
static void test_a_slow_run_blames_no_host_for_a_lossy_downlink(void **state)
{
	for (uint32_t i = 0; i < 48; i++) {
		struct clos clos = {
			.pods = 1, .leaves = 8, .spines = 4, .hosts = 2, .slow_rate = 200
		};
		const struct clos_link link = { clos_spine(&clos, i % 4), clos_leaf(&clos, i % 8),
						0 };

		clos.answers = CLOS_OUTBOUND_ADDRESS;
		clos.seed = random_bits();
		clos_add_loss(&clos, link, 0.1);
		free_results(NULL);
		findings = clos_probe(&clos, &result);
		/* Several findings may name it, each by another address of the spine. */
		assert_non_null(hwcnt_findings_get(findings, 0));
		for (size_t j = 0; hwcnt_findings_get(findings, j); j++)
			assert_true(clos_is_named(hwcnt_findings_get(findings, j), link));
	}
}

/* The core is known by one address for each pod, and some of its flows' traces lack even that. */
static void test_a_link_that_loses_half_of_its_traces_is_one_finding(void **state)
{
	for (uint32_t core = 0; core < three_tiers.cores; core++) {
		struct clos clos = three_tiers;
		const struct clos_link link = { clos_spine(&clos, 0),
						clos_spine(&clos, clos.pods * clos.spines + core),
						0 };

		clos.answers = CLOS_OUTBOUND_ADDRESS;
		clos_add_loss(&clos, link, 0.7);
		expect_link(&clos, "packets_lost", link);
	}
}

/* With two leaves, nothing shows that a spine's two addresses are one router's. */
static void test_a_dead_spine_does_not_blame_the_sound_one(void **state)
{
	struct clos clos = { .pods = 1, .leaves = 2, .spines = 2, .hosts = 3 };

	clos.answers = CLOS_INBOUND_ADDRESS;
	clos_add_loss(&clos, ALL_LANES(CLOS_ANY, clos_spine(&clos, 0)), 1);
	probe(&clos, 1);
	for (uint32_t i = 0; i < 2; i++)
		assert_false(clos_is_named(
			hwcnt_findings_get(findings, 0),
			(struct clos_link){ clos_leaf(&clos, i), clos_spine(&clos, 1), 0 }));
}

static void test_slight_loss_everywhere_hides_no_link(void **state)
{
	static const double losses[] = { 0.01, 0.2 };

	for (size_t i = 0; i < 2; i++) {
		struct clos clos = two_tiers;

		clos_add_loss(&clos, ALL_LANES(CLOS_ANY, CLOS_ANY), 1.5e-4);
		clos_add_loss(&clos, uplink_of(&clos), losses[i]);
		expect_link(&clos, "packets_lost", uplink_of(&clos));
	}
}

static void test_slight_loss_everywhere_blames_no_switch_of_a_small_fabric(void **state)
{
	struct clos clos = { .pods = 1, .leaves = 1, .spines = 1, .hosts = 16 };

	clos_add_loss(&clos, ALL_LANES(CLOS_ANY, CLOS_ANY), 2.5e-4);
	probe(&clos, 0);
}

static void test_a_lossy_only_spine_blames_no_leaf(void **state)
{
	struct clos clos = { .pods = 1, .leaves = 3, .spines = 1, .hosts = 2 };

	clos.answers = CLOS_INBOUND_ADDRESS;
	clos_add_loss(&clos, ALL_LANES(clos_spine(&clos, 0), CLOS_ANY), 0.05);
	assert_string_equal(probe(&clos, 1)->cause, "unknown");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_a_sound_fabric_is_covered_and_quiet),
		cmocka_unit_test(test_a_large_fabric_has_each_link_once),
		cmocka_unit_test(test_the_cores_of_two_pods_are_not_counted_twice),
		cmocka_unit_test(test_a_lossy_link_is_named_with_its_direction),
		cmocka_unit_test(test_a_link_that_drops_one_size_or_one_class),
		cmocka_unit_test(test_a_lossy_switch_is_one_finding),
		cmocka_unit_test(test_few_lost_probes_leave_a_switch_or_a_host_in_doubt),
		cmocka_unit_test(test_two_lossy_links_of_a_switch_are_not_the_switch),
		cmocka_unit_test(test_both_directions_of_a_cable_are_one_finding),
		cmocka_unit_test(test_a_lossy_cable_of_a_small_fabric_is_not_its_switch),
		cmocka_unit_test(test_links_in_series_are_one_finding),
		cmocka_unit_test(test_one_of_several_parallel_links),
		cmocka_unit_test(test_one_member_of_a_lag),
		cmocka_unit_test(test_a_leaf_with_fewer_uplinks),
		cmocka_unit_test(test_a_host_that_is_cut_off),
		cmocka_unit_test(test_leaves_with_no_route_between_them),
		cmocka_unit_test(test_a_busy_or_silent_host_is_not_blamed_on_the_network),
		cmocka_unit_test(test_slow_hosts_still_show_a_leaf_that_is_cut_off),
		cmocka_unit_test(test_a_lossy_switch_whose_answers_are_lost_is_one_finding),
		cmocka_unit_test(test_too_few_probes_blame_nothing),
		cmocka_unit_test(test_spraying_claims_less),
		cmocka_unit_test(test_silent_routers_claim_less),
		cmocka_unit_test(test_routers_that_limit_their_answers),
		cmocka_unit_test(test_with_no_paths_no_link_is_named),
		cmocka_unit_test(test_loss_everywhere_blames_no_link),
		cmocka_unit_test(test_slight_loss_everywhere_blames_no_switch_of_a_small_fabric),
		cmocka_unit_test(test_slight_loss_everywhere_hides_no_link),
		cmocka_unit_test(test_a_lossy_only_spine_blames_no_leaf),
		cmocka_unit_test(test_heavy_loss_on_a_hosts_link_blames_no_other_host),
		cmocka_unit_test(test_a_leafs_only_host_is_not_called_the_switch),
		cmocka_unit_test(test_a_slow_run_does_not_spread_one_hosts_loss),
		cmocka_unit_test(test_unequal_leaves_with_few_traces),
		cmocka_unit_test(test_a_faulty_spine_or_downlink_is_one_finding),
		cmocka_unit_test(test_two_uplinks_that_lose_alike_are_two_findings),
		cmocka_unit_test(test_a_slightly_lossy_downlink_blames_no_host),
		cmocka_unit_test(test_a_slow_run_blames_no_host_for_a_lossy_downlink),
		cmocka_unit_test(test_a_link_that_loses_half_of_its_traces_is_one_finding),
		cmocka_unit_test(test_a_dead_spine_does_not_blame_the_sound_one),
	};

	random_seed();
	return cmocka_run_group_tests(tests, NULL, free_results);
}
