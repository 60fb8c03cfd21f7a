// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The vendors' codes. A code is known only together with the status that it comes with. */
#include <infiniband/verbs.h>
#include <stddef.h>
#include <string.h>

#include "statuses.h"

struct code {
	uint32_t code;
	uint32_t status;
	const char *meaning; /* NULL ends a list */
};

#define REPEATS "the usual code with this status, to which it adds nothing"

/*
 * NVIDIA publishes no list. These are from mlx5dv.h and UCX's source, from what the maintainers of
 * NCCL and UCX have said, and from pairs that recur in public logs.
 */
static const struct code mellanox[] = {
	{ 0x51, IBV_WC_LOC_PROT_ERR,
	  "with GPU memory, usually PCIe ACS keeps the card from reaching the GPU" },
	{ 0x81, IBV_WC_RETRY_EXC_ERR, "the retries ended in a timeout" },
	{ 0x88, IBV_WC_REM_ACCESS_ERR, REPEATS },
	{ 0x93, IBV_WC_REM_ABORT_ERR, "a page fault of on-demand paging" },
	{ 0x99, IBV_WC_REM_ABORT_ERR, "a PSN error" },
	{ 0xd6, IBV_WC_LOC_QP_OP_ERR, "a malformed WQE" },
	{ 0xf9, IBV_WC_WR_FLUSH_ERR, REPEATS },
	{},
};

/* From efa_io_defs.h. */
static const struct code amazon[] = {
	{ 1, IBV_WC_WR_FLUSH_ERR, "the QP was being destroyed" },
	{ 2, IBV_WC_LOC_QP_OP_ERR, "an error inside the QP" },
	{ 3, IBV_WC_LOC_QP_OP_ERR, "the device does not support the operation" },
	{ 4, IBV_WC_LOC_QP_OP_ERR, "the address handle is invalid" },
	{ 5, IBV_WC_LOC_PROT_ERR, "the lkey is unknown, or is not for that address" },
	{ 6, IBV_WC_LOC_LEN_ERR, "the message is too long" },
	{ 7, IBV_WC_REM_ACCESS_ERR, "the rkey is unknown, or is not for that address" },
	{ 8, IBV_WC_REM_ABORT_ERR, "the peer reset the connection" },
	{ 9, IBV_WC_REM_INV_RD_REQ_ERR, "the peer has no such QP, or that QP has failed" },
	{ 10, IBV_WC_RNR_RETRY_EXC_ERR, "the peer had no receive posted" },
	{ 11, IBV_WC_REM_INV_REQ_ERR, "the peer's receive is too short" },
	{ 12, IBV_WC_BAD_RESP_ERR, "the peer answered with an unexpected status" },
	{ 13, IBV_WC_RESP_TIMEOUT_ERR, "the peer had answered before, and has stopped" },
	{ 14, IBV_WC_REM_OP_ERR, "the peer has no address handle for this end, which RDMA needs" },
	{ 15, IBV_WC_RESP_TIMEOUT_ERR, "the peer has never answered" },
	{ 18, IBV_WC_REM_INV_REQ_ERR, "the features of the two ends differ" },
	{},
};

/* bnxt_re gives the card's own status, which has one numbering for each queue. */
static const struct code broadcom[] = {
	{ 1, IBV_WC_BAD_RESP_ERR, REPEATS },
	{ 1, IBV_WC_LOC_ACCESS_ERR, REPEATS },
	{ 2, IBV_WC_LOC_LEN_ERR, REPEATS },
	{ 3, IBV_WC_LOC_QP_OP_ERR, "it was in the send queue" },
	{ 3, IBV_WC_LOC_PROT_ERR, "it was in the receive queue" },
	{ 4, IBV_WC_LOC_PROT_ERR, "it was in the send queue" },
	{ 4, IBV_WC_LOC_QP_OP_ERR, "it was in the receive queue" },
	{ 5, IBV_WC_MW_BIND_ERR, REPEATS },
	{ 6, IBV_WC_REM_INV_REQ_ERR, REPEATS },
	{ 7, IBV_WC_REM_ACCESS_ERR, REPEATS },
	{ 8, IBV_WC_REM_OP_ERR, REPEATS },
	{ 9, IBV_WC_RNR_RETRY_EXC_ERR, REPEATS },
	{ 10, IBV_WC_RETRY_EXC_ERR, REPEATS },
	{},
};

/* irdma gives a major and a minor code. Major 1 is a flush, and the status is made of the minor. */
static const struct code intel[] = {
	{ 0x10001, IBV_WC_WR_FLUSH_ERR, REPEATS },
	{},
};

static const struct code none[] = { {} };

static const struct {
	uint32_t id; /* Mellanox gives its OUI, and the others their PCI ID */
	const char *prefix; /* of the names that the kernel gives. udev may change them */
	const char *drivers;
	const struct code *codes;
} vendors[VENDORS] = {
	[VENDOR_UNKNOWN] = { .codes = none },
	[VENDOR_MELLANOX] = { 0x02c9, "mlx", "mlx4 and mlx5", mellanox },
	[VENDOR_AMAZON] = { 0x1d0f, "efa_", "efa", amazon },
	[VENDOR_BROADCOM] = { 0x14e4, "bnxt_re", "bnxt_re", broadcom },
	[VENDOR_INTEL] = { 0x8086, "irdma", "irdma", intel },
};

enum vendor vendor_identify(uint32_t id, const char *device)
{
	for (enum vendor i = VENDOR_UNKNOWN + 1; i < VENDORS; i++)
		if (id == vendors[i].id)
			return i;
	/* A card that a server's maker sells may have that maker's ID. */
	for (enum vendor i = VENDOR_UNKNOWN + 1; i < VENDORS; i++)
		if (!strncmp(device, vendors[i].prefix, strlen(vendors[i].prefix)))
			return i;
	return VENDOR_UNKNOWN;
}

const char *vendor_drivers(enum vendor vendor)
{
	return vendors[vendor].drivers;
}

const char *vendor_code_meaning(enum vendor vendor, uint32_t status, uint32_t code)
{
	for (const struct code *known = vendors[vendor].codes; known->meaning; known++)
		if (known->code == code && known->status == status)
			return known->meaning;
	return NULL;
}

uint32_t mlx5_status_of(uint32_t syndrome)
{
	static const uint8_t statuses[] = {
		[0x01] = IBV_WC_LOC_LEN_ERR,	[0x02] = IBV_WC_LOC_QP_OP_ERR,
		[0x04] = IBV_WC_LOC_PROT_ERR,	[0x05] = IBV_WC_WR_FLUSH_ERR,
		[0x06] = IBV_WC_MW_BIND_ERR,	[0x10] = IBV_WC_BAD_RESP_ERR,
		[0x11] = IBV_WC_LOC_ACCESS_ERR, [0x12] = IBV_WC_REM_INV_REQ_ERR,
		[0x13] = IBV_WC_REM_ACCESS_ERR, [0x14] = IBV_WC_REM_OP_ERR,
		[0x15] = IBV_WC_RETRY_EXC_ERR,	[0x16] = IBV_WC_RNR_RETRY_EXC_ERR,
		[0x22] = IBV_WC_REM_ABORT_ERR,
	};

	if (syndrome < sizeof(statuses) && statuses[syndrome])
		return statuses[syndrome];
	return IBV_WC_GENERAL_ERR;
}
