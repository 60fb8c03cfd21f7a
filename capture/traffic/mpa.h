/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Finds the units (FPDUs) in the bytes of one way of an iWARP connection. */
#ifndef TRAFFIC_MPA_H
#define TRAFFIC_MPA_H

#include "hwcnt_traffic.h"

/* Offsets count from the end of the handshake. */
struct segment {
	u64 offset;
	u32 length;
	u32 captured;
	const u8 *data;
	u32 frame_bytes;
};

struct mpa {
	u64 unit; /* the offset of the next, as if there were no markers */
	u8 header[4];
	u8 have; /* of its header */
	u8 direction;
	bool has_markers;
	bool is_lost;
	u64 reason_offset; /* in the first Terminate message, or 0 before it */
	u8 reason[2];
	u8 reason_have;
};

/* Takes the segments in their order. Bytes may be missing between them. */
void mpa_read(struct mpa *mpa, struct iwarp_totals *totals, const struct segment *segment);
/* Whether a Terminate message came, and its reason, captured or not, is before @offset. */
bool mpa_has_terminated(const struct mpa *mpa, u64 offset);

#endif
