// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>
#include <strings.h>

#include "common/array_size.h"
#include "roce_opcode.h"

/* RoCEv2's. InfiniBand's is 0x80. */
#define OPCODE_CNP 0x81

#define RANGE(first, last) ((2U << (last)) - (1U << (first)))

/* By the low five bits of the opcode. */
static const char *const operations[] = {
	[0x00] = "send_first",
	[0x01] = "send_middle",
	[0x02] = "send_last",
	[0x03] = "send_last_with_immediate",
	[0x04] = "send_only",
	[0x05] = "send_only_with_immediate",
	[0x06] = "rdma_write_first",
	[0x07] = "rdma_write_middle",
	[0x08] = "rdma_write_last",
	[0x09] = "rdma_write_last_with_immediate",
	[0x0a] = "rdma_write_only",
	[0x0b] = "rdma_write_only_with_immediate",
	[0x0c] = "rdma_read_request",
	[0x0d] = "rdma_read_response_first",
	[0x0e] = "rdma_read_response_middle",
	[0x0f] = "rdma_read_response_last",
	[0x10] = "rdma_read_response_only",
	[0x11] = "acknowledge",
	[0x12] = "atomic_acknowledge",
	[0x13] = "compare_swap",
	[0x14] = "fetch_add",
	[0x15] = "resync",
	[0x16] = "send_last_with_invalidate",
	[0x17] = "send_only_with_invalidate",
	[0x1c] = "flush",
	[0x1d] = "atomic_write",
};

static const struct transport {
	const char *prefix;
	uint8_t base;
	uint32_t operations; /* a bit for each that it has */
} transports[] = {
	{ "rc_", 0x00, RANGE(0x00, 0x14) | RANGE(0x16, 0x17) | RANGE(0x1c, 0x1d) },
	{ "uc_", 0x20, RANGE(0x00, 0x0b) },
	{ "rd_", 0x40, RANGE(0x00, 0x15) },
	{ "ud_", 0x60, RANGE(0x04, 0x05) },
	{ "xrc_", 0xa0, RANGE(0x00, 0x14) | RANGE(0x16, 0x17) },
};

/* What follows @prefix, or NULL if @text does not start with it. */
static const char *after(const char *text, const char *prefix)
{
	return strncasecmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

static bool names_operation(const char *name, const char *operation)
{
	const char *shorter = after(operation, "rdma_");

	return !strcasecmp(name, operation) || (shorter && !strcasecmp(name, shorter));
}

bool roce_opcode_find(const char *name, uint8_t *opcode)
{
	if (!strcasecmp(name, "cnp")) {
		*opcode = OPCODE_CNP;
		return true;
	}
	for (size_t i = 0; i < ARRAY_SIZE(transports); i++) {
		const char *rest = after(name, transports[i].prefix);

		for (size_t low = 0; rest && low < ARRAY_SIZE(operations); low++) {
			if (transports[i].operations >> low & 1 &&
			    names_operation(rest, operations[low])) {
				*opcode = transports[i].base | low;
				return true;
			}
		}
	}
	return false;
}
