// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Reads the copies that the run's ports make of their packets. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <linux/futex.h>

#include "roce_observer.h"
#include "state.h"

/* An observer's number in the run. */
struct place {
	int file; /* that has its lock, until a mapping keeps that open instead */
	int error; /* why there is no place */
	u32 number;
	u32 state; /* what it has made that number's state, or 0 while it is not active */
};

struct roce_observer {
	struct run *run;
	struct place place;
	struct place child; /* during a fork */
	bool drops;
	u64 positions[RUN_SLOTS];
	struct copy_ring *rings[RUN_SLOTS];
	u8 frame[RING_MAX_FRAME];
};

static u32 count_slots(const struct run *run)
{
	u32 used = __atomic_load_n(&run->slots_used, __ATOMIC_SEQ_CST);

	return MIN(used, RUN_SLOTS);
}

static u64 tail_of(const struct run *run, u32 slot)
{
	return __atomic_load_n(&run->slots[slot].copied_bytes, __ATOMIC_SEQ_CST);
}

static struct place take_place(struct run *run)
{
	struct flock byte = { .l_type = F_WRLCK, .l_start = observer_byte(0), .l_len = 1 };
	struct place place = { .file = run_file_open(HWCNT_ENV_RUN) };
	u32 used = hwcnt_load(&run->observers.used), state;

	if (place.file < 0)
		return (struct place){ .error = EIO };
	while (fcntl(place.file, F_OFD_SETLK, &byte)) {
		int error = errno == EAGAIN ? EUSERS : errno;

		byte.l_start = observer_byte(++place.number);
		if (error != EUSERS || place.number == RUN_OBSERVERS) {
			close(place.file);
			return (struct place){ .error = error };
		}
	}
	while (used <= place.number &&
	       !__atomic_compare_exchange_n(&run->observers.used, &used, place.number + 1, false,
					    __ATOMIC_SEQ_CST, __ATOMIC_RELAXED))
		continue;
	/* The process that had the number may have died while it was active. */
	state = hwcnt_load(&run->observers.states[place.number]);
	if (state & 1)
		observer_deactivate(run, place.number, state);
	return place;
}

/* The lock then ends with the process's memory, whatever files it closes or children it has. */
static int keep_place(struct place *place)
{
	void *anchor;

	if (place->error)
		return place->error;
	anchor = mmap(NULL, 1, PROT_NONE, MAP_SHARED, place->file, 0);
	if (anchor == MAP_FAILED)
		place->error = errno;
	else
		madvise(anchor, 1, MADV_DONTFORK);
	close(place->file);
	return place->error;
}

int roce_observer_create(struct run *run, struct roce_observer **created)
{
	struct roce_observer *observer = calloc(1, sizeof(*observer));
	int error;

	if (!observer)
		return ENOMEM;
	observer->run = run;
	observer->place = take_place(run);
	error = keep_place(&observer->place);
	if (error)
		free(observer);
	else
		*created = observer;
	return error;
}

static void activate(struct run *run, struct place *place)
{
	__atomic_add_fetch(&run->observers.active, 1, __ATOMIC_SEQ_CST);
	place->state =
		__atomic_or_fetch(&run->observers.states[place->number], 1, __ATOMIC_SEQ_CST);
}

static void move_to(struct roce_observer *observer, u32 slot, u64 position)
{
	observer->positions[slot] = position;
	__atomic_store_n(&observer->run->observed_bytes[observer->place.number][slot], position,
			 __ATOMIC_SEQ_CST);
}

void roce_observer_set(struct roce_observer *observer, bool is_active, bool drops)
{
	struct place *place = &observer->place;
	struct run *run = observer->run;

	if (place->error)
		return;
	observer->drops = drops;
	__atomic_store_n(&run->observers.drops[place->number], drops, __ATOMIC_SEQ_CST);
	if (is_active && !place->state) {
		/* First, so that the ring of a slot that is taken meanwhile is kept from 0 on. */
		activate(run, place);
		for (u32 slot = 0; slot < count_slots(run); slot++)
			move_to(observer, slot, tail_of(run, slot));
	} else if (!is_active && place->state) {
		observer_deactivate(run, place->number, place->state);
		place->state = 0;
	}
}

static bool is_still_active(const struct roce_observer *observer)
{
	const struct place *place = &observer->place;

	return __atomic_load_n(&observer->run->observers.states[place->number], __ATOMIC_SEQ_CST) ==
	       place->state;
}

/* Packets between processes have 0 for an ICRC, and only a QP that receives one could tell. */
static const struct hwcnt_frame *add_icrc(const struct hwcnt_frame *frame, u32 index)
{
	struct hwcnt_packet_layout layout;
	struct hwcnt_headers headers;
	struct hwcnt_route route;

	if (hwcnt_packet_read(frame, &route, &headers, &layout) && layout.end <= frame->length)
		hwcnt_packet_put_icrc((u8 *)frame->data, &layout);
	return frame;
}

/* One call of roce_observer_read(). */
struct reading {
	struct roce_observer *observer;
	bool (*steer)(void *argument, const struct hwcnt_frame *frame);
	void *argument;
	u32 count;
	u16 slots[RUN_SLOTS]; /* that may have more to read */
};

static bool read_record(const struct reading *reading, u32 slot)
{
	struct roce_observer *observer = reading->observer;
	struct copy_record *record =
		copy_record_at(observer->rings[slot], observer->positions[slot]);
	u32 length = hwcnt_load(&record->length);
	struct hwcnt_frame frame = hwcnt_whole_frame(
		observer->frame, length, hwcnt_load(&record->direction) ? HWCNT_TX : HWCNT_RX);

	if (length > RING_MAX_FRAME)
		return false;
	memcpy(observer->frame, record->frame, length);
	if (!hwcnt_load(&record->has_icrc))
		frame.as_on_wire = add_icrc;
	/* As with a seqlock: a port overwrites the record only after it has given up on us. */
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	if (!is_still_active(observer))
		return false;
	if (reading->steer(reading->argument, &frame))
		hwcnt_store(&record->is_dropped, true);
	move_to(observer, slot, observer->positions[slot] + COPY_RECORD_SIZE(length));
	return true;
}

static void wake_port(const struct roce_observer *observer, u32 slot)
{
	if (__atomic_load_n(&observer->rings[slot]->is_waiting, __ATOMIC_SEQ_CST))
		syscall(SYS_futex, &observer->run->observed_bytes[observer->place.number][slot],
			FUTEX_WAKE, 1);
}

/* Returns the slot whose next record is the earliest, or -1 if none has one before @end. */
static int find_earliest(struct reading *reading, u64 end)
{
	const struct roce_observer *observer = reading->observer;
	u64 least = end;
	int earliest = -1;

	for (u32 i = 0; i < reading->count;) {
		u32 slot = reading->slots[i];
		u64 position = observer->positions[slot], number = end;

		if (position != tail_of(observer->run, slot))
			number = hwcnt_load(
				&copy_record_at(observer->rings[slot], position)->number);
		if (number >= end) {
			wake_port(observer, slot);
			reading->slots[i] = reading->slots[--reading->count];
			continue;
		}
		if (number < least) {
			least = number;
			earliest = (int)slot;
		}
		i++;
	}
	return earliest;
}

static bool read_all(struct reading *reading)
{
	struct roce_observer *observer = reading->observer;
	/* What led to a packet with a lower number was in its ring before this is read. */
	u64 end = __atomic_load_n(&observer->run->observers.copies, __ATOMIC_SEQ_CST);
	int earliest;

	for (u32 slot = 0; slot < count_slots(observer->run); slot++) {
		u64 unread = tail_of(observer->run, slot) - observer->positions[slot];

		if (!unread)
			continue;
		if (!observer->rings[slot])
			observer->rings[slot] = shared_map_copies(slot);
		if (!observer->rings[slot] || unread > COPY_RING_SIZE)
			return false;
		reading->slots[reading->count++] = slot;
	}
	while ((earliest = find_earliest(reading, end)) >= 0)
		if (!read_record(reading, earliest))
			return false;
	return is_still_active(observer);
}

bool roce_observer_read(struct roce_observer *observer,
			bool (*steer)(void *argument, const struct hwcnt_frame *frame),
			void *argument)
{
	struct reading reading;

	/* An initializer would also clear the list, at every read of a counter. */
	reading.observer = observer;
	reading.steer = steer;
	reading.argument = argument;
	reading.count = 0;
	if (!observer->place.state || read_all(&reading))
		return true;
	roce_observer_set(observer, false, false);
	return false;
}

/* The parent takes the child's place, since it may end before the child has run at all. */
void roce_observer_prepare_fork(struct roce_observer *observer)
{
	struct place *child = &observer->child;
	struct run *run = observer->run;

	*child = take_place(run);
	if (child->error || !observer->place.state)
		return;
	for (u32 slot = 0; slot < count_slots(run); slot++)
		hwcnt_store(&run->observed_bytes[child->number][slot], observer->positions[slot]);
	hwcnt_store(&run->observers.drops[child->number], observer->drops);
	activate(run, child);
	/* What the parent has missed, the child has too. */
	if (!is_still_active(observer))
		observer_deactivate(run, child->number, child->state);
}

void roce_observer_resume_in_parent(struct roce_observer *observer)
{
	if (!observer->child.error)
		close(observer->child.file);
}

int roce_observer_resume_in_child(struct roce_observer *observer)
{
	observer->place = observer->child;
	if (keep_place(&observer->place))
		observer->place.state = 0;
	return observer->place.error;
}

void roce_observer_forget(struct roce_observer *observer)
{
	for (u32 slot = 0; observer && slot < RUN_SLOTS; slot++)
		if (observer->rings[slot])
			munmap(observer->rings[slot], sizeof(struct copy_ring));
	free(observer);
}
