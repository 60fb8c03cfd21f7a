// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Who reads the rings and runs the timers. A program that spins on a CQ does so itself, and then
 * senders spare the port's thread its wakeups. Otherwise the thread does.
 */
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <linux/futex.h>

#include "state.h"

/* The longest that a frame waits after the program has stopped polling without a word. */
#define NAP_NS 1000000
/* A program that sleeps on a channel also polls in vain, but not so often in a row. */
#define POLLS_OF_A_SPINNER 8
#define POLLS_BETWEEN_TIMERS 256

static u32 count_pending_words(const struct roce_port *port)
{
	u32 slots = hwcnt_load(&port->run->slots_used);

	return howmany(MIN(slots, RUN_SLOTS), 64);
}

static bool has_pending(const struct roce_port *port)
{
	for (u32 word = 0; word < count_pending_words(port); word++)
		if (__atomic_load_n(&port->shared->pending[word], __ATOMIC_SEQ_CST))
			return true;
	return false;
}

static void progress_once(struct roce_port *port)
{
	for (u32 word = 0; word < count_pending_words(port); word++) {
		u64 bits = __atomic_exchange_n(&port->shared->pending[word], 0, __ATOMIC_SEQ_CST);

		for (; bits; bits &= bits - 1) {
			struct roce_peer *peer = peer_get(port, 64 * word + __builtin_ctzll(bits));

			if (!peer)
				continue;
			receive_from(peer);
			peer_resume(peer);
		}
	}
	timers_run(port);
}

static void sleep_until(struct roce_port *port, enum thread_state state, u64 due_ns)
{
	const struct timespec due = { due_ns / NS_PER_SECOND, due_ns % NS_PER_SECOND };

	if (state == THREAD_NAPPING || !has_pending(port))
		syscall(SYS_futex, &port->shared->thread_state, FUTEX_WAIT_BITSET, state,
			due_ns == UINT64_MAX ? NULL : &due, NULL, FUTEX_BITSET_MATCH_ANY);
}

static void *serve(void *argument)
{
	struct roce_port *port = argument;

	for (;;) {
		enum thread_state state = THREAD_ASLEEP;
		u64 due_ns;

		roce_port_lock(port);
		hwcnt_store(&port->shared->thread_state, THREAD_AWAKE);
		progress_once(port);
		due_ns = port->timers ? port->timers->due_ns : UINT64_MAX;
		if (atomic_exchange(&port->is_polled, false)) {
			state = THREAD_NAPPING;
			due_ns = MIN(due_ns, port->now_ns + NAP_NS);
		}
		port->thread_due_ns = due_ns;
		__atomic_store_n(&port->shared->thread_state, state, __ATOMIC_SEQ_CST);
		roce_port_unlock(port);
		sleep_until(port, state, due_ns);
	}
	return NULL;
}

int roce_port_get(struct roce_port **port)
{
	return port_get(port, serve);
}

/* The peer's program has stopped polling, as one does that spins on its memory, or has no CPU. */
static void hurry_last_peer(struct roce_port *port)
{
	const struct roce_peer *peer = port->last_peer;

	if (peer && hwcnt_load(&peer->out->head) < hwcnt_load(&peer->out->tail))
		shared_wake(&port->run->slots[peer->slot], THREAD_NAPPING);
}

static bool try_progress(struct roce_port *port)
{
	if (!port_try_lock(port))
		return false;
	progress_once(port);
	roce_port_unlock(port);
	return true;
}

bool roce_poll(bool is_armed)
{
	struct roce_port *port = port_of_process();
	u32 polls;

	if (!port)
		return false;
	/* Threads may lose each other's counts, which only delays what follows from them. */
	polls = atomic_load_explicit(&port->idle_polls, memory_order_relaxed) + 1;
	if (!is_armed && polls >= POLLS_OF_A_SPINNER && !port->is_polled)
		port->is_polled = true;
	if (has_pending(port) && try_progress(port)) {
		atomic_store_explicit(&port->idle_polls, MIN(polls, POLLS_OF_A_SPINNER),
				      memory_order_relaxed);
		return true;
	}
	atomic_store_explicit(&port->idle_polls, polls, memory_order_relaxed);
	if (polls % POLLS_BETWEEN_TIMERS)
		return false;
	hurry_last_peer(port);
	/* What the program waits for may need this very CPU. */
	sched_yield();
	return try_progress(port);
}

void roce_note_sleeper(void)
{
	struct roce_port *port = port_of_process();
	u32 state = THREAD_NAPPING;

	if (!port)
		return;
	atomic_store_explicit(&port->idle_polls, 0, memory_order_relaxed);
	if (!port->is_polled && hwcnt_load(&port->shared->thread_state) == THREAD_ASLEEP)
		return;
	/* The thread decides on a nap under the lock. */
	roce_port_lock(port);
	port->is_polled = false;
	__atomic_compare_exchange_n(&port->shared->thread_state, &state, THREAD_ASLEEP, false,
				    __ATOMIC_SEQ_CST, __ATOMIC_RELAXED);
	if (has_pending(port))
		progress_once(port);
	roce_port_unlock(port);
}

/* The second round takes what this process has sent in the first. */
void roce_port_drain(struct roce_port *port)
{
	for (int round = 0; round < 2; round++) {
		roce_port_lock(port);
		progress_once(port);
		roce_port_unlock(port);
	}
}
