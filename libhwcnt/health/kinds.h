/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The kinds of finding, and their thresholds: X(name, limit, unit, seconds, description). */
#ifndef HWCNT_HEALTH_KINDS_H
#define HWCNT_HEALTH_KINDS_H

#include <hwcnt.h>

/* clang-format off */
#define KIND_LIST(X) \
	X(device_missing, 0, NULL, 0, "A device or port that was there, or is expected, is not") \
	X(port_down, 0, NULL, 0, "A port that is meant to be in use is not active") \
	X(link_flapping, 1, "times", 0, "The link went down") \
	X(link_narrow, 0, NULL, 0, "A link has fewer lanes than it had, or than its twins have") \
	X(link_slow, 0, NULL, 0, "A link is slower than it was, or than its twins are") \
	X(pcie_degraded, 0, NULL, 0, "A card's PCIe link is below its maximum") \
	X(link_retraining, 3, "events", 300, "The link recovered from errors, or had too many") \
	X(symbol_errors, 10, "errors", 300, "The lanes had errors that were not corrected") \
	X(crc_errors, 1, "packets", 600, "Packets arrived damaged") \
	X(icrc_errors, 1, "packets", 3600, "Packets were damaged where no link's CRC covers them") \
	X(discards, 20, "packets", 60, "The port dropped packets") \
	X(pause_storm, 10, "percent", 0, "A priority was paused for much of the time") \
	X(resends, 10, "events", 60, "Packets were lost or reordered, and sent again") \
	X(timeouts, 5, "events", 60, "Acknowledgements did not come in time") \
	X(connections_failed, 1, "QPs", 3600, "QPs gave up after their last retry") \
	X(receiver_not_ready, 20, "packets", 60, "Messages found no receive posted") \
	X(access_errors, 10, "events", 60, "Requests were refused for their key or range") \
	X(cnp_ignored, 10, "packets", 60, "Congestion notifications slowed nothing") \
	X(other_errors, 10, "events", 60, "An error counter that has no common name grew") \
	X(counter_saturated, 0, NULL, 0, "An error counter is stuck at its maximum") \
	X(unknown_counter, 0, NULL, 0, "A counter of unknown meaning grew") \
	X(unreadable, 0, NULL, 0, "Error counters could not be read") \
	X(node_silent, 0, NULL, 0, "A node of the fabric has a link, and does not answer") \
	X(congestion, 10000000, "ticks", 1, "A port of the fabric holds up the traffic behind it")
/* clang-format on */

#define KIND_ENUMERATOR(name, ...) KIND_##name,
enum kind {
	KIND_LIST(KIND_ENUMERATOR) KINDS
};

extern const struct hwcnt_kind kinds[KINDS];

#endif
