/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* One frame on its way through the device. */
#ifndef FW_PASSAGE_H
#define FW_PASSAGE_H

#include "hwcnt_fw.h"
#include "util.h"

struct fw_group;

struct fw_passage {
	struct hwcnt_fw *fw;
	const struct hwcnt_frame *frame;
	const struct hwcnt_fw_queue *sender; /* of a frame that is looped back, or NULL */
	u64 probe; /* if not 0, nothing is counted or delivered, and only lacks_room is set */
	bool lacks_room;
	u32 lane;
	const struct fw_group *hashed; /* or NULL */
	u64 hash; /* of the key in that group */
	struct hwcnt_layout layout;
	union hwcnt_key key;
	struct hwcnt_roce_packet roce; /* if fw_is_roce() */
};

/* Returns @size bytes of a frame, in place or in @buffer, or NULL if they were not captured. */
static fw_inline const u8 *fw_frame_bytes(const struct hwcnt_frame *frame, u32 offset, u32 size,
					  u8 *buffer)
{
	u64 end = (u64)offset + size;

	if (fw_likely(end <= frame->linear))
		return frame->data + offset;
	return end <= frame->captured ? frame->read(frame, offset, size, buffer) : NULL;
}

#endif
