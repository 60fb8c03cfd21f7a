/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The time that retransmissions cost. A stall lasts from the first copy of the request that is sent
 * again until a new PSN is sent or all is acknowledged. Empty when zeroed.
 */
#ifndef CONNECTIONS_STALL_H
#define CONNECTIONS_STALL_H

#include "context.h"

struct stall {
	u64 ns[CAUSES];
	u64 counted_until_ns;
	/* Spent on later requests. That is lost under go-back-N, and not under selective repeat. */
	u64 undecided_ns;
	u8 cause;
	bool is_active;
};

/* At a retransmission's start. The time since the one before is put down to this one's cause. */
void stall_begin(struct stall *stall, enum rewind_cause cause, u64 first_sent_ns, u64 last_new_ns,
		 u64 time_ns);
/* Once it is known whether the retransmission has gone over the later requests too. */
void stall_decide(struct stall *stall, bool is_go_back_n);
void stall_end(struct stall *stall, u64 time_ns);

#endif
