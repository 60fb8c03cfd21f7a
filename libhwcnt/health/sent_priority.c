// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The counts by priority include TCP, and those of RDMA include loopback. So packets are taken for
 * lossy RDMA only if both hold: the priorities with PFC lack them, and those without have them.
 */
#include "sent_priority.h"
#include "base/priorities.h"
#include "qos.h"

/* Fewer may be connection management, or a probe. */
#define FEWEST_PACKETS 10000
/* How far a priority's packets may be from the RDMA packets, and still be taken for them. */
#define PACKETS_TOLERANCE 0.1
/* A smaller share may be control messages, which some libraries give a class of their own. */
#define LEAST_SHARE 0.25

struct sent {
	double rdma;
	double ethernet; /* all that is not RDMA; NaN if it is unknown */
	double lossless;
	double lossy; /* without CNPs, which have a priority of their own */
	double on_priority[PRIORITIES]; /* 0 for one with PFC */
};

/* NaN unless it is exact. */
static double packets_in(const struct hwcnt_value *value)
{
	const unsigned int doubts =
		HWCNT_VALUE_SATURATED | HWCNT_VALUE_RESET | HWCNT_VALUE_IN_DOUBT;

	if (!value || value->unavailable || value->flags & doubts)
		return NAN;
	return (double)value->value;
}

static struct sent count_sent(const struct hwcnt_values *growth, uint8_t pfc)
{
	const struct hwcnt_value *cnps = hwcnt_values_find(growth, "cnp_sent");
	struct sent sent = {
		.rdma = packets_in(hwcnt_values_find(growth, "tx_packets")),
		.ethernet = packets_in(
			values_find_raw(growth, ETHTOOL_COUNTERS "/tx_vport_unicast_packets")),
		.lossy = cnps ? -packets_in(cnps) : 0,
	};

	for (int priority = 0; priority < PRIORITIES; priority++) {
		char name[48];
		double packets;

		snprintf(name, sizeof(name), ETHTOOL_COUNTERS "/tx_prio%d_packets", priority);
		packets = packets_in(values_find_raw(growth, name));
		if (pfc & BIT(priority)) {
			sent.lossless += packets;
		} else {
			sent.lossy += packets;
			sent.on_priority[priority] = packets;
		}
	}
	return sent;
}

/* The priority without PFC that sent just what RDMA did, or -1. */
static int find_sole_priority(const struct sent *sent)
{
	double tolerance = PACKETS_TOLERANCE * sent->rdma;

	for (int priority = 0; sent->lossless < tolerance && priority < PRIORITIES; priority++)
		if (fabs(sent->on_priority[priority] - sent->rdma) < tolerance)
			return priority;
	return -1;
}

void judge_sent_priority(const struct subject *subject, const struct hwcnt_port *port,
			 const struct hwcnt_port *start, const struct hwcnt_values *growth)
{
	uint8_t pfc = lossless_for_roce(port);
	double not_lossless, not_ethernet, least;
	struct sent sent;
	int priority;

	if (!pfc || !start || lossless_for_roce(start) != pfc)
		return;
	sent = count_sent(growth, pfc);
	not_lossless = sent.rdma - sent.lossless;
	not_ethernet = sent.lossy - sent.ethernet;
	least = fmax(FEWEST_PACKETS, LEAST_SHARE * sent.rdma);
	if (!(not_lossless >= least) || not_ethernet < least)
		return;
	priority = find_sole_priority(&sent);
	if (priority >= 0)
		report(subject, HWCNT_WARNING, &lossy_class,
		       "RDMA packets leave on priority %d, and PFC is only on %s", priority,
		       priorities_format(pfc).chars);
	else if (not_ethernet >= least)
		report(subject, HWCNT_WARNING, &lossy_class,
		       "about %.0f%% of the RDMA packets leave on a priority without PFC, which is only on %s",
		       100 * fmin(not_lossless, not_ethernet) / sent.rdma,
		       priorities_format(pfc).chars);
}
