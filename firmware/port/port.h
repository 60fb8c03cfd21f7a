/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The port's counters: what RoCE does on the interface. Each lane counts by itself, so neither
 * counting nor reading needs the device's mutex. The tracker has a spinlock for each group.
 */
#ifndef FW_PORT_H
#define FW_PORT_H

#include "core/cell.h"
#include "core/core.h"
#include "packet/roce.h"

struct fw_port {
	const struct fw_core *core;
	struct fw_port_lane *lanes;
	struct fw_tracker *tracker; /* or NULL */
};

int fw_port_init(struct fw_port *port, const struct fw_core *core);
void fw_port_destroy(struct fw_port *port);

/* True for RoCE, for pauses and for a few other types, with no more tests than RoCE alone takes. */
static inline bool fw_port_may_count(const struct fw_packet *packet)
{
	const u16 differing = FW_ETHER_ROCE ^ FW_ETHER_MAC_CONTROL;

	return fw_is_roce_v2(&packet->key.outer) ||
	       (packet->key.outer.ether_type | differing) == (FW_ETHER_ROCE | differing) ||
	       packet->frame->framing == HWCNT_FRAMING_INFINIBAND;
}

/* Packet path. Decodes and counts a frame for which fw_is_roce() holds. */
void fw_port_count(struct fw_port *port, struct fw_packet *packet);

/* Packet path. Counts a pause or PFC frame, and returns false for any other. */
bool fw_port_count_pause(struct fw_port *port, const struct fw_packet *packet);

/* The well-formed packets so far. Does not sleep. */
struct fw_traffic fw_port_traffic(const struct fw_port *port, enum hwcnt_direction direction);
/* Sets this part's counters among @values. */
void fw_port_read(const struct fw_port *port, u64 values[HWCNT_COUNTERS]);
/* As hwcnt_fw_read_streams(). This alone needs the device's mutex. */
int fw_port_read_streams(const struct fw_port *port, u64 first, struct hwcnt_stream_record *records,
			 u32 count);

#endif
