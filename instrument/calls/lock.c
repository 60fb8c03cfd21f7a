// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <linux/membarrier.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lock.h"

#define SPINS_BEFORE_YIELD 256
/* Long enough for every CPU's stores to be seen, if a sandbox has come to forbid membarrier(). */
#define DRAIN_US 10000

static bool has_membarrier;

/* Registering is quick while the process has one thread, and takes a grace period later on. */
void lock_prepare(void)
{
	has_membarrier = !syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0);
}

static void pause_briefly(unsigned int *spins)
{
	if (++*spins >= SPINS_BEFORE_YIELD)
		sched_yield();
}

static void end_bias(struct lock *lock)
{
	unsigned int spins = 0;
	int error = errno;

	lock->favoured = 0;
	if (syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0))
		usleep(DRAIN_US);
	while (lock->is_held_by_bias)
		pause_briefly(&spins);
	errno = error;
}

/* The thread to which it was biased may hold it still, after another has begun to end the bias. */
static bool is_holder(const struct lock *lock, uintptr_t thread)
{
	return lock->ticket_holder == thread || (lock->first == thread && lock->is_held_by_bias);
}

void lock_take_slowly(struct lock *lock)
{
	uintptr_t thread = this_thread();
	unsigned int ticket, spins = 0;

	if (is_holder(lock, thread)) {
		lock->nesting++;
		return;
	}
	ticket = lock->next_ticket++;
	while (lock->served != ticket)
		pause_briefly(&spins);

	if (!lock->first && has_membarrier) {
		lock->first = thread;
		lock->is_held_by_bias = true;
		lock->favoured = thread;
		lock->served = ticket + 1;
		return;
	}
	if (lock->favoured)
		end_bias(lock);
	atomic_store_explicit(&lock->ticket_holder, thread, memory_order_relaxed);
}
