// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* IBTA volume 1, "OpCode field", and the annexes on XRC, RoCEv2 and memory placement. */
#include "hwcnt_opcode.h"
#include "wire.h"

/* The kernel has macros of these names, which would be expanded in the rows. */
#undef READ
#undef WRITE

/* A row lists their offsets in this order. */
enum extension_bit {
	RDETH = 1 << HWCNT_RDETH,
	DETH = 1 << HWCNT_DETH,
	XRCETH = 1 << HWCNT_XRCETH,
	FETH = 1 << HWCNT_FETH,
	RETH = 1 << HWCNT_RETH,
	ATOMIC_ETH = 1 << HWCNT_ATOMIC_ETH,
	AETH = 1 << HWCNT_AETH,
	ATOMIC_ACK_ETH = 1 << HWCNT_ATOMIC_ACK_ETH,
	IMMDT = 1 << HWCNT_IMMDT,
	IETH = 1 << HWCNT_IETH,
};

/* clang-format off */
/* The bytes of the BTH and a set of extensions. */
#define SIZE(set) \
	(FW_BTH_SIZE + 4 * !!((set) & RDETH) + 8 * !!((set) & DETH) + 4 * !!((set) & XRCETH) + \
	 4 * !!((set) & FETH) + 16 * !!((set) & RETH) + 28 * !!((set) & ATOMIC_ETH) + \
	 4 * !!((set) & AETH) + 8 * !!((set) & ATOMIC_ACK_ETH) + 4 * !!((set) & IMMDT) + \
	 4 * !!((set) & IETH))
#define OFFSET(set, name) ((set) & (name) ? SIZE((set) & ((name) - 1)) : 0)

#define ROW(opcode, text, kind, what, where, response, its_role, its_events, set) \
	[opcode] = { \
		.name = (text), .headers = SIZE(set), .transport = HWCNT_ROCE_##kind, \
		.operation = HWCNT_OPERATION_##what, .place = HWCNT_PLACE_##where, \
		.is_response = (response), .role = (its_role), .events = (its_events), \
		.offsets = { OFFSET(set, RDETH), OFFSET(set, DETH), OFFSET(set, XRCETH), \
			     OFFSET(set, FETH), OFFSET(set, RETH), OFFSET(set, ATOMIC_ETH), \
			     OFFSET(set, AETH), OFFSET(set, ATOMIC_ACK_ETH), OFFSET(set, IMMDT), \
			     OFFSET(set, IETH) } }

#define REQUEST false
#define RESPONSE true
#define EVENT(name) (1 << HWCNT_EVENT_##name)
#define ROLE(response) ((response) ? HWCNT_ROLE_RESPONSE : HWCNT_ROLE_REQUEST)

/* The transports. Each takes the low five bits of an opcode, and what they mean. */
#define RC(low, name, what, where, response, events, set) \
	ROW(low, "rc_" name, RC, what, where, response, ROLE(response), events, set)
#define UC(low, name, what, where, response, events, set) \
	ROW(0x20 | (low), "uc_" name, UC, what, where, response, HWCNT_ROLE_NONE, events, set)
#define RD(low, name, what, where, response, events, set) \
	ROW(0x40 | (low), "rd_" name, OTHER, what, where, response, HWCNT_ROLE_NONE, events, \
	    (set) | RDETH | ((response) ? 0 : DETH))
#define UD(low, name, what, where, response, events, set) \
	ROW(0x60 | (low), "ud_" name, UD, what, where, response, HWCNT_ROLE_NONE, events, \
	    (set) | DETH)
#define XRC(low, name, what, where, response, events, set) \
	ROW(0xa0 | (low), "xrc_" name, XRC, what, where, response, ROLE(response), events, \
	    (set) | ((response) ? 0 : XRCETH))

#define SINGLE_SENDS(T) \
	T(0x04, "send_only", SEND, ONLY, REQUEST, 0, 0), \
	T(0x05, "send_only_with_immediate", SEND, ONLY, REQUEST, 0, IMMDT)

#define SENDS_AND_WRITES(T) \
	T(0x00, "send_first", SEND, FIRST, REQUEST, 0, 0), \
	T(0x01, "send_middle", SEND, MIDDLE, REQUEST, 0, 0), \
	T(0x02, "send_last", SEND, LAST, REQUEST, 0, 0), \
	T(0x03, "send_last_with_immediate", SEND, LAST, REQUEST, 0, IMMDT), \
	SINGLE_SENDS(T), \
	T(0x06, "rdma_write_first", WRITE, FIRST, REQUEST, EVENT(WRITE), RETH), \
	T(0x07, "rdma_write_middle", WRITE, MIDDLE, REQUEST, 0, 0), \
	T(0x08, "rdma_write_last", WRITE, LAST, REQUEST, 0, 0), \
	T(0x09, "rdma_write_last_with_immediate", WRITE, LAST, REQUEST, 0, IMMDT), \
	T(0x0a, "rdma_write_only", WRITE, ONLY, REQUEST, EVENT(WRITE), RETH), \
	T(0x0b, "rdma_write_only_with_immediate", WRITE, ONLY, REQUEST, EVENT(WRITE), RETH | IMMDT)

#define RELIABLE(T) \
	SENDS_AND_WRITES(T), \
	T(0x0c, "rdma_read_request", READ, ONLY, REQUEST, EVENT(READ), RETH), \
	T(0x0d, "rdma_read_response_first", READ, FIRST, RESPONSE, 0, AETH), \
	T(0x0e, "rdma_read_response_middle", READ, MIDDLE, RESPONSE, 0, 0), \
	T(0x0f, "rdma_read_response_last", READ, LAST, RESPONSE, 0, AETH), \
	T(0x10, "rdma_read_response_only", READ, ONLY, RESPONSE, 0, AETH), \
	T(0x11, "acknowledge", ACKNOWLEDGE, ONLY, RESPONSE, 0, AETH), \
	T(0x12, "atomic_acknowledge", ATOMIC, ONLY, RESPONSE, 0, AETH | ATOMIC_ACK_ETH), \
	T(0x13, "compare_swap", ATOMIC, ONLY, REQUEST, EVENT(ATOMIC), ATOMIC_ETH), \
	T(0x14, "fetch_add", ATOMIC, ONLY, REQUEST, EVENT(ATOMIC), ATOMIC_ETH)

#define RELIABLE_CONNECTED(T) \
	RELIABLE(T), \
	T(0x16, "send_last_with_invalidate", SEND, LAST, REQUEST, 0, IETH), \
	T(0x17, "send_only_with_invalidate", SEND, ONLY, REQUEST, 0, IETH), \
	T(0x1c, "flush", FLUSH, ONLY, REQUEST, 0, FETH | RETH), \
	T(0x1d, "atomic_write", ATOMIC, ONLY, REQUEST, EVENT(ATOMIC), RETH)

#define BARE(opcode, name, kind) ROW(opcode, name, kind, OTHER, ONLY, REQUEST, HWCNT_ROLE_NONE, 0, 0)

const struct hwcnt_bth_opcode hwcnt_opcodes[HWCNT_OPCODES] = {
	RELIABLE_CONNECTED(RC),
	SENDS_AND_WRITES(UC),
	RELIABLE(RD),
	RD(0x15, "resync", OTHER, ONLY, REQUEST, 0, 0),
	SINGLE_SENDS(UD),
	BARE(0x80, "infiniband_cnp", CNP),
	BARE(HWCNT_OPCODE_CNP, "cnp", CNP),
	RELIABLE_CONNECTED(XRC),
	BARE(0xc0 ... 0xff, NULL, OTHER),
};
/* clang-format on */

int hwcnt_opcode_find(enum hwcnt_roce_kind transport, enum hwcnt_operation operation,
		      enum hwcnt_place place, bool is_response, enum hwcnt_extension last)
{
	for (int i = 0; i < HWCNT_OPCODES; i++) {
		const struct hwcnt_bth_opcode *opcode = &hwcnt_opcodes[i];

		if (opcode->name && opcode->transport == transport &&
		    opcode->operation == operation && opcode->place == place &&
		    opcode->is_response == is_response &&
		    !!opcode->offsets[HWCNT_IMMDT] == (last == HWCNT_IMMDT) &&
		    !!opcode->offsets[HWCNT_IETH] == (last == HWCNT_IETH))
			return i;
	}
	return -1;
}
