/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A recursive lock that is biased to the first thread that takes it. Verbs let any thread use a
 * queue, but nearly always one does, and a locked instruction would cost as much as the counting.
 *
 * That thread only sets a flag. The first other thread ends the bias with membarrier(), and it is a
 * ticket lock from then on. Any thread may release it. Zeros are a free lock.
 */
#ifndef HWCNT_CALLS_LOCK_H
#define HWCNT_CALLS_LOCK_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct lock {
	_Atomic uintptr_t first; /* the thread that it was biased to */
	_Atomic uintptr_t favoured; /* the same, until the bias ends */
	_Atomic uintptr_t ticket_holder;
	atomic_bool is_held_by_bias;
	unsigned int nesting;
	atomic_uint next_ticket;
	atomic_uint served;
};

static inline uintptr_t this_thread(void)
{
#ifdef __x86_64__
	uintptr_t thread;

	__asm__("mov %%fs:0, %0" : "=r"(thread));
	return thread;
#else
	return (uintptr_t)pthread_self();
#endif
}

/* Comes before any lock is used. */
void lock_prepare(void);
void lock_take_slowly(struct lock *lock);

static inline void lock_take(struct lock *lock)
{
	uintptr_t thread = this_thread();

	if (atomic_load_explicit(&lock->favoured, memory_order_relaxed) == thread &&
	    !atomic_load_explicit(&lock->is_held_by_bias, memory_order_relaxed)) {
		atomic_store_explicit(&lock->is_held_by_bias, true, memory_order_relaxed);
		/* The other thread's membarrier() makes a full barrier of this. */
		atomic_signal_fence(memory_order_seq_cst);
		if (atomic_load_explicit(&lock->favoured, memory_order_relaxed) == thread)
			return;
		atomic_store_explicit(&lock->is_held_by_bias, false, memory_order_release);
	}
	lock_take_slowly(lock);
}

static inline void lock_release(struct lock *lock)
{
	if (lock->nesting) {
		lock->nesting--;
	} else if (atomic_load_explicit(&lock->ticket_holder, memory_order_relaxed)) {
		unsigned int served = atomic_load_explicit(&lock->served, memory_order_relaxed);

		atomic_store_explicit(&lock->ticket_holder, 0, memory_order_relaxed);
		atomic_store_explicit(&lock->served, served + 1, memory_order_release);
	} else {
		atomic_store_explicit(&lock->is_held_by_bias, false, memory_order_release);
	}
}

#endif
