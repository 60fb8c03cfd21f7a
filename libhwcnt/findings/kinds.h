/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The kinds of finding, and their limits: X(name, limit, unit, seconds, description). A fault comes
 * before the faults that it causes, since this is the order of findings of one severity.
 */
#ifndef HWCNT_FINDINGS_KINDS_H
#define HWCNT_FINDINGS_KINDS_H

#include <hwcnt.h>

/* clang-format off */
#define KIND_LIST(X) \
	X(device_missing, 0, NULL, 0, "A card has no RDMA device, or a device or port has gone") \
	X(device_failed, 1, "events", 0, "A card did not answer its driver, or failed inside") \
	X(port_down, 0, NULL, 0, "A port that is meant to be in use is not active") \
	X(bond_degraded, 0, NULL, 0, "A member of a port's bond has no link, or has left") \
	X(optics_degraded, 0, NULL, 0, "A module's light or laser is out of its limits, or has worsened") \
	X(link_narrow, 0, NULL, 0, "A link has fewer lanes than it should") \
	X(link_slow, 0, NULL, 0, "A link is slower than it should be") \
	X(link_flapping, 1, "times", 0, "The link went down") \
	X(pcie_degraded, 0, NULL, 0, "A PCIe link between a card and the CPU is below its maximum") \
	X(pcie_errors, 10, "errors", 300, "A PCIe link between a card and the CPU had errors") \
	X(overheating, 0, NULL, 0, "A card or a module is near its limit of temperature, or above") \
	X(firmware_mismatch, 0, NULL, 0, "Cards of one kind run different firmware") \
	X(acs_enabled, 0, NULL, 0, "ACS sends traffic between a card and a GPU through the CPU") \
	X(memlock_low, 0, NULL, 0, "A process that uses a device may lock little memory") \
	X(address_missing, 0, NULL, 0, "A port lacks its RoCE v2 GID, or has it at another index") \
	X(route_wrong, 0, NULL, 0, "The route or the ARP replies of a port's address go astray") \
	X(mtu_mismatch, 0, NULL, 0, "A port's MTU is not that of the others") \
	X(node_silent, 0, NULL, 0, "A node of the fabric has a link, and does not answer") \
	X(fec_errors, 10, "ppm", 0, "A link has so many errors before FEC that little margin is left") \
	X(link_retraining, 3, "events", 300, "The link recovered from errors, or had too many") \
	X(symbol_errors, 10, "errors", 300, "The lanes had errors that were not corrected") \
	X(crc_errors, 1, "packets", 600, "Packets arrived damaged") \
	X(icrc_errors, 1, "packets", 0, "Packets were damaged where no link's CRC covers them") \
	X(buffer_overruns, 1, "events", 0, "The receive buffer overflowed in spite of flow control") \
	X(qos_mismatch, 0, NULL, 0, "PFC, the DSCP map or a traffic class contradicts another setting") \
	X(pause_storm, 10, "percent", 0, "A priority was paused for much of the time") \
	X(discards, 20, "packets", 60, "The port dropped packets") \
	X(unreachable, 0, NULL, 0, "No probe arrives between some ports") \
	X(packets_lost, 0, NULL, 0, "A link, a switch or a path loses probes") \
	X(large_packets_lost, 0, NULL, 0, "A link, a switch or a path loses large probes, and not small ones") \
	X(class_lost, 0, NULL, 0, "A link, a switch or a path loses the probes of one traffic class") \
	X(uplinks_missing, 0, NULL, 0, "A leaf routes over fewer uplinks than the others") \
	X(setup_failed, 0, NULL, 0, "A connection could not be set up") \
	X(access_errors, 1, "QPs", 0, "A request was refused for its key or range, which ends its QP") \
	X(connections_failed, 1, "QPs", 0, "QPs gave up, or were ended by an error") \
	X(receiver_not_ready, 20, "packets", 60, "Messages found no receive posted") \
	X(resends, 10, "events", 60, "Packets were lost or reordered, and sent again") \
	X(timeouts, 5, "events", 60, "Acknowledgements did not come in time") \
	X(cnp_missing, 0, NULL, 0, "Congestion marks got no congestion notification") \
	X(cnp_ignored, 10, "packets", 60, "Congestion notifications slowed nothing") \
	X(other_errors, 10, "events", 60, "An error counter that has no common name grew") \
	X(host_differs, 0, NULL, 0, "A host differs from most others with the same cards") \
	X(host_silent, 0, NULL, 0, "A host did not answer, or could not take part") \
	X(counter_saturated, 0, NULL, 0, "An error counter is stuck at its maximum") \
	X(unknown_counter, 0, NULL, 0, "A counter of unknown meaning grew") \
	X(unreadable, 0, NULL, 0, "Error counters could not be read or compared") \
	X(congestion, 10000000, "ticks", 1, "A port holds up traffic, or many packets have ECN marks") \
	X(reordering, 0, NULL, 0, "Packets were overtaken by later ones") \
	X(capture_loss, 0, NULL, 0, "A capture lacks packets that the network delivered") \
	X(unpaired, 0, NULL, 0, "A capture does not show which responses belong to a connection") \
	X(clocks_unaligned, 0, NULL, 0, "Captures of one connection could not be put on one clock") \
	X(not_ecn_capable, 0, NULL, 0, "Switches cannot mark a connection's packets as congested") \
	X(device_unusable, 0, NULL, 0, "Something that a program needs for a hwcnt device is missing") \
	X(mistaken_for_card, 0, NULL, 0, "Other RDMA programs could take a hwcnt device for a card") \
	X(registration_failed, 0, NULL, 0, "A program could not register memory") \
	X(post_refused, 0, NULL, 0, "A provider refused to take a program's request") \
	X(request_stalled, 0, NULL, 0, "A request still waits, or waited far longer than others") \
	X(queue_full, 0, NULL, 0, "A program's send queue had no room for a request") \
	X(program_waiting, 0, NULL, 0, "A program makes no progress, and may be waiting for a message")
/* clang-format on */

#define KIND_ENUMERATOR(name, ...) KIND_##name,
enum kind {
	KIND_LIST(KIND_ENUMERATOR) KINDS
};

typedef uint64_t kind_set;
_Static_assert(KINDS <= 8 * sizeof(kind_set), "a set has a bit for each kind");
#define KIND_BIT(name) ((kind_set)1 << KIND_##name)

extern const struct hwcnt_kind kinds[KINDS];

/* Ignores case. Returns KINDS for an unknown name. */
enum kind kind_by_name(const char *name);

#endif
