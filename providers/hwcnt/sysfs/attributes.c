// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#include "attributes.h"
#include "hwcnt_sysfs.h"

#define BYTES_PER_DATA_UNIT 4

/* clang-format off */
#define PMA(file, kind, name) { "counters", file, ATTRIBUTE_##kind, HWCNT_COUNTER_##name }
#define PORT(name, ...) { "hw_counters", #name, ATTRIBUTE_PORT_COUNTER, HWCNT_COUNTER_##name },
#define TRANSPORT(name) { "hw_counters", #name, ATTRIBUTE_TRANSPORT_COUNTER, RUN_COUNTER_##name },
#define PARAMETER(name, ...) { "cc_params", #name, ATTRIBUTE_CC_PARAMETER, HWCNT_CC_##name },
#define STATISTIC(name, ...) { "cc_stats", #name, ATTRIBUTE_CC_STATISTIC, HWCNT_CC_##name },
#define CLEARED(name, ...) { "cc_stats_cleared", #name, ATTRIBUTE_CC_CLEARED, HWCNT_CC_##name },

const struct attribute attributes[] = {
	{ ".", "state", ATTRIBUTE_STATE, 0 },
	{ ".", "phys_state", ATTRIBUTE_PHYSICAL_STATE, 0 },
	{ ".", "rate", ATTRIBUTE_RATE, 0 },
	{ ".", "cc_flows", ATTRIBUTE_CC_FLOWS, 0 },
	{ "counters", "link_downed", ATTRIBUTE_LINK_DOWNS, 0 },
	PMA("port_xmit_data", DATA, tx_bytes),
	PMA("port_rcv_data", DATA, rx_bytes),
	PMA("port_xmit_packets", PORT_COUNTER, tx_pkt),
	PMA("port_rcv_packets", PORT_COUNTER, rx_pkt),
	PMA("unicast_xmit_packets", UNICAST, tx_pkt),
	PMA("unicast_rcv_packets", UNICAST, rx_pkt),
	PMA("multicast_xmit_packets", PORT_COUNTER, tx_mcast_pkt),
	PMA("multicast_rcv_packets", PORT_COUNTER, rx_mcast_pkt),
	HWCNT_PORT_COUNTERS(PORT)
	RUN_TRANSPORT_COUNTERS(TRANSPORT)
	HWCNT_CC_PARAMETERS(PARAMETER)
	{ "cc_stats", "clear", ATTRIBUTE_CC_CLEAR, 0 },
	HWCNT_CC_STATISTICS(STATISTIC)
	HWCNT_CC_STATISTICS(CLEARED)
	{},
};
/* clang-format on */

bool attribute_exists(const struct run *run, const u64 counters[HWCNT_COUNTERS],
		      const struct attribute *attribute)
{
	/* The port then goes down with its interface too, and nobody counts that. */
	if (attribute->kind == ATTRIBUTE_LINK_DOWNS)
		return !run->has_uplink;
	return attribute->kind != ATTRIBUTE_PORT_COUNTER ||
	       counters[attribute->number] != HWCNT_COUNTER_INVALID;
}

bool attribute_is_writable(const struct attribute *attribute)
{
	return attribute->kind == ATTRIBUTE_CC_PARAMETER || attribute->kind == ATTRIBUTE_CC_CLEAR;
}

static u64 read_port_counter(const struct run *run, const struct attribute *attribute)
{
	u64 counters[HWCNT_COUNTERS], value, multicast;

	run_read_port_counters(run, counters);
	value = counters[attribute->number];
	if (attribute->kind == ATTRIBUTE_DATA)
		return value / BYTES_PER_DATA_UNIT;
	if (attribute->kind != ATTRIBUTE_UNICAST)
		return value;
	multicast =
		counters[attribute->number == HWCNT_COUNTER_tx_pkt ? HWCNT_COUNTER_tx_mcast_pkt :
								     HWCNT_COUNTER_rx_mcast_pkt];
	return value - MIN(value, multicast);
}

u64 attribute_read(struct run *run, const struct attribute *attribute)
{
	struct hwcnt_cmd_cc_statistics statistics = {};
	u32 parameters[HWCNT_CC_PARAMETER_COUNT];
	u64 downs;

	switch (attribute->kind) {
	case ATTRIBUTE_LINK_DOWNS:
		downs = run_count_link_downs(run);
		return MIN(downs, UINT8_MAX);
	case ATTRIBUTE_TRANSPORT_COUNTER:
		return run_read_transport_counter(run, attribute->number);
	case ATTRIBUTE_CC_PARAMETER:
		run_read_cc_parameters(run, parameters);
		return parameters[attribute->number];
	case ATTRIBUTE_CC_STATISTIC:
		run_execute_cc(run, HWCNT_OP_QUERY_CC_STATISTICS, &statistics, sizeof(statistics));
		return statistics.values[attribute->number];
	case ATTRIBUTE_CC_CLEARED:
		return run->congestion.cleared_statistics[attribute->number];
	default:
		return read_port_counter(run, attribute);
	}
}

int sysfs_store(struct run *run, u32 file, const char *text)
{
	struct hwcnt_cmd_cc_parameters parameters = {};
	struct hwcnt_cmd_cc_statistics statistics = {};
	const struct attribute *attribute;
	unsigned long long value;
	char *end;

	if (file >= sizeof(attributes) / sizeof(*attributes) ||
	    !attribute_is_writable(&attributes[file]))
		return EACCES;
	attribute = &attributes[file];
	value = strtoull(text, &end, 0);
	if (end == text || end[*end == '\n'] || value > UINT32_MAX)
		return EINVAL;
	if (attribute->kind == ATTRIBUTE_CC_CLEAR) {
		if (value != 1)
			return EINVAL;
		return run_execute_cc(run, HWCNT_OP_CLEAR_CC_STATISTICS, &statistics,
				      sizeof(statistics));
	}
	parameters.select = 1ull << attribute->number;
	parameters.values[attribute->number] = value;
	return run_execute_cc(run, HWCNT_OP_MODIFY_CC, &parameters, sizeof(parameters));
}
