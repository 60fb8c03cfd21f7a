/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Finds the packets of a connection that were damaged before the capture point. A wrong ICRC alone
 * does not show that: a sender's card may fill it in later, and a mirror may rewrite frames.
 */
#ifndef CONNECTIONS_ICRCS_H
#define CONNECTIONS_ICRCS_H

#include <sys/param.h>

#include "event.h"

struct icrc_tally {
	u64 packets;
	u32 largest_payload;
};

/* Empty when zeroed. Each kind of packet may have passed another place. */
struct icrcs {
	struct icrc_tally right[2][2], wrong[2][2]; /* by is_response and is_copy */
};

/* @frame holds a whole RoCE packet. */
enum icrc icrc_check(const struct hwcnt_frame *frame);
u64 icrcs_count_damaged(const struct icrcs *icrcs, u64 resent_packets);

static inline void icrcs_note(struct icrcs *icrcs, const struct event *event)
{
	struct icrc_tally *tally;

	if (event->icrc == ICRC_UNCHECKED)
		return;
	if (event->icrc == ICRC_RIGHT)
		tally = &icrcs->right[event->is_response][event->is_copy];
	else
		tally = &icrcs->wrong[event->is_response][event->is_copy];
	tally->packets++;
	tally->largest_payload = MAX(tally->largest_payload, event->payload);
}

#endif
