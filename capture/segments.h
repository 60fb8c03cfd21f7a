/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef CAPTURE_SEGMENTS_H
#define CAPTURE_SEGMENTS_H

#include <linux/virtio_net.h>

#include "hwcnt_fw.h"

/* Of a packet that is made from a buffer: IP's limit, and room for the link's headers. */
#define SEGMENT_MAX_SIZE ((64 << 10) + 64)

/*
 * Hands @take each packet that @buffer is on the wire, after the offloads that @offloads asks for.
 * They are built in @room, of SEGMENT_MAX_SIZE. What cannot be built is counted, and not delivered.
 */
void segments_take(const struct hwcnt_frame *buffer, const struct virtio_net_hdr *offloads,
		   u8 *room, void (*take)(void *argument, struct hwcnt_frame *frame),
		   void *argument);

#endif
