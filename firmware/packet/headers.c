// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The fields of the BTH and its extensions. */
#include "core/util.h"
#include "hwcnt_headers.h"
#include "wire.h"

#define LOW_24 0xffffff

static void put32(u8 *to, u32 value)
{
	value = __builtin_bswap32(value);
	__builtin_memcpy(to, &value, sizeof(value));
}

static void put64(u8 *to, u64 value)
{
	put32(to, value >> 32);
	put32(to + 4, value);
}

static u64 get64(const u8 *from)
{
	return __builtin_bswap64(fw_le64(from));
}

static void write_extension(const struct hwcnt_headers *headers, enum hwcnt_extension which, u8 *to)
{
	switch (which) {
	case HWCNT_RDETH:
		put32(to, headers->ee_context & LOW_24);
		break;
	case HWCNT_DETH:
		put32(to, headers->qkey);
		put32(to + HWCNT_DETH_SOURCE_QP, headers->source_qp & LOW_24);
		break;
	case HWCNT_XRCETH:
		put32(to, headers->xrc_srq & LOW_24);
		break;
	case HWCNT_FETH:
		put32(to, (headers->selectivity & 3) << 4 | (headers->placement & 0xf));
		break;
	case HWCNT_RETH:
		put64(to, headers->address);
		put32(to + 8, headers->rkey);
		put32(to + HWCNT_RETH_LENGTH, headers->dma_length);
		break;
	case HWCNT_ATOMIC_ETH:
		put64(to, headers->address);
		put32(to + 8, headers->rkey);
		put64(to + 12, headers->swap_or_add);
		put64(to + 20, headers->compare);
		break;
	case HWCNT_AETH:
		put32(to, (u32)headers->syndrome << 24 | (headers->msn & LOW_24));
		break;
	case HWCNT_ATOMIC_ACK_ETH:
		put64(to, headers->original);
		break;
	case HWCNT_IMMDT:
		put32(to, headers->immediate);
		break;
	case HWCNT_IETH:
		put32(to, headers->invalidate_rkey);
		break;
	case HWCNT_EXTENSIONS:
		break;
	}
}

static void read_extension(struct hwcnt_headers *headers, enum hwcnt_extension which,
			   const u8 *from)
{
	switch (which) {
	case HWCNT_RDETH:
		headers->ee_context = fw_be32(from) & LOW_24;
		break;
	case HWCNT_DETH:
		headers->qkey = fw_be32(from);
		headers->source_qp = fw_be32(from + HWCNT_DETH_SOURCE_QP) & LOW_24;
		break;
	case HWCNT_XRCETH:
		headers->xrc_srq = fw_be32(from) & LOW_24;
		break;
	case HWCNT_FETH:
		headers->selectivity = from[3] >> 4 & 3;
		headers->placement = from[3] & 0xf;
		break;
	case HWCNT_RETH:
		headers->address = get64(from);
		headers->rkey = fw_be32(from + 8);
		headers->dma_length = fw_be32(from + HWCNT_RETH_LENGTH);
		break;
	case HWCNT_ATOMIC_ETH:
		headers->address = get64(from);
		headers->rkey = fw_be32(from + 8);
		headers->swap_or_add = get64(from + 12);
		headers->compare = get64(from + 20);
		break;
	case HWCNT_AETH:
		headers->syndrome = from[0];
		headers->msn = fw_be32(from) & LOW_24;
		break;
	case HWCNT_ATOMIC_ACK_ETH:
		headers->original = get64(from);
		break;
	case HWCNT_IMMDT:
		headers->immediate = fw_be32(from);
		break;
	case HWCNT_IETH:
		headers->invalidate_rkey = fw_be32(from);
		break;
	case HWCNT_EXTENSIONS:
		break;
	}
}

u32 hwcnt_headers_write(const struct hwcnt_headers *headers, u8 *bth)
{
	const struct hwcnt_bth_opcode *opcode = &hwcnt_opcodes[headers->opcode];

	if (!opcode->headers)
		return 0;
	bth[0] = headers->opcode;
	bth[1] = headers->solicited << 7 | headers->migrated << 6 | (headers->pad_count & 3) << 4 |
		 (headers->version & 0xf);
	fw_put_be(bth + 2, 2, headers->pkey);
	put32(bth + 4, headers->dest_qp);
	bth[4] = headers->fecn << 7 | headers->becn << 6;
	put32(bth + 8, headers->psn);
	bth[8] = headers->ack_request << 7;
	for (u32 i = 0; opcode->headers > FW_BTH_SIZE && i < HWCNT_EXTENSIONS; i++)
		if (opcode->offsets[i])
			write_extension(headers, i, bth + opcode->offsets[i]);
	return opcode->headers;
}

u32 hwcnt_headers_read(struct hwcnt_headers *headers, const u8 *bth, u32 size)
{
	const struct hwcnt_bth_opcode *opcode;
	u8 number;

	if (size < FW_BTH_SIZE)
		return 0;
	number = bth[0];
	opcode = &hwcnt_opcodes[number];
	if (!opcode->headers || size < opcode->headers)
		return 0;
	*headers = (struct hwcnt_headers){
		.opcode = number,
		.solicited = bth[1] & 0x80,
		.migrated = bth[1] & 0x40,
		.pad_count = bth[1] >> 4 & 3,
		.version = bth[1] & 0xf,
		.pkey = fw_be16(bth + 2),
		.fecn = bth[4] & 0x80,
		.becn = bth[4] & 0x40,
		.dest_qp = fw_be32(bth + 4) & LOW_24,
		.ack_request = bth[8] & 0x80,
		.psn = fw_be32(bth + 8) & LOW_24,
	};
	for (u32 i = 0; opcode->headers > FW_BTH_SIZE && i < HWCNT_EXTENSIONS; i++)
		if (opcode->offsets[i])
			read_extension(headers, i, bth + opcode->offsets[i]);
	return opcode->headers;
}
