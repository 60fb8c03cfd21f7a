// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The opcode of each packet that a QP sends, found once in the firmware's table. */
#include "state.h"

#define PLACES (HWCNT_PLACE_ONLY + 1)

static u8 requests[HWCNT_ROCE_UD + 1][IBV_WR_ATOMIC_FETCH_AND_ADD + 1][PLACES];
static u8 responses[HWCNT_OPERATION_ACKNOWLEDGE + 1][PLACES];

static void find_requests(enum hwcnt_roce_kind transport, enum hwcnt_place place)
{
	enum hwcnt_extension immediate = ends_message(place) ? HWCNT_IMMDT : HWCNT_EXTENSIONS;
	u8(*row)[PLACES] = requests[transport];

	row[IBV_WR_SEND][place] =
		hwcnt_opcode_find(transport, HWCNT_OPERATION_SEND, place, false, HWCNT_EXTENSIONS);
	row[IBV_WR_SEND_WITH_IMM][place] =
		hwcnt_opcode_find(transport, HWCNT_OPERATION_SEND, place, false, immediate);
	row[IBV_WR_RDMA_WRITE][place] =
		hwcnt_opcode_find(transport, HWCNT_OPERATION_WRITE, place, false, HWCNT_EXTENSIONS);
	row[IBV_WR_RDMA_WRITE_WITH_IMM][place] =
		hwcnt_opcode_find(transport, HWCNT_OPERATION_WRITE, place, false, immediate);
	/* These are one packet, also when a read is asked for again from within. */
	row[IBV_WR_RDMA_READ][place] = hwcnt_opcode_find(transport, HWCNT_OPERATION_READ,
							 HWCNT_PLACE_ONLY, false, HWCNT_EXTENSIONS);
	row[IBV_WR_ATOMIC_CMP_AND_SWP][place] = HWCNT_OPCODE_RC_COMPARE_SWAP;
	row[IBV_WR_ATOMIC_FETCH_AND_ADD][place] = HWCNT_OPCODE_RC_FETCH_ADD;
}

void find_opcodes(void)
{
	for (int place = 0; place < PLACES; place++) {
		for (int transport = 0; transport <= HWCNT_ROCE_UD; transport++)
			find_requests(transport, place);
		for (int operation = 0; operation <= HWCNT_OPERATION_ACKNOWLEDGE; operation++)
			responses[operation][place] = hwcnt_opcode_find(
				HWCNT_ROCE_RC, operation, place, true, HWCNT_EXTENSIONS);
	}
}

u8 request_opcode(enum hwcnt_roce_kind transport, enum ibv_wr_opcode opcode, enum hwcnt_place place)
{
	return requests[transport][opcode][place];
}

u8 response_opcode(enum hwcnt_operation operation, enum hwcnt_place place)
{
	return responses[operation][place];
}
