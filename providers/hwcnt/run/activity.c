// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Lets threads of any process sleep until the port counts, at no cost while none does. */
#include <limits.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <linux/futex.h>

#include "hwcnt_run.h"

u32 run_expect_activity(struct run *run)
{
	return __atomic_or_fetch(&run->observers.activity, 1, __ATOMIC_SEQ_CST);
}

void run_await_activity(struct run *run, u32 ticket)
{
	syscall(SYS_futex, &run->observers.activity, FUTEX_WAIT, ticket, NULL);
}

void run_announce_activity(struct run *run)
{
	u32 *activity = &run->observers.activity;
	u32 ticket = __atomic_load_n(activity, __ATOMIC_SEQ_CST);

	if (ticket & 1 && __atomic_compare_exchange_n(activity, &ticket, ticket + 1, false,
						      __ATOMIC_SEQ_CST, __ATOMIC_RELAXED))
		syscall(SYS_futex, activity, FUTEX_WAKE, INT_MAX);
}
