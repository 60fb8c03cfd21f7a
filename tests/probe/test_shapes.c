// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Fabrics that are no regular Clos, with each way that routers answer. mesh.h has the notation. */
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#include "mesh.h"
#include "random.h"
#include "results.h"

#define RAILS_ON_SHARED_SPINES "A:ac B:bd C:eg D:fh E:ik F:jl G:ABCDEF H:ABCDEF"
#define DUAL_HOMED "A:abc B:abc C:def D:def E:ABCD F:ABCD"

static const char *const shapes[] = {
	"A:ab",
	"A:abc",
	"A:a B:b C:AB D:AB",
	"A:ab B:c C:AB D:AB",
	"A:ab B:A C:B D:cdC", /* a chain */
	"A:a B:bA C:cB D:dC E:eD F:fE G:gF", /* a chain with hosts all along */
	"A:abE B:cdA C:efB D:ghC E:ijD", /* a ring */
	"A:abcdef B:g C:hi D:ABC E:ABC",
	"A:ab B:cd C:ef D:AABC E:ABC",
	"A:ab B:cd C:ef D:ABCg E:ABC", /* a host on a spine */
};

static struct mesh mesh;

static struct clos build(const char *cabling)
{
	mesh_parse(&mesh, cabling);
	return (struct clos){ .mesh = &mesh, .background = 1e-5 };
}

static struct clos_link link_of(char from, char to)
{
	return (struct clos_link){ mesh_node(&mesh, from), mesh_node(&mesh, to), CLOS_ANY };
}

/* Returns the first of exactly @count findings. */
static const struct hwcnt_finding *probe(struct clos clos, size_t count)
{
	size_t found = 0;

	free_results(NULL);
	clos.seed = random_bits();
	findings = clos_probe(&clos, &result);
	while (hwcnt_findings_get(findings, found))
		found++;
	if (found != count) {
		hwcnt_findings_write_text(findings, stderr, 8);
		fail_msg("%zu findings and not %zu, with %u nodes and answers of type %d", found,
			 count, mesh.nodes, clos.answers);
	}
	assert_int_equal(clos.traces_at_cards, 0);
	return hwcnt_findings_get(findings, 0);
}

static const struct hwcnt_finding *probe_with_loss(struct clos clos, struct clos_link link,
						   double loss)
{
	clos_add_loss(&clos, link, loss);
	return probe(clos, 1);
}

static bool touches(const struct hwcnt_finding *finding, uint32_t router)
{
	for (const struct hwcnt_hop *hop = finding->links; hop && hop->from; hop++)
		if (clos_node_of(hop->from) == router || clos_node_of(hop->to) == router)
			return true;
	return false;
}

static void test_each_shape_is_quiet_and_never_miscounted(void **state)
{
	for (size_t i = 0; i < sizeof(shapes) / sizeof(*shapes); i++) {
		struct clos clos = build(shapes[i]);

		for (; clos.answers <= CLOS_OUTBOUND_ADDRESS; clos.answers++) {
			probe(clos, 0);
			assert_true(result->coverage.has_router_count || clos.answers);
			if (result->coverage.has_router_count)
				assert_int_equal(result->coverage.routers, mesh.nodes - mesh.hosts);
		}
	}
}

static void test_a_lossy_link_or_router_of_each_shape_is_one_finding(void **state)
{
	for (size_t i = 0; i < sizeof(shapes) / sizeof(*shapes); i++) {
		struct clos clos = build(shapes[i]);

		for (; clos.answers <= CLOS_OUTBOUND_ADDRESS; clos.answers++) {
			const struct clos_link link = mesh.links[random_below(mesh.link_count)];
			const struct clos_link all = { mesh.nodes - 1, CLOS_ANY, CLOS_ANY };

			assert_true(clos_is_named(probe_with_loss(clos, link, 0.05), link));
			assert_true(touches(probe_with_loss(clos, all, 0.05), all.from));
		}
	}
}

static void test_hosts_with_no_router_between_them(void **state)
{
	const struct clos clos = build("a:b");

	probe(clos, 0);
	assert_int_equal(result->coverage.traces, 0);
	assert_string_equal(probe_with_loss(clos, link_of('a', 'b'), 0.05)->kind, "packets_lost");
	assert_string_equal(probe_with_loss(clos, link_of('a', 'b'), 1)->kind, "unreachable");
}

static void test_a_spine_of_two_rails_is_not_taken_for_two(void **state)
{
	struct clos clos = build(RAILS_ON_SHARED_SPINES);
	const struct clos_link all = { mesh_node(&mesh, 'G'), CLOS_ANY, CLOS_ANY };

	clos.rails = 2;
	for (; clos.answers <= CLOS_OUTBOUND_ADDRESS; clos.answers++) {
		assert_true(touches(probe_with_loss(clos, all, 0.05), all.from));
		assert_int_equal(result->coverage.has_router_count, !clos.answers);
		assert_int_equal(result->coverage.has_link_count,
				 clos.answers != CLOS_OUTBOUND_ADDRESS);
	}
}

static void test_a_dead_link_that_is_some_pairs_only_way(void **state)
{
	const struct clos clos = build("A:abD B:cdA C:efB D:ghC");

	assert_true(clos_is_named(probe_with_loss(clos, link_of('A', 'B'), 1), link_of('A', 'B')));
}

/* From A to B is one router less than back. */
static void test_a_dead_pair_is_not_traced_as_far_as_its_way_back(void **state)
{
	struct clos clos = build("A:ab B:cd A>B B>C C>A");

	clos.deaf_host = mesh_node(&mesh, 'c');
	assert_string_equal(probe(clos, 1)->hosts[0], "gpu2");
}

static void test_dual_homed_hosts_blame_no_wrong_link(void **state)
{
	struct clos clos = build(DUAL_HOMED);

	for (; clos.answers <= CLOS_OUTBOUND_ADDRESS; clos.answers++) {
		clos.hides_bonds = clos.answers == CLOS_INBOUND_ADDRESS;
		probe(clos, 0);
		assert_null(probe_with_loss(clos, link_of('A', 'F'), 0.05)->links);
		assert_string_equal(probe_with_loss(clos, link_of('b', 'A'), 0.05)->hosts[0],
				    "gpu1");
	}
}

static void test_a_link_that_flows_of_a_bond_cross_too(void **state)
{
	const struct clos clos = build("A:abg B:cdg C:ef D:ABC E:ABC");

	assert_true(
		clos_is_named(probe_with_loss(clos, link_of('A', 'a'), 0.05), link_of('A', 'a')));
}

static void test_a_leaf_with_fewer_uplinks_than_its_only_peer(void **state)
{
	struct clos clos = build("A:ab B:cd C:AB D:B D>A");

	for (; clos.answers <= CLOS_OUTBOUND_ADDRESS; clos.answers++) {
		const struct hwcnt_finding *finding = probe(clos, 1);

		assert_int_equal(clos_node_of(finding->links->from), mesh_node(&mesh, 'A'));
		assert_non_null(
			strstr(finding->text, "1 uplink, and those of the other leaf by 2"));
	}
}

static void test_two_leaves_cannot_show_an_uplink_that_both_avoid(void **state)
{
	probe(build("A:ab B:cd C:AB D:B"), 0);
	assert_true(result->coverage.has_two_leaves);
	probe(build("A:ab B:cd C:ef D:ABC"), 0);
	assert_false(result->coverage.has_two_leaves);
}

/*
 * The spine answers each host by one of the links, so a leaf with more hosts sees more addresses.
 */
static void test_parallel_links_are_not_missing_at_a_leaf_with_few_hosts(void **state)
{
	struct clos clos = build("A:a B:bcdefg C:hijklm D:AABBCC");

	clos.answers = CLOS_OUTBOUND_ADDRESS;
	probe(clos, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_each_shape_is_quiet_and_never_miscounted),
		cmocka_unit_test(test_a_lossy_link_or_router_of_each_shape_is_one_finding),
		cmocka_unit_test(test_hosts_with_no_router_between_them),
		cmocka_unit_test(test_a_spine_of_two_rails_is_not_taken_for_two),
		cmocka_unit_test(test_a_dead_link_that_is_some_pairs_only_way),
		cmocka_unit_test(test_a_dead_pair_is_not_traced_as_far_as_its_way_back),
		cmocka_unit_test(test_dual_homed_hosts_blame_no_wrong_link),
		cmocka_unit_test(test_a_link_that_flows_of_a_bond_cross_too),
		cmocka_unit_test(test_a_leaf_with_fewer_uplinks_than_its_only_peer),
		cmocka_unit_test(test_two_leaves_cannot_show_an_uplink_that_both_avoid),
		cmocka_unit_test(test_parallel_links_are_not_missing_at_a_leaf_with_few_hosts),
	};

	random_seed();
	return cmocka_run_group_tests(tests, NULL, free_results);
}
