// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What comes from ethtool and netlink, which a sysfs tree cannot play. */
#include <errno.h>
#include <linux/ethtool.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "model/reader.h"
#include "sources/interfaces.h"
#include "sources/netlink.h"
#include "tree.h"

/* Of the interfaces eth0 and eth1, which have one statistic beside rx_packets_phy. */
static struct {
	const char *statistic;
	uint64_t values[2];
	bool is_virtual_function;
	int error;
} card;

int __wrap_ioctl(int fd, unsigned long number, struct ifreq *request);

int __wrap_ioctl(int fd, unsigned long number, struct ifreq *request)
{
	struct ethtool_drvinfo *driver = (void *)request->ifr_data;
	struct ethtool_gstrings *names = (void *)request->ifr_data;
	struct ethtool_stats *values = (void *)request->ifr_data;
	bool is_second = !strcmp(request->ifr_name, "eth1");

	if (card.error && is_second) {
		errno = card.error;
		return -1;
	}
	if (driver->cmd == ETHTOOL_GDRVINFO) {
		driver->n_stats = 2;
	} else if (names->cmd == ETHTOOL_GSTRINGS) {
		names->len = 2;
		strncpy((char *)(names + 1), card.statistic, ETH_GSTRING_LEN);
		strncpy((char *)(names + 1) + ETH_GSTRING_LEN, "rx_packets_phy", ETH_GSTRING_LEN);
	} else {
		values->n_stats = 2;
		values->data[0] = card.values[is_second];
		values->data[1] = !card.is_virtual_function;
	}
	return 0;
}

static int set_up(void **state)
{
	struct hwcnt_reader *reader = *state = hwcnt_reader_new();
	int error = hwcnt_reader_set_sysfs(reader, tree_create());

	memset(&card, 0, sizeof(card));
	card.statistic = "rx_crc_errors_phy";
	tree_put(TREE_PORT "link_layer", "Ethernet\n");
	tree_put(TREE_PORT "gid_attrs/ndevs/0", "eth0\n");
	/* The API keeps a foreign tree away from this host's interfaces. */
	reader->origins |= HWCNT_FROM_ETHTOOL;
	return error;
}

static int tear_down(void **state)
{
	hwcnt_reader_free(*state);
	return tree_remove();
}

/* Its name is NULL if the port lacks it. */
static struct hwcnt_value read_value(struct hwcnt_reader *reader, const char *name)
{
	struct hwcnt_snapshot *snapshot;
	const struct hwcnt_value *found;
	struct hwcnt_value copy = {};

	assert_int_equal(hwcnt_reader_take(reader, &snapshot), 0);
	found = hwcnt_values_find(&snapshot->devices->ports->values, name);
	if (found)
		copy = *found;
	hwcnt_snapshot_free(snapshot);
	return copy;
}

static void test_each_statistic_has_its_name(void **state)
{
	static const char *const pairs[][2] = {
		{ "rx_crc_errors_phy", "rx_errors" },
		{ "rx_symbol_err_phy", "symbol_errors" },
		{ "rx_pcs_symbol_err_phy", "fec_uncorrected" },
		{ "rx_corrected_bits_phy", "fec_corrected_bits" },
		{ "rx_discards_phy", "rx_discards" },
		{ "tx_discards_phy", "tx_discards" },
		{ "link_down_events_phy", "link_downs" },
		{ "rx_err_lane_2_phy", "ethtool/rx_err_lane_2_phy" },
		{ "rx_prio3_discards", "ethtool/rx_prio3_discards" },
		{ "tx_prio3_packets", "ethtool/tx_prio3_packets" },
		{ "tx_pause_storm_warning_events", "pause_storms" },
		{ "tx_pause_storm_error_events", "ethtool/tx_pause_storm_error_events" },
		{ "rx_prio3_pause_transition", "ethtool/rx_prio3_pause_transition" },
		{ "rx_global_pause_duration", "rx_pause_time" },
		{ "tx_prio3_pause_duration", "tx_pfc_time_prio3" },
		{ "pfc_pri4_rx_duration_us", "rx_pfc_time_prio4" },
		{ "rx_pripause_5_1us_count", "rx_pfc_time_prio5" },
		{ "mac_tx_mac_pause_num", "tx_pause" },
		{ "mac_rx_pfc_pri1_pkt_num", "rx_pfc_prio1" },
		{ "mac_rx_pfc_pri1_xoff_time", "ethtool/mac_rx_pfc_pri1_xoff_time" },
		{ "port.link_xoff_rx", "rx_pause" },
		{ "port.tx_priority_2_xoff_tx", "tx_pfc_prio2" },
		{ "hc_tc6_rx_pause_phy", "rx_pfc_prio6" },
		{ "link_xoff_tx.nic", "tx_pause" },
		{ "rx_priority_7_xoff.nic", "rx_pfc_prio7" },
		{ "rx_pause_frames", "rx_pause" },
		{ "tx_pfc_ena_frames_pri0", "tx_pfc_prio0" },
		{ "frames_tx_pause", "tx_pause" },
		{ "frames_rx_pri_3", "rx_pfc_prio3" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++) {
		card.statistic = pairs[i][0];
		card.values[0] = 100 + i;
		assert_int_equal(read_value(*state, pairs[i][1]).value, 100 + i);
	}
}

static void test_mlx5_prefers_ethtool_to_its_pma(void **state)
{
	tree_put(TREE_PORT "counters/port_rcv_errors", "2\n");
	card.values[0] = 9;
	assert_int_equal(read_value(*state, "rx_errors").value, 9);
	tree_put(TREE_PORT "link_layer", "InfiniBand\n");
	assert_int_equal(read_value(*state, "rx_errors").value, 2);
}

static void test_bnxt_re_adds_bad_frames_to_its_own_errors(void **state)
{
	tree_put("class/infiniband/card/hca_type", "bnxt_re\n");
	tree_put(TREE_PORT "hw_counters/rx_roce_errors", "2\n");
	card.statistic = "rx_fcs_err_frames";
	card.values[0] = 9;
	assert_int_equal(read_value(*state, "rx_errors").value, 11);
}

static void test_a_virtual_function_has_no_healthy_zeros(void **state)
{
	card.is_virtual_function = true;
	assert_null(read_value(*state, "rx_errors").name);
}

static void assert_errors(struct hwcnt_reader *reader, uint64_t expected)
{
	struct hwcnt_value value = read_value(reader, "rx_errors");

	assert_int_equal(value.value, expected);
	assert_int_equal(value.flags, 0);
}

static void test_each_member_of_a_bond_has_its_history(void **state)
{
	card.values[0] = 10;
	card.values[1] = 500;
	assert_errors(*state, 10);

	tree_put("class/net/eth0/master/bonding/slaves", "eth0 eth1\n");
	assert_errors(*state, 10);
	card.values[0] += 1;
	card.values[1] += 2;
	assert_errors(*state, 13);

	card.error = EIO;
	assert_null(read_value(*state, "rx_errors").name);
	card.error = 0;

	tree_put(TREE_PORT "gid_attrs/ndevs/0", "eth1\n");
	card.values[1] += 4;
	assert_errors(*state, 17);
}

static void test_a_failure_of_ethtool_is_no_change_of_source(void **state)
{
	tree_put(TREE_PORT "gid_attrs/ndevs/0", "eth1\n");
	tree_put("class/net/eth1/carrier_down_count", "50\n");
	card.statistic = "link_down_events_phy";
	card.values[1] = 3;
	assert_int_equal(read_value(*state, "link_downs").value, 3);
	card.error = EIO;
	assert_non_null(read_value(*state, "link_downs").unavailable);
}

static int dump_result;

static int send_nothing(struct nl_sock *socket, struct nl_msg *message)
{
	return 0;
}

static int receive_done(struct nl_sock *socket, struct sockaddr_nl *sender, unsigned char **buffer,
			struct ucred **credentials)
{
	struct nlmsghdr *header = calloc(1, NLMSG_SPACE(sizeof(dump_result)));

	header->nlmsg_len = NLMSG_LENGTH(sizeof(dump_result));
	header->nlmsg_type = NLMSG_DONE;
	memcpy(NLMSG_DATA(header), &dump_result, sizeof(dump_result));
	*buffer = (unsigned char *)header;
	return (int)header->nlmsg_len;
}

static void test_a_dump_can_fail_at_its_end(void **state)
{
	struct nl_cb *callbacks = nl_cb_alloc(NL_CB_DEFAULT);
	struct nl_sock *socket = nl_socket_alloc_cb(callbacks);

	nl_cb_overwrite_send(callbacks, send_nothing);
	nl_cb_overwrite_recv(callbacks, receive_done);
	nl_socket_disable_seq_check(socket);
	for (dump_result = 0; dump_result >= -ENODEV; dump_result -= ENODEV)
		assert_int_equal(netlink_call(socket,
					      netlink_request(RDMA_NLDEV_CMD_RES_QP_GET, NLM_F_DUMP,
							      1, NO_PORT),
					      NULL, NULL),
				 dump_result);
	nl_socket_free(socket);
	nl_cb_put(callbacks);
}

/* Reads a port to which netlink has given this interface. */
static bool is_seen_as_bond(struct hwcnt_reader *reader, const char *netdev, uint32_t ifindex)
{
	struct hwcnt_port port = { .number = 1, .netdev = (char *)netdev, .ifindex = ifindex };
	struct hwcnt_device device = {};
	struct scan scan = { .reader = reader,
			     .device = &device,
			     .history = history_find(&reader->histories, 1) };
	bool is_bond;

	reader->origins = HWCNT_FROM_NETLINK;
	interfaces_read(&(struct scan_scope){ &scan, &port.values, PORT_SCOPE(1) }, &port);
	is_bond = port.bond_members;
	free(port.bond_members);
	return is_bond;
}

static void test_a_bond_shows_at_once(void **state)
{
	assert_false(is_seen_as_bond(*state, "net0", 5));
	tree_put("class/net/net0/bonding/slaves", "eth0\n");
	/* No kernel does that to one interface, so the reader has not looked again. */
	assert_false(is_seen_as_bond(*state, "net0", 5));
	assert_true(is_seen_as_bond(*state, "net0", 6));

	/* It was renamed between netlink's answer and the look at sysfs. */
	assert_false(is_seen_as_bond(*state, "old", 6));
	assert_true(is_seen_as_bond(*state, "net0", 6));

	tree_put("class/net/net0/bonding/slaves", "%s", "");
	assert_false(is_seen_as_bond(*state, "net0", 6));
	tree_put("class/net/net0/bonding/slaves", "eth0\n");
	assert_true(is_seen_as_bond(*state, "net0", 6));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(test_each_statistic_has_its_name),
		TEST(test_mlx5_prefers_ethtool_to_its_pma),
		TEST(test_bnxt_re_adds_bad_frames_to_its_own_errors),
		TEST(test_a_virtual_function_has_no_healthy_zeros),
		TEST(test_each_member_of_a_bond_has_its_history),
		TEST(test_a_bond_shows_at_once),
		TEST(test_a_failure_of_ethtool_is_no_change_of_source),
		cmocka_unit_test(test_a_dump_can_fail_at_its_end),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
