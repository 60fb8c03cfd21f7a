// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What ibsim cannot do: real timeouts, stray replies, 64-bit errors, FEC and discard reasons. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "failing.h"
#include "mock.h"
#include "model/cables.h"

#define TIMEOUT_NS (HWCNT_FABRIC_TIMEOUT_MS * NS_PER_MS)
#define HOSTS 40
#define LEAF HOSTS
#define SPINE (HOSTS + 2)

static struct hwcnt_fabric *fabric;
static struct hwcnt_snapshot *before, *now;
static struct hwcnt_findings *findings;
static char cause[HWCNT_CAUSE_SIZE];

static int setup(void **state)
{
	fabric = mock_fabric(HOSTS);
	for (size_t i = 0; i < HOSTS; i++)
		mock.nodes[i].ports[1].words_sent = 1000 + i;
	return 0;
}

static int teardown(void **state)
{
	hwcnt_findings_free(findings);
	hwcnt_snapshot_free(before);
	hwcnt_snapshot_free(now);
	hwcnt_fabric_free(fabric);
	findings = NULL;
	before = now = NULL;
	return 0;
}

/* A second later. Returns the number of findings since the last. */
static size_t sweep(void)
{
	hwcnt_findings_free(findings);
	hwcnt_snapshot_free(before);
	before = now;
	mock.now_ns += NS_PER_S;
	assert_int_equal(hwcnt_fabric_sweep(fabric, &now, cause), 0);
	assert_int_equal(hwcnt_check(NULL, NULL, before, now, 0, &findings), 0);
	for (size_t count = 0;; count++)
		if (!hwcnt_findings_get(findings, count))
			return count;
}

static const struct hwcnt_value *value_of(size_t node, uint32_t port, const char *name)
{
	return hwcnt_values_find(&sweep_find_port(now, FIRST_GUID + node, port)->values, name);
}

static void assert_each_host_has_its_own_count(void)
{
	for (size_t i = 0; i < HOSTS; i++)
		assert_int_equal(value_of(i, 1, "tx_bytes")->value, 4 * (1000 + i));
}

static void assert_only_finding(const char *kind, const char *node, uint32_t port, const char *text)
{
	const struct hwcnt_finding *finding;

	assert_int_equal(sweep(), 1);
	finding = hwcnt_findings_get(findings, 0);
	assert_string_equal(finding->kind, kind);
	assert_string_equal(finding->node, node);
	assert_int_equal(finding->port, port);
	if (!strstr(finding->text, text))
		fail_msg("'%s' is not in '%s'", text, finding->text);
}

static void test_foreign_and_repeated_replies(void **state)
{
	mock.is_noisy = true;
	assert_int_equal(sweep() + sweep(), 0);
	assert_each_host_has_its_own_count();
	assert_int_equal(mock.discoveries, 1);
}

static void test_a_late_reply_is_dropped(void **state)
{
	uint64_t datagrams;

	assert_int_equal(sweep() + sweep(), 0);
	datagrams = now->sweep.datagrams;
	mock.late_every = 5;
	assert_int_equal(sweep(), 0);
	assert_each_host_has_its_own_count();
	assert_int_equal(now->sweep.datagrams, datagrams + 1);
}

static void test_silent_nodes_cost_one_nodes_timeouts(void **state)
{
	uint64_t healthy_ns, extra_ns;

	hwcnt_fabric_free(fabric);
	fabric = mock_fabric(1000);
	/* Fewer places than there are silent nodes. */
	assert_int_equal(hwcnt_fabric_set_window(fabric, 8), 0);
	assert_int_equal(sweep() + sweep(), 0);
	healthy_ns = now->sweep.duration_ns;
	for (size_t i = 50; i < 1000; i += 100)
		mock.nodes[i].is_silent = true;
	assert_int_equal(sweep(), 10);
	extra_ns = now->sweep.duration_ns - healthy_ns;
	print_message("10 silent nodes add %.2f of one node's timeouts\n",
		      (double)extra_ns / (3 * TIMEOUT_NS));
	assert_in_range(extra_ns, 2 * TIMEOUT_NS, 3 * TIMEOUT_NS);
	assert_int_equal(mock.discoveries, 1);
	assert_int_equal(mock.most_asked, 1);
}

static void test_a_silent_node_keeps_its_name_and_comes_back(void **state)
{
	assert_int_equal(sweep(), 0);
	mock.nodes[7].is_silent = true;
	assert_only_finding("node_silent", "node7", 1, "does not answer");
	assert_null(value_of(7, 1, "tx_bytes"));
	mock.now_ns += HWCNT_FABRIC_MAX_AGE_S * NS_PER_S;
	assert_only_finding("node_silent", "node7", 1, "does not answer");
	assert_int_equal(mock.discoveries, 2);
	mock.nodes[7].is_silent = false;
	assert_only_finding("unreadable", "node7", 1, "the earlier sweep has no counters");
	assert_each_host_has_its_own_count();
}

static void test_a_silent_switch_and_its_hosts_are_one_finding(void **state)
{
	assert_int_equal(sweep(), 0);
	for (size_t i = HOSTS_A_LEAF; i < HOSTS; i++)
		mock.nodes[i].is_silent = true;
	mock.nodes[LEAF + 1].is_silent = true;
	assert_only_finding("node_silent", "node41", HOSTS_A_LEAF + 1, "joined to it: 20");
	mock.now_ns += HWCNT_FABRIC_MAX_AGE_S * NS_PER_S;
	assert_only_finding("node_silent", "node41", HOSTS_A_LEAF + 1, "out of sight: 20");
	/* Its one cable to the rest may as well be what has failed. */
	assert_string_equal(hwcnt_findings_get(findings, 0)->cause, "unknown");
}

static void test_a_sound_node_behind_a_broken_route(void **state)
{
	mock.nodes[7].is_unrouted = true;
	assert_only_finding("node_silent", "node7", 1, "only by a directed route");
	assert_only_finding("node_silent", "node7", 1, "only by a directed route");
}

static void test_an_unknown_node_is_looked_for_ever_more_rarely(void **state)
{
	mock.nodes[7].is_silent = true;
	for (unsigned int minute = 0; minute < 8; minute++) {
		assert_only_finding("node_silent", "node40", 8, "nothing answers behind it");
		mock.now_ns += 60 * NS_PER_S;
	}
	/* At minutes 0, 1, 3 and 7. */
	assert_int_equal(mock.discoveries, 4);
}

static void test_lids_that_move(void **state)
{
	assert_int_equal(sweep(), 0);
	mock.nodes[3].lid = 10;
	mock.nodes[9].lid = 4;
	assert_int_equal(sweep(), 0);
	assert_each_host_has_its_own_count();
	mock.nodes[3].lid = 900;
	assert_int_equal(sweep(), 0);
	assert_each_host_has_its_own_count();
	assert_int_equal(mock.discoveries, 3);
}

static void test_cables_that_change_places(void **state)
{
	assert_int_equal(sweep(), 0);
	mock.nodes[LEAF].ports[9].downs = mock.nodes[8].ports[1].downs = 1;
	assert_only_finding("link_flapping", "node40", 9, "+1");
	assert_int_equal(mock.discoveries, 1);
	for (uint8_t port = 2; port <= 3; port++) {
		mock.nodes[LEAF].ports[port].peer = &mock.nodes[4 - port];
		mock.nodes[LEAF].ports[port].downs = 1;
		mock.nodes[4 - port].ports[1].peer_port = port;
	}
	sweep();
	assert_int_equal(sweep_find_port(now, FIRST_GUID + 1, 1)->peer->number, 3);
	assert_int_equal(sweep(), 0);
	assert_int_equal(mock.discoveries, 2);
}

static void test_an_old_topology_is_discovered_again(void **state)
{
	assert_int_equal(sweep() + sweep(), 0);
	assert_false(now->sweep.has_discovered);
	mock.now_ns += HWCNT_FABRIC_MAX_AGE_S * NS_PER_S;
	assert_int_equal(sweep(), 0);
	assert_true(now->sweep.has_discovered);
}

static void test_wide_errors_do_not_saturate(void **state)
{
	mock.has_wide_errors = true;
	mock.nodes[LEAF].ports[2].symbol_errors = UINT16_MAX;
	assert_only_finding("symbol_errors", "node40", 2, "+65535 since");
	mock.nodes[LEAF].ports[2].symbol_errors += 1ull << 32;
	assert_only_finding("symbol_errors", "node40", 2, "+4294967296 in");
}

static void test_narrow_traffic_saturates(void **state)
{
	mock.capabilities = 0;
	mock.nodes[1].ports[1].words_sent = UINT32_MAX;
	assert_int_equal(sweep(), 0);
	assert_true(value_of(1, 1, "tx_bytes")->flags & HWCNT_VALUE_SATURATED);
	assert_null(value_of(1, 1, "tx_wait"));
}

static void test_fec(void **state)
{
	mock.capabilities |= 0x4000;
	hwcnt_fabric_set_max_age(fabric, 0);
	/* No PortInfoExtended, and then the Fire code. */
	for (; mock.fec_mode < 2; mock.fec_mode++) {
		assert_int_equal(sweep(), 0);
		assert_null(value_of(SPINE, 2, "fec_uncorrected"));
	}
	assert_only_finding("unreadable", "node40", 1, "FEC");
	for (; mock.fec_mode <= 4; mock.fec_mode++) {
		mock.nodes[SPINE].ports[2].uncorrectable += 70;
		assert_only_finding("symbol_errors", "node42", 2, "fec_uncorrected +70");
	}
}

static void test_a_lost_fec_query_is_noted(void **state)
{
	static const uint16_t attributes[] = { IB_ATTR_PORT_INFO_EXT,
					       IB_GSI_PORT_EXT_SPEEDS_COUNTERS };

	mock.capabilities |= 0x4000;
	mock.fec_mode = 4;
	FOR_EACH(attribute, attributes, ARRAY_SIZE(attributes)) {
		mock.nodes[SPINE].ignored = *attribute;
		assert_only_finding("unreadable", "node42", 1, "unseen; such ports: 2");
		assert_non_null(value_of(SPINE, 2, "fec_uncorrected")->unavailable);
		/* Now it is the earlier sweep that lacks them. */
		mock.nodes[SPINE].ignored = 0;
		assert_only_finding("unreadable", "node42", 1, "FEC");
		assert_int_equal(sweep(), 0);
	}
}

static void test_a_lossy_cable_may_be_why_a_switch_is_silent(void **state)
{
	const struct hwcnt_finding *finding;

	assert_int_equal(sweep(), 0);
	mock.nodes[LEAF + 1].is_silent = true;
	mock.nodes[SPINE].ports[2].receive_errors = 40;
	assert_int_equal(sweep(), 1);
	finding = hwcnt_findings_get(findings, 0);
	assert_string_equal(finding->kind, "node_silent");
	assert_string_equal(finding->cause, "unknown");
	assert_string_equal(finding->node, "node42");
	assert_non_null(strstr(finding->text, "rx_errors +40"));
}

static void test_a_lossy_trunk_may_be_why_lids_are_out_of_reach(void **state)
{
	assert_int_equal(sweep(), 0);
	for (size_t i = HOSTS_A_LEAF; i < HOSTS; i++)
		mock.nodes[i].is_unrouted = true;
	mock.nodes[SPINE].ports[2].receive_errors = 40;
	assert_only_finding("node_silent", "node42", 2,
			    "such nodes: 20; also, packets arrive damaged");
}

static void test_discovery_is_gentle_and_outlasts_drops(void **state)
{
	mock.nodes[LEAF + 1].drops = 3;
	assert_int_equal(sweep(), 0);
	assert_int_equal(now->sweep.nodes, mock.count);
	mock.nodes[SPINE].drops = 3;
	assert_int_equal(sweep(), 0);
	assert_int_equal(mock.most_asked, 1);
	assert_int_equal(mock.most_subnet_queries, 4);
}

static void test_discovery_ends_though_a_node_makes_up_guids(void **state)
{
	struct mock_node *host, *liar;
	struct hwcnt_snapshot *none;

	hwcnt_fabric_free(fabric);
	fabric = mock_empty_fabric();
	host = mock_add(false);
	liar = mock_add(true);
	mock_join(host, 1, liar, 1);
	mock_join(liar, 2, liar, 3);
	mock_join(liar, 4, liar, 5);
	mock.invents_switches = true;
	assert_int_equal(hwcnt_fabric_sweep(fabric, &none, cause), -E2BIG);
	assert_string_equal(cause, "more nodes answer than a subnet has LIDs");
}

static void assert_cause(enum hwcnt_severity severity, const char *expected)
{
	assert_int_equal(hwcnt_findings_get(findings, 0)->severity, severity);
	assert_string_equal(hwcnt_findings_get(findings, 0)->cause, expected);
}

static void set_active(struct mock_port *port, uint8_t width, uint8_t speed)
{
	port->active = mock_far_end(port)->active = (struct mock_modes){ width, speed };
}

/* With no earlier sweep to compare. */
static void forget(void)
{
	hwcnt_snapshot_free(now);
	now = NULL;
	hwcnt_fabric_set_max_age(fabric, 0);
}

static void test_a_link_is_held_to_what_both_ends_offer(void **state)
{
	struct mock_port *port = &mock.nodes[LEAF].ports[4], *adapter = mock_far_end(port);

	set_active(port, X2, EDR);
	assert_only_finding("link_narrow", "node40", 4, "2X at 50 Gb/s, and both ends enable 4X");
	assert_cause(HWCNT_WARNING, "cable");
	/* A split port. */
	port->supported.width = X1 | X2;
	forget();
	assert_int_equal(sweep(), 0);

	port->supported.width |= X4;
	set_active(port, X4, FDR);
	forget();
	assert_only_finding("link_slow", "node40", 4, "(FDR), and both ends enable 100 Gb/s (EDR)");
	assert_cause(HWCNT_WARNING, "cable");
	port->enabled.speed = FDR;
	forget();
	assert_only_finding("link_slow", "node40", 4, "its twins have");
	assert_cause(HWCNT_WARNING, "switch");
	/* An older adapter with the same device id. */
	port->enabled.speed |= EDR;
	adapter->supported.speed = FDR;
	forget();
	assert_int_equal(sweep(), 0);
}

static void test_a_fault_that_all_cables_share_is_one_finding(void **state)
{
	for (size_t i = 0; i < HOSTS; i++)
		set_active(&mock.nodes[i].ports[1], X1, EDR);
	assert_only_finding("link_narrow", "node40", 1, "40 cables are so");
	assert_cause(HWCNT_WARNING, "unknown");
}

static void test_adapters_of_half_the_rate(void **state)
{
	for (size_t i = 0; i < HOSTS; i++) {
		struct mock_port *port = &mock.nodes[i].ports[1], *far = mock_far_end(port);

		port->supported.speed = port->enabled.speed = FDR | EDR | HDR;
		far->supported = far->enabled = port->enabled;
	}
	assert_only_finding("link_slow", "node40", 1, "40 cables are so");
	assert_cause(HWCNT_NOTE, "unknown");
}

static void test_a_fall_from_fdr10_is_seen_with_a_known_topology(void **state)
{
	struct mock_port *port = &mock.nodes[LEAF].ports[HOSTS_A_LEAF + 1],
			 *far = mock_far_end(port);

	mock.nodes[LEAF].model = mock.nodes[SPINE].model = 0xc738;
	set_active(port, X4, 0);
	port->supported.speed = far->supported.speed = 0;
	port->is_fdr10 = far->is_fdr10 = true;
	assert_int_equal(sweep() + sweep(), 0);
	assert_int_equal(mock.discoveries, 1);
	port->is_fdr10 = far->is_fdr10 = false;
	assert_only_finding("link_slow", "node40", HOSTS_A_LEAF + 1,
			    "(QDR), and had 40 Gb/s (FDR10)");
}

static void test_a_restart_shows_though_the_counts_have_passed_their_old_values(void **state)
{
	struct mock_port *port = &mock.nodes[LEAF].ports[4], *adapter = mock_far_end(port);

	port->words_sent = adapter->words_received = 1000000;
	assert_int_equal(sweep(), 0);
	port->words_sent += 5000000;
	adapter->words_received = 4900000;
	port->downs = 1;
	assert_only_finding("link_flapping", "node40", 4, "as when node3 restarts");
	assert_cause(HWCNT_NOTE, "unknown");
	port->words_sent += 5000000;
	adapter->words_received += 4900000;
	port->downs++;
	assert_only_finding("link_flapping", "node40", 4, "the other end does not show it");
	assert_cause(HWCNT_WARNING, "unknown");
}

static void test_a_host_with_several_adapters(void **state)
{
	mock.nodes[5].description = "gpu1 mlx5_0";
	mock.nodes[25].description = "gpu1 mlx5_1";
	assert_int_equal(sweep(), 0);
	mock_unplug(&mock.nodes[5].ports[1]);
	assert_only_finding("port_down", "node40", 6, "while its host runs");
	assert_cause(HWCNT_CRITICAL, "unknown");
	mock_join(&mock.nodes[5], 1, &mock.nodes[LEAF], 6);
	sweep();
	mock_unplug(&mock.nodes[5].ports[1]);
	mock_unplug(&mock.nodes[25].ports[1]);
	assert_only_finding("device_missing", "node40", 6, "all 2 adapters of its host");
	assert_cause(HWCNT_WARNING, "host");
}

static void test_a_new_adapter_in_an_old_ones_place(void **state)
{
	assert_int_equal(sweep(), 0);
	mock_unplug(&mock.nodes[5].ports[1]);
	mock_join(mock_add(false), 1, &mock.nodes[LEAF], 6);
	hwcnt_fabric_set_max_age(fabric, 0);
	sweep();
	assert_int_equal(hwcnt_findings_get_verdict(findings), HWCNT_VERDICT_OK);
	assert_string_equal(hwcnt_findings_get(findings, 0)->kind, "device_missing");
}

static void test_links_that_await_the_manager_are_one_finding(void **state)
{
	for (size_t i = 3; i < 6; i++) {
		mock.nodes[i].lid = 0;
		mock.nodes[i].ports[1].is_initializing = true;
		mock.nodes[LEAF].ports[i + 1].is_initializing = true;
	}
	assert_only_finding("port_down", "node40", 4, "3 links are not active");
}

/* The directed routes of the first sweep pass it, and so do the routes to some LIDs. */
static void test_a_hung_spine_is_one_finding(void **state)
{
	struct mock_node *second = mock_add(true);

	for (uint8_t i = 0; i < 2; i++)
		mock_join(&mock.nodes[LEAF + i], HOSTS_A_LEAF + 2, second, i + 1);
	assert_int_equal(sweep(), 0);
	mock.nodes[SPINE].is_silent = true;
	for (size_t i = HOSTS_A_LEAF; i < HOSTS; i += 2)
		mock.nodes[i].is_unrouted = true;
	assert_only_finding("node_silent", "node42", 1, "only by a directed route: 10");
	assert_int_equal(mock.discoveries, 1);
	forget();
	assert_only_finding("node_silent", "node42", 1, "only by a directed route: 10");
}

static void test_any_dead_trunk_is_seen_with_a_known_topology(void **state)
{
	struct mock_node *second = mock_add(true);

	for (uint8_t i = 0; i < 2; i++)
		mock_join(&mock.nodes[LEAF + i], HOSTS_A_LEAF + 2, second, i + 1);
	for (int i = 0; i < 4; i++) {
		struct mock_port *port = &mock.nodes[LEAF + i / 2].ports[HOSTS_A_LEAF + 1 + i % 2];
		unsigned int discoveries;

		assert_int_equal(sweep() + sweep(), 0);
		assert_false(now->sweep.has_discovered);
		discoveries = mock.discoveries;
		port->passes_nothing = mock_far_end(port)->passes_nothing = true;
		assert_int_equal(sweep(), 1);
		assert_non_null(
			strstr(hwcnt_findings_get(findings, 0)->text, "no query gets through"));
		assert_int_equal(sweep(), 1);
		assert_string_equal(hwcnt_findings_get(findings, 0)->kind, "node_silent");
		assert_int_equal(mock.discoveries, discoveries + 1);
		port->passes_nothing = mock_far_end(port)->passes_nothing = false;
		mock.now_ns += 60 * NS_PER_S;
	}
}

static void test_xdr(void **state)
{
	mock.nodes[3].ports[1].is_xdr = mock.nodes[LEAF].ports[4].is_xdr = true;
	assert_int_equal(sweep(), 0);
	assert_int_equal(sweep_find_port(now, FIRST_GUID + 3, 1)->rate_bps, 800000000000);
}

static void test_discard_reasons(void **state)
{
	assert_int_equal(sweep(), 0);
	mock.nodes[LEAF].ports[3].discards = 50;
	assert_only_finding("discards", "node40", 3, "head of the queue (50 ever)");
	mock.nodes[LEAF].ports[3].discards = 80;
	assert_only_finding("discards", "node40", 3, "head of the queue (30)");
}

static void test_a_full_port_is_the_root_though_it_never_waits(void **state)
{
	assert_int_equal(sweep(), 0);
	mock.nodes[LEAF].ports[5].words_sent = 3000000000;
	mock.nodes[SPINE].ports[1].waits = 50000000;
	mock.nodes[LEAF + 1].ports[HOSTS_A_LEAF + 1].waits = 50000000;
	assert_only_finding("congestion", "node40", 5, "lead to it: 2");
}

static void test_a_saturated_wait_may_hide_the_root(void **state)
{
	mock.nodes[LEAF].ports[5].waits = UINT32_MAX;
	sweep();
	assert_only_finding("counter_saturated", "node40", 5, "congestion goes unseen");
	mock.nodes[SPINE].ports[1].waits = 50000000;
	assert_int_equal(sweep(), 2);
	assert_non_null(strstr(hwcnt_findings_get(findings, 0)->text,
			       "or beyond, since the next switch's port 5"));
}

static void test_the_key_is_sent_and_not_saved(void **state)
{
	size_t size;
	char *text;
	FILE *file = open_memstream(&text, &size);

	hwcnt_fabric_set_mkey(fabric, 0xfeedface);
	assert_int_equal(sweep() + sweep(), 0);
	assert_int_equal(mock.mkey, 0xfeedface);
	assert_int_equal(hwcnt_snapshot_save(now, file, 0), 0);
	fclose(file);
	assert_null(strcasestr(text, "feedface"));
	assert_null(strstr(text, "4277009102"));
	free(text);
}

static void test_each_allocation_may_fail(void **state)
{
	hwcnt_fabric_free(fabric);
	fabric = mock_fabric(3);
	DESPITE_FAILURES(hwcnt_fabric_sweep(fabric, &before, cause), assert_null(before));
	mock.nodes[1].is_silent = true;
	mock.nodes[3].ports[3].waits = 4000000000;
	hwcnt_fabric_set_max_age(fabric, 0);
	DESPITE_FAILURES(hwcnt_fabric_sweep(fabric, &now, cause), assert_null(now));
	DESPITE_FAILURES(hwcnt_check(NULL, NULL, before, now, 0, &findings), assert_null(findings));
	assert_non_null(hwcnt_findings_get(findings, 1));
	DESPITE_FAILURES(hwcnt_fabric_set_topology(fabric, now), assert_non_null(fabric->topology));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, setup, teardown)

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(test_foreign_and_repeated_replies),
		TEST(test_a_late_reply_is_dropped),
		TEST(test_silent_nodes_cost_one_nodes_timeouts),
		TEST(test_a_silent_node_keeps_its_name_and_comes_back),
		TEST(test_a_silent_switch_and_its_hosts_are_one_finding),
		TEST(test_a_sound_node_behind_a_broken_route),
		TEST(test_an_unknown_node_is_looked_for_ever_more_rarely),
		TEST(test_lids_that_move),
		TEST(test_cables_that_change_places),
		TEST(test_an_old_topology_is_discovered_again),
		TEST(test_wide_errors_do_not_saturate),
		TEST(test_narrow_traffic_saturates),
		TEST(test_fec),
		TEST(test_discovery_ends_though_a_node_makes_up_guids),
		TEST(test_a_lost_fec_query_is_noted),
		TEST(test_a_lossy_cable_may_be_why_a_switch_is_silent),
		TEST(test_a_lossy_trunk_may_be_why_lids_are_out_of_reach),
		TEST(test_discovery_is_gentle_and_outlasts_drops),
		TEST(test_a_link_is_held_to_what_both_ends_offer),
		TEST(test_a_fault_that_all_cables_share_is_one_finding),
		TEST(test_adapters_of_half_the_rate),
		TEST(test_a_fall_from_fdr10_is_seen_with_a_known_topology),
		TEST(test_a_restart_shows_though_the_counts_have_passed_their_old_values),
		TEST(test_a_host_with_several_adapters),
		TEST(test_a_new_adapter_in_an_old_ones_place),
		TEST(test_links_that_await_the_manager_are_one_finding),
		TEST(test_a_hung_spine_is_one_finding),
		TEST(test_any_dead_trunk_is_seen_with_a_known_topology),
		TEST(test_xdr),
		TEST(test_discard_reasons),
		TEST(test_a_full_port_is_the_root_though_it_never_waits),
		TEST(test_a_saturated_wait_may_hide_the_root),
		TEST(test_the_key_is_sent_and_not_saved),
		TEST(test_each_allocation_may_fail),
	};

	if (argc > 1)
		cmocka_set_test_filter(argv[1]);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
