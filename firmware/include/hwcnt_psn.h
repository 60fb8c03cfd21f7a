/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Packet sequence numbers, and what a responder makes of them. The port's counters and the analysis
 * of captures both count by this. It takes no lock.
 */
#ifndef HWCNT_PSN_H
#define HWCNT_PSN_H

#include "hwcnt_roce.h"

#define HWCNT_PSN_MASK 0xffffff
/*
 * Nothing on the wire says that a QP's number has been given to a new connection. A PSN further
 * than this from those in use is taken to mean so.
 */
#define HWCNT_PSN_WINDOW 32768
#define HWCNT_MIN_PATH_MTU 256
#define HWCNT_MAX_PATH_MTU 4096

static inline s32 hwcnt_psn_distance(u32 psn, u32 from)
{
	return (s32)((psn - from) << 8) >> 8;
}

/* A read takes a PSN for each packet of its response. A @path_mtu of 0 gives the fewest. */
static inline u32 hwcnt_read_psns(u32 length, u32 path_mtu)
{
	return length ? (length - 1) / (path_mtu ? path_mtu : HWCNT_MAX_PATH_MTU) + 1 : 1;
}

/* Whether one of the five path MTUs makes a read of @length take so many PSNs. */
bool hwcnt_read_can_take(u32 length, s64 psns);

/* What an observer knows of one QP's responder. It knows nothing when zeroed. */
struct hwcnt_responder {
	u32 expected_psn;
	u32 read_length; /* of the last request, if it was a read and the path MTU is unknown */
	u32 last_psns; /* that the last request took, since a read is asked for again from within */
	/* In a gap, the latest run of requests beyond it. */
	u32 run_start;
	u32 run_end;
	u16 path_mtu;
	bool follows_psn;
	bool in_gap;
};

enum hwcnt_sequence {
	HWCNT_SEQUENCE_PLAIN,
	HWCNT_SEQUENCE_GAP, /* a new one */
	HWCNT_SEQUENCE_DUPLICATE,
	HWCNT_SEQUENCE_RESTART, /* the request is of another connection */
	HWCNT_SEQUENCE_FALSE_GAP, /* the responder has had what only the observer missed */
};

enum hwcnt_sequence hwcnt_responder_take(struct hwcnt_responder *responder,
					 const struct hwcnt_roce_packet *request);
/*
 * A gap here is one that the observer could not see, since the responder refused or lost a request.
 */
enum hwcnt_sequence hwcnt_responder_answer(struct hwcnt_responder *responder,
					   const struct hwcnt_roce_packet *response);

#endif
