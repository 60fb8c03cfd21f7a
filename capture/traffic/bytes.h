/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Fields at any alignment, and a hash of them. */
#ifndef TRAFFIC_BYTES_H
#define TRAFFIC_BYTES_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

#include <hwcnt/types.h>

static inline u16 be16_at(const u8 *bytes)
{
	return bytes[0] << 8 | bytes[1];
}

static inline u32 be32_at(const u8 *bytes)
{
	u32 value;

	memcpy(&value, bytes, sizeof(value));
	return be32toh(value);
}

static inline u64 be64_at(const u8 *bytes)
{
	u64 value;

	memcpy(&value, bytes, sizeof(value));
	return be64toh(value);
}

static inline u64 mix(u64 hash, u64 word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15ull;
	return hash ^ hash >> 32;
}

static inline u64 distance(u64 a, u64 b)
{
	return a > b ? a - b : b - a;
}

#endif
