// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <sys/param.h>

#include "bytes.h"
#include "mpa.h"

#define MARKER_PERIOD 512
#define MARKER_SIZE 4
#define LENGTH_SIZE 2
#define CRC_SIZE 4
#define DDP_TAGGED 0x80
#define DDP_LAST 0x40
#define TAGGED_HEADER 14
#define UNTAGGED_HEADER 18
#define QUEUE_NUMBER 8 /* its offset in an untagged unit */
#define TERMINATE_QUEUE 2

static u64 with_markers(const struct mpa *mpa, u64 offset)
{
	return offset +
	       (mpa->has_markers ? MARKER_SIZE * (offset / (MARKER_PERIOD - MARKER_SIZE) + 1) : 0);
}

static u64 without_markers(const struct mpa *mpa, u64 offset)
{
	return offset - (mpa->has_markers ? MARKER_SIZE * (offset / MARKER_PERIOD) +
						    MIN(offset % MARKER_PERIOD, MARKER_SIZE) :
					    0);
}

/* Returns -1 unless the segment has it, and that far was captured. */
static int byte_at(const struct mpa *mpa, const struct segment *segment, u64 offset)
{
	u64 at = with_markers(mpa, offset) - segment->offset;

	return at < segment->captured ? segment->data[at] : -1;
}

static bool is_terminate(const struct mpa *mpa)
{
	return (mpa->header[3] & 0xf) == RDMAP_TERMINATE;
}

static bool is_for_terminate_queue(const struct mpa *mpa, const struct segment *segment)
{
	for (u32 i = 0; i < sizeof(u32); i++)
		if (byte_at(mpa, segment, mpa->unit + QUEUE_NUMBER + i) !=
		    (i == sizeof(u32) - 1 ? TERMINATE_QUEUE : 0))
			return false;
	return true;
}

static void read_reason(struct mpa *mpa, const struct segment *segment)
{
	while (mpa->reason_offset && mpa->reason_have < sizeof(mpa->reason)) {
		int byte = byte_at(mpa, segment, mpa->reason_offset + mpa->reason_have);

		if (byte < 0)
			return;
		mpa->reason[mpa->reason_have++] = byte;
	}
}

/* Both versions are at most 1, nothing reserved is set, and the opcode fits the buffer model. */
static bool is_unit(const struct mpa *mpa)
{
	const u8 *header = mpa->header;
	bool is_tagged = header[2] & DDP_TAGGED;
	u8 opcode = header[3] & 0xf;

	if (header[2] & 0x3e || header[3] & 0xb0 || opcode > RDMAP_ATOMIC_RESPONSE ||
	    (mpa->is_lost && !(header[2] & 1 && header[3] & 0x40)))
		return false;
	return is_tagged == (opcode == RDMAP_WRITE || opcode == RDMAP_READ_RESPONSE) &&
	       be16_at(header) >= (is_tagged ? TAGGED_HEADER : UNTAGGED_HEADER);
}

static void lose(struct mpa *mpa, struct iwarp_totals *totals)
{
	totals->breaks += !mpa->is_lost;
	mpa->is_lost = true;
}

void mpa_read(struct mpa *mpa, struct iwarp_totals *totals, const struct segment *segment)
{
	totals->ways[mpa->direction].bytes += segment->frame_bytes;
	read_reason(mpa, segment);
	/* The caller has counted this break, with the gap. */
	if (with_markers(mpa, mpa->unit + mpa->have) < segment->offset)
		mpa->is_lost = true;
	/* Senders try to start a segment with a unit. */
	if (mpa->is_lost) {
		mpa->unit = without_markers(mpa, segment->offset);
		mpa->have = 0;
		if (mpa->unit % 4)
			return;
	}
	for (;;) {
		u64 at = with_markers(mpa, mpa->unit + mpa->have) - segment->offset;

		if (at >= segment->length)
			return;
		if (at >= segment->captured)
			break;
		mpa->header[mpa->have++] = segment->data[at];
		if (mpa->have < sizeof(mpa->header))
			continue;
		if (!is_unit(mpa))
			break;
		/* After a break these bytes may be payload, which must not pass for a failure. */
		if (is_terminate(mpa) && mpa->is_lost && !is_for_terminate_queue(mpa, segment))
			break;
		if (is_terminate(mpa) && !mpa->reason_offset) {
			mpa->reason_offset = mpa->unit + LENGTH_SIZE + UNTAGGED_HEADER;
			read_reason(mpa, segment);
		}
		totals->ways[mpa->direction].units++;
		if (mpa->header[2] & DDP_LAST)
			totals->ways[mpa->direction].messages[mpa->header[3] & 0xf]++;
		mpa->unit += roundup(LENGTH_SIZE + be16_at(mpa->header), 4) + CRC_SIZE;
		mpa->have = 0;
		mpa->is_lost = false;
	}
	lose(mpa, totals);
}

bool mpa_has_terminated(const struct mpa *mpa, u64 offset)
{
	return mpa->reason_offset &&
	       with_markers(mpa, mpa->reason_offset + sizeof(mpa->reason) - 1) < offset;
}
