/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Writes and reads every field of a RoCEv2 packet's headers. Numbers are in the host's order. */
#ifndef HWCNT_HEADERS_H
#define HWCNT_HEADERS_H

#include "hwcnt_opcode.h"

struct hwcnt_frame;

#define HWCNT_ROUTE_TAGS 2
/* Two tags, IPv6, UDP, and RD's atomic request. */
#define HWCNT_MAX_HEADERS_SIZE 122
/* The padding and the ICRC. */
#define HWCNT_MAX_TRAILER_SIZE 7

/* The BTH and its extensions. Those that the opcode lacks are not written, and are read as 0. */
struct hwcnt_headers {
	u8 opcode;
	bool solicited;
	bool migrated;
	u8 pad_count;
	u8 version;
	u16 pkey;
	bool fecn;
	bool becn;
	u32 dest_qp;
	bool ack_request;
	u32 psn;

	u32 ee_context; /* RDETH */
	u32 qkey; /* DETH */
	u32 source_qp;
	u32 xrc_srq; /* XRCETH */
	u8 selectivity; /* FETH */
	u8 placement;
	u64 address; /* RETH or AtomicETH */
	u32 rkey;
	u32 dma_length; /* RETH */
	u64 swap_or_add; /* AtomicETH */
	u64 compare;
	u8 syndrome; /* AETH */
	u32 msn;
	u64 original; /* AtomicAckETH */
	u32 immediate; /* ImmDt. The verbs keep theirs in the network's order */
	u32 invalidate_rkey; /* IETH */
};

/* Ethernet, IP and UDP. */
struct hwcnt_route {
	u8 dst_mac[6];
	u8 src_mac[6];
	u8 tag_count;
	struct {
		u16 type;
		u16 tci;
	} tags[HWCNT_ROUTE_TAGS]; /* the outer one first */
	bool is_ipv6;
	union hwcnt_address source;
	union hwcnt_address destination;
	u8 traffic_class; /* DSCP and ECN */
	u8 hop_limit;
	u16 ip_id; /* of IPv4 */
	u32 flow_label; /* of IPv6 */
	u16 source_port;
};

/* Offsets in a frame. */
struct hwcnt_packet_layout {
	u32 ip;
	u32 bth;
	u32 payload;
	u32 padding;
	u32 icrc;
	u32 end;
};

/* Both return the size of the headers, or 0 if the opcode is undefined or @size is too small. */
u32 hwcnt_headers_write(const struct hwcnt_headers *headers, u8 *bth);
u32 hwcnt_headers_read(struct hwcnt_headers *headers, const u8 *bth, u32 size);

/*
 * Writes all that comes before a payload of @payload_size, which also decides the pad count. The
 * opcode must be defined. The caller then puts the payload at frame + layout->payload.
 */
void hwcnt_packet_write(u8 *frame, const struct hwcnt_route *route,
			const struct hwcnt_headers *headers, u32 payload_size,
			struct hwcnt_packet_layout *layout);
/* Writes the padding, and 0 for the ICRC. */
void hwcnt_packet_pad(u8 *frame, const struct hwcnt_packet_layout *layout);
/* Writes the ICRC of a packet that is otherwise complete. */
void hwcnt_packet_put_icrc(u8 *frame, const struct hwcnt_packet_layout *layout);

/*
 * Returns false unless @frame is well-formed RoCEv2 straight over Ethernet, with its headers
 * captured. It does not check the ICRC.
 */
bool hwcnt_packet_read(const struct hwcnt_frame *frame, struct hwcnt_route *route,
		       struct hwcnt_headers *headers, struct hwcnt_packet_layout *layout);

#endif
