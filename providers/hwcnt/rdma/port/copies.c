// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Gives the observers a copy of a packet. One that is dead, or keeps the port waiting for a second,
 * is made inactive, and so learns that it has missed packets.
 */
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include <linux/futex.h>

#include "state.h"

#define LOOK_NS (NS_PER_SECOND / 100)
/* In looks and not by the clock, since this process may have been stopped as well. */
#define MOST_LOOKS 100

static u32 count_observers(const struct run *run)
{
	u32 used = __atomic_load_n(&run->observers.used, __ATOMIC_SEQ_CST);

	return MIN(used, RUN_OBSERVERS);
}

static u32 state_of(const struct run *run, u32 number)
{
	return __atomic_load_n(&run->observers.states[number], __ATOMIC_SEQ_CST);
}

static void give_up_on(struct run *run, u32 number, u32 state)
{
	if (state & 1 && observer_deactivate(run, number, state))
		run_announce_activity(run);
}

/* Waits until an observer has at most @most_unread bytes left to read, or is no longer active. */
static void await_observer(struct roce_port *port, u32 number, u32 most_unread)
{
	u32 *position = &port->run->observed_bytes[number][port->slot];
	const struct timespec look = { .tv_nsec = LOOK_NS };
	u32 state = state_of(port->run, number), looks = 0;

	if (!(state & 1) || (u32)port->copied_bytes - hwcnt_load_acquire(position) <= most_unread)
		return;
	__atomic_store_n(&port->copies->is_waiting, true, __ATOMIC_SEQ_CST);
	run_announce_activity(port->run);
	while (state_of(port->run, number) == state) {
		u32 known = __atomic_load_n(position, __ATOMIC_SEQ_CST);

		if ((u32)port->copied_bytes - known <= most_unread)
			break;
		if (!syscall(SYS_futex, position, FUTEX_WAIT, known, &look) || errno == EAGAIN)
			continue;
		if (++looks == MOST_LOOKS || !run_byte_is_locked(observer_byte(number)))
			give_up_on(port->run, number, state);
	}
	hwcnt_store(&port->copies->is_waiting, false);
	port->now_ns = run_clock_ns();
}

static bool map_ring(struct roce_port *port)
{
	port->copies = shared_map_copies(port->slot);
	/* The slot's earlier processes have used the ring. */
	port->copied_bytes = hwcnt_load(&port->shared->copied_bytes);
	for (u32 number = 0; !port->copies && number < count_observers(port->run); number++)
		give_up_on(port->run, number, state_of(port->run, number));
	return port->copies;
}

bool copies_offer(struct roce_port *port, const struct hwcnt_frame *frame, bool has_icrc)
{
	struct run_observers *observers = &port->run->observers;
	struct copy_record *record;

	if (!port->copies && !map_ring(port))
		return true;
	for (u32 number = 0; number < count_observers(port->run); number++)
		await_observer(port, number, COPY_RING_SIZE - COPY_MAX_RECORD);

	record = copy_record_at(port->copies, port->copied_bytes);
	record->number = __atomic_fetch_add(&observers->copies, 1, __ATOMIC_SEQ_CST);
	record->length = frame->length;
	record->direction = frame->direction;
	record->has_icrc = has_icrc;
	record->is_dropped = false;
	memcpy(record->frame, frame->data, frame->length);
	port->copied_bytes += COPY_RECORD_SIZE(frame->length);
	__atomic_store_n(&port->shared->copied_bytes, port->copied_bytes, __ATOMIC_SEQ_CST);

	/*
	 * An observer sets its flag, reads what there is, and only then makes its DROP rule. So no
	 * packet that has gone on from here can meet that rule.
	 */
	for (u32 number = 0; number < count_observers(port->run); number++)
		if (__atomic_load_n(&observers->drops[number], __ATOMIC_SEQ_CST))
			await_observer(port, number, 0);
	return !hwcnt_load(&record->is_dropped);
}
