/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A RoCE or InfiniBand packet, as the firmware reads it. */
#ifndef HWCNT_ROCE_H
#define HWCNT_ROCE_H

#include <hwcnt/types.h>

enum hwcnt_roce_kind {
	HWCNT_ROCE_RC,
	HWCNT_ROCE_UC,
	HWCNT_ROCE_UD,
	HWCNT_ROCE_XRC,
	HWCNT_ROCE_CNP,
	HWCNT_ROCE_OTHER, /* RD, a manufacturer's opcode, or a header that was not captured */
	HWCNT_ROCE_MALFORMED,
	HWCNT_ROCE_KINDS,
};

enum hwcnt_roce_event {
	HWCNT_EVENT_WRITE,
	HWCNT_EVENT_READ,
	HWCNT_EVENT_ATOMIC,
	HWCNT_EVENT_SEQUENCE_NAK,
	HWCNT_EVENT_RNR_NAK,
	HWCNT_EVENT_ACCESS_NAK,
	HWCNT_EVENT_CE,
	HWCNT_EVENT_MULTICAST,
	HWCNT_EVENT_GAP,
	HWCNT_EVENT_DUPLICATE,
	HWCNT_EVENT_EVICTION,
	HWCNT_ROCE_EVENTS,
};

enum hwcnt_roce_role {
	HWCNT_ROLE_NONE, /* not of a reliable connection */
	HWCNT_ROLE_REQUEST,
	HWCNT_ROLE_RESPONSE,
};

/* An IPv6 address or a GID. IPv4 is mapped, and a LID is the last two bytes after zeros. */
union hwcnt_address {
	u8 bytes[16];
	u64 words[2];
};

#define HWCNT_UNKNOWN_READ_LENGTH (~0u)

struct hwcnt_roce_packet {
	union hwcnt_address source;
	union hwcnt_address destination;
	u32 bth; /* its offset in the frame */
	u32 length; /* from the BTH to the end of the ICRC */
	u32 events; /* a bit for each enum hwcnt_roce_event */
	u8 kind; /* enum hwcnt_roce_kind */
	u8 role; /* enum hwcnt_roce_role */
	u8 traffic_class; /* DSCP and ECN, or 0 with neither IP nor a GRH */

	bool has_bth; /* without it, all below is 0 */
	u8 opcode;
	u32 dest_qp;
	u32 psn;
	u32 source_qp; /* stated by UD, and learnt for a reliable connection; 0 if unknown */
	u32 payload; /* its bytes, which start after the transport's headers */
	u32 read_length; /* of a read request */
	u16 path_mtu; /* of a first or middle packet */
	u16 source_port; /* of RoCEv2, or 0 */
	u8 headers; /* the bytes of the BTH and its extensions */
	bool acknowledges; /* a positive ACK */
	bool reveals_gap; /* a NAK that shows a gap in the requests that it answers */
};

/* The packets of one direction. */
struct hwcnt_roce_totals {
	u64 packets[HWCNT_ROCE_KINDS];
	u64 events[HWCNT_ROCE_EVENTS];
	u64 well_formed_packets;
	u64 well_formed_bytes;
};

#endif
