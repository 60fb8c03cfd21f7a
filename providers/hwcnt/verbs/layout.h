/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Where a frame's outer IP header and its TCP or UDP are. */
#ifndef HWCNT_LAYOUT_H
#define HWCNT_LAYOUT_H

#include <hwcnt/types.h>

/* Offsets are from the start of the frame. A size is 0 if the frame has no such part. */
struct layout {
	u32 network;
	u32 ipv4_size;
	u32 addresses;
	u32 addresses_size;
	u32 transport;
	u32 transport_size;
	u32 transport_checksum; /* 0 without a header of TCP or UDP */
	u8 protocol;
};

static inline u16 read_be16(const u8 *bytes)
{
	return bytes[0] << 8 | bytes[1];
}

struct layout hwcnt_find_layout(const u8 *frame, u32 length);

#endif
