// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <sys/param.h>

#include "stall.h"

static void count_until(struct stall *stall, u64 time_ns)
{
	stall->ns[stall->cause] += elapsed(stall->counted_until_ns, time_ns);
	stall->counted_until_ns = MAX(stall->counted_until_ns, time_ns);
}

void stall_begin(struct stall *stall, enum rewind_cause cause, u64 first_sent_ns, u64 last_new_ns,
		 u64 time_ns)
{
	if (!stall->is_active) {
		stall->counted_until_ns = MAX(stall->counted_until_ns, first_sent_ns);
		if (cause == CAUSE_SEQ_NAK) {
			stall->undecided_ns = elapsed(stall->counted_until_ns, last_new_ns);
			stall->counted_until_ns += stall->undecided_ns;
		}
	}
	stall->is_active = true;
	stall->cause = cause;
	count_until(stall, time_ns);
}

void stall_decide(struct stall *stall, bool is_go_back_n)
{
	if (is_go_back_n)
		stall->ns[CAUSE_SEQ_NAK] += stall->undecided_ns;
	stall->undecided_ns = 0;
}

void stall_end(struct stall *stall, u64 time_ns)
{
	if (stall->is_active)
		count_until(stall, time_ns);
	stall->is_active = false;
}
