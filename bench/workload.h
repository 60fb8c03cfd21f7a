/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* UDP rules on prefixes and ports, and frames that each match one of them. */
#ifndef WORKLOAD_H
#define WORKLOAD_H

#include <stddef.h>
#include <stdint.h>

#define WORKLOAD_FRAME_SIZE 64

/* In host byte order. A source port of 0 matches any. */
struct tuple {
	uint32_t src_ip;
	uint32_t dst_ip;
	uint16_t src_port;
	uint16_t dst_port;
	uint8_t src_bits;
	uint8_t dst_bits;
};

/* The rules take the 4 or 64 masks in turn. No frame matches two of them. */
struct tuple workload_rule(uint32_t number, uint32_t masks);
/* @count frames, one after the other, spread over the rules in no order. */
uint8_t *workload_frames(size_t count, uint32_t rules, uint32_t masks);

static inline uint32_t prefix_mask(unsigned int bits)
{
	return (uint32_t)(~0ull << (32 - bits));
}

#endif
