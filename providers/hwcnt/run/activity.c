// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Lets threads of any process sleep until the port counts, at no cost while none does. */
#include <limits.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <linux/futex.h>

#include "hwcnt_run.h"

void run_change_and_wake(u32 *futex, int operation, u32 operand)
{
	syscall(SYS_futex, futex, FUTEX_WAKE_OP, INT_MAX, 0L, futex,
		FUTEX_OP(operation, operand, FUTEX_OP_CMP_EQ, 0));
}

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
	/* If two processes both add, the word is odd again, which costs only one more call. */
	if (__atomic_load_n(&run->observers.activity, __ATOMIC_SEQ_CST) & 1)
		run_change_and_wake(&run->observers.activity, FUTEX_OP_ADD, 1);
}
