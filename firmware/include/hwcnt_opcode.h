/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What each opcode of the base transport header (BTH) means, and which headers follow it. */
#ifndef HWCNT_OPCODE_H
#define HWCNT_OPCODE_H

#include "hwcnt_roce.h"

#define HWCNT_OPCODES 256
#define HWCNT_OPCODE_RC_COMPARE_SWAP 0x13
#define HWCNT_OPCODE_RC_FETCH_ADD 0x14
#define HWCNT_OPCODE_CNP 0x81 /* RoCEv2's */

enum hwcnt_operation {
	HWCNT_OPERATION_SEND,
	HWCNT_OPERATION_WRITE,
	HWCNT_OPERATION_READ, /* the request, and its responses */
	HWCNT_OPERATION_ATOMIC, /* the requests, and the atomic acknowledge */
	HWCNT_OPERATION_FLUSH,
	HWCNT_OPERATION_ACKNOWLEDGE,
	HWCNT_OPERATION_OTHER, /* a CNP, RD's resync, or a manufacturer's */
};

/* Of a packet in its message. */
enum hwcnt_place {
	HWCNT_PLACE_FIRST,
	HWCNT_PLACE_MIDDLE,
	HWCNT_PLACE_LAST,
	HWCNT_PLACE_ONLY,
};

/* In their order in a packet. */
enum hwcnt_extension {
	HWCNT_RDETH,
	HWCNT_DETH,
	HWCNT_XRCETH,
	HWCNT_FETH,
	HWCNT_RETH,
	HWCNT_ATOMIC_ETH,
	HWCNT_AETH,
	HWCNT_ATOMIC_ACK_ETH,
	HWCNT_IMMDT,
	HWCNT_IETH,
	HWCNT_EXTENSIONS,
};

/* Offsets of fields in their headers. */
#define HWCNT_DETH_SOURCE_QP 4
#define HWCNT_RETH_LENGTH 12

/* Of an AETH. Those below the RNR NAKs are all ACKs. */
enum hwcnt_syndrome {
	HWCNT_SYNDROME_ACK = 0x1f, /* with no count of credits */
	HWCNT_SYNDROME_RNR = 0x20, /* and a timer's code */
	HWCNT_SYNDROME_RESERVED = 0x40,
	HWCNT_SYNDROME_SEQUENCE = 0x60, /* the fatal ones follow */
	HWCNT_SYNDROME_INVALID_REQUEST,
	HWCNT_SYNDROME_ACCESS,
	HWCNT_SYNDROME_OPERATIONAL,
};

/* The timer's codes go 10, 20, 30, 40, 60, 80 microseconds and so on, and 0 is the longest. */
static inline u64 hwcnt_rnr_wait_ns(u8 syndrome)
{
	u32 code = syndrome & 0x1f;

	if (code == 1)
		return 10000;
	if (!code)
		code = 32;
	return (code & 1 ? 15000ull : 10000ull) << code / 2;
}

struct hwcnt_bth_opcode {
	const char *name; /* such as "rc_send_only". NULL if undefined, or a manufacturer's */
	u8 headers; /* the bytes of the BTH and its extensions. If undefined, this and all is 0 */
	u8 transport; /* enum hwcnt_roce_kind */
	u8 operation; /* enum hwcnt_operation */
	u8 place; /* enum hwcnt_place */
	bool is_response;
	u8 role; /* enum hwcnt_roce_role */
	u8 events; /* a bit for the enum hwcnt_roce_event of a request that starts here */
	u8 offsets[HWCNT_EXTENSIONS]; /* from the start of the BTH, or 0 for one that it lacks */
};

extern const struct hwcnt_bth_opcode hwcnt_opcodes[HWCNT_OPCODES];

/*
 * The opcode of a transport that has these properties, or -1. @last is its last extension if that
 * is HWCNT_IMMDT or HWCNT_IETH, and otherwise HWCNT_EXTENSIONS. Of the atomic requests it finds
 * compare and swap. It searches, so keep the result.
 */
int hwcnt_opcode_find(enum hwcnt_roce_kind transport, enum hwcnt_operation operation,
		      enum hwcnt_place place, bool is_response, enum hwcnt_extension last);

#endif
