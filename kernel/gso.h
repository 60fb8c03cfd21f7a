/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef HWCNT_GSO_H
#define HWCNT_GSO_H

#include <linux/skbuff.h>

/* The frames that a GSO or GRO buffer stands for. */
struct hwcnt_segments {
	u32 count;
	u32 payload; /* the bytes at the end of the buffer that the segments share out */
	int header_growth; /* what a segment's headers have on the wire, beyond the buffer's */
};

/* Returns false if @skb is to be taken as one frame. */
bool hwcnt_find_segments(const struct sk_buff *skb, struct hwcnt_segments *segments);

#endif
