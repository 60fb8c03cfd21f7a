/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Takes a frame out of its mirrors and tunnels, and tells what it is. */
#ifndef TRAFFIC_UNWRAP_H
#define TRAFFIC_UNWRAP_H

#include "hwcnt_traffic.h"
#include "mirrors.h"

#define UDP_SIZE 8
#define BTH_SIZE 12

enum content {
	CONTENT_OTHER,
	CONTENT_ROCE,
	CONTENT_TCP,
	CONTENT_PAUSE,
	CONTENT_SFLOW,
};

/* The innermost of each. */
struct network {
	u32 vni;
	u16 vlan_tci;
	bool has_vlan;
};

/* Offsets are from the data of the innermost frame. */
struct view {
	enum content content;
	enum other_kind other;
	u32 number; /* for the census */
	u32 payload; /* the BTH, TCP's header, a pause's opcode or sFlow's datagram */
	u32 end; /* of the packet, as its headers have it */
	const u8 *source, *destination; /* of IP or a GRH */
	const u8 *final_destination; /* of a segment route, or NULL */
	u8 address_size; /* 0 without them */
	u8 depth;
	u8 ttl;
	u16 ip_id;
	struct network network;
	u64 vantage; /* hashes all that changes along a packet's path, and not from packet to packet
		      */

	u32 lacking; /* the bytes that headers state, and the frame did not have */
	u32 cut_size; /* the length of the frame that lacked them */
	bool may_be_cut; /* a mirror or a fragment carries it */
};

/* Makes @frame the innermost one, whose length leaves out what is lacking. @mirrors may be NULL. */
void unwrap(struct hwcnt_frame *frame, u64 vantage, struct mirrors *mirrors, struct view *view);

#endif
