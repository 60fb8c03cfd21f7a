// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A seat is a lock on one byte of the file, so the kernel frees it however its process ends. The
 * forked children that are heirs to the seat share a lock on another byte.
 */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <linux/futex.h>

#include "cable.h"

#define RING_SIZE (16u << 20)
#define ROOM_POLL_US 100
#define SETUP_BYTE CABLE_SEATS
#define HEIRS_BYTE(seat) (SETUP_BYTE + 1 + (seat))

struct header {
	u32 length;
	u32 sender;
};

/* Positions count bytes, and never wrap. A new file is all zeros. */
struct cable {
	pthread_mutex_t sending;
	atomic_uint plugs;
	atomic_uint news;
	u64 reserved; /* the ring is being written up to here */
	u64 produced;

	/* Under the lock for sending. */
	u64 limit; /* there is room up to here */
	bool is_taken[CABLE_SEATS]; /* or was, until its process ended */

	u64 positions[CABLE_SEATS];
	u8 ring[RING_SIZE];
};

static int lock_byte(const struct cable_plug *plug, int command, short type, u32 byte)
{
	struct flock range = { .l_type = type, .l_start = byte, .l_len = 1 };

	return fcntl(own_fd(&plug->file), command, &range) ? errno : 0;
}

static bool is_locked_by_another(const struct cable_plug *plug, u32 byte)
{
	struct flock range = { .l_type = F_WRLCK, .l_start = byte, .l_len = 1 };

	return fcntl(own_fd(&plug->file), F_OFD_GETLK, &range) || range.l_type != F_UNLCK;
}

static bool is_seat_held(const struct cable_plug *plug, u32 seat)
{
	return (plug->has_seat && seat == plug->seat) || is_locked_by_another(plug, seat);
}

/* A daemon learns that its parent has ended only at the next frame, and needs the seat then. */
static bool take_free_seat(const struct cable_plug *plug)
{
	if (lock_byte(plug, F_OFD_SETLK, F_WRLCK, plug->seat))
		return false;
	if (!is_locked_by_another(plug, HEIRS_BYTE(plug->seat)))
		return true;
	lock_byte(plug, F_OFD_SETLK, F_UNLCK, plug->seat);
	return false;
}

static void lock_cable(struct cable *cable)
{
	/* A frame that a dead sender left half written was never published. */
	if (pthread_mutex_lock(&cable->sending) == EOWNERDEAD)
		pthread_mutex_consistent(&cable->sending);
}

static struct own_file reopen(int file)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", file);
	return own_file_adopt(open(path, O_RDWR | O_CLOEXEC));
}

static int join(struct cable_plug *plug)
{
	struct cable *cable = plug->cable;
	int error = lock_byte(plug, F_OFD_SETLKW, F_WRLCK, SETUP_BYTE);
	pthread_mutexattr_t attributes;

	if (error)
		return error;
	if (!cable->plugs) {
		pthread_mutexattr_init(&attributes);
		pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
		pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
		pthread_mutex_init(&cable->sending, &attributes);
	}
	plug->id = ++cable->plugs;
	lock_byte(plug, F_OFD_SETLK, F_UNLCK, SETUP_BYTE);

	while (plug->seat < CABLE_SEATS && !take_free_seat(plug))
		plug->seat++;
	if (plug->seat == CABLE_SEATS)
		return EUSERS;
	lock_cable(cable);
	plug->position = cable->positions[plug->seat] = cable->produced;
	cable->is_taken[plug->seat] = true;
	plug->has_seat = true;
	pthread_mutex_unlock(&cable->sending);
	return 0;
}

int cable_plug_in(struct cable_plug *plug, int file)
{
	int error;

	if (ftruncate(file, sizeof(*plug->cable)))
		return errno;
	*plug = (struct cable_plug){
		/* Not from the plug's own file, which a child's copy of this would keep open. */
		.cable = mmap(NULL, sizeof(*plug->cable), PROT_READ | PROT_WRITE, MAP_SHARED, file,
			      0),
	};
	if (plug->cable == MAP_FAILED)
		return errno;
	plug->file = reopen(file);
	error = plug->file.number < 0 ? errno : join(plug);
	if (error)
		cable_unplug(plug);
	return error;
}

void cable_unplug(struct cable_plug *plug)
{
	munmap(plug->cable, sizeof(*plug->cable));
	own_file_close(&plug->file);
}

/* If the file cannot be opened again, the plug never gets a seat. */
void cable_inherit_plug(struct cable_plug *plug)
{
	struct own_file parents = plug->file;

	plug->file = reopen(own_fd(&parents));
	/* The parent's file keeps the seat locked until then, even if the parent has ended. */
	lock_byte(plug, F_OFD_SETLK, F_RDLCK, HEIRS_BYTE(plug->seat));
	own_file_close(&parents);
	plug->has_seat = false;
	plug->id = ++plug->cable->plugs;
}

/* Without the lock for sending, which a sender may hold while it waits for this very seat. */
void cable_try_seat(struct cable_plug *plug)
{
	if (plug->has_seat || lock_byte(plug, F_OFD_SETLK, F_WRLCK, plug->seat))
		return;
	hwcnt_store(&plug->cable->positions[plug->seat], plug->position);
	hwcnt_store(&plug->cable->limit, 0);
	plug->has_seat = true;
}

static void copy_out(const struct cable *cable, u64 position, void *to, u32 size)
{
	u32 offset = position % RING_SIZE, first = MIN(size, RING_SIZE - offset);

	memcpy(to, cable->ring + offset, first);
	memcpy((u8 *)to + first, cable->ring, size - first);
}

static void copy_in(struct cable *cable, u64 position, const void *from, u32 size)
{
	u32 offset = position % RING_SIZE, first = MIN(size, RING_SIZE - offset);

	memcpy(cable->ring + offset, from, first);
	memcpy(cable->ring, (const u8 *)from + first, size - first);
}

void cable_skip(struct cable_plug *plug, u32 length)
{
	plug->position += sizeof(struct header) + length;
	if (plug->has_seat)
		hwcnt_store_release(&plug->cable->positions[plug->seat], plug->position);
}

int cable_peek(struct cable_plug *plug, u8 frame[CABLE_MAX_FRAME])
{
	const struct cable *cable = plug->cable;
	struct header header;

	while (plug->position != hwcnt_load_acquire(&cable->produced)) {
		copy_out(cable, plug->position, &header, sizeof(header));
		if (header.length <= CABLE_MAX_FRAME && header.sender != plug->id)
			copy_out(cable, plug->position + sizeof(header), frame, header.length);
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
		if (hwcnt_load(&cable->reserved) - plug->position > RING_SIZE ||
		    header.length > CABLE_MAX_FRAME) {
			plug->position = hwcnt_load_acquire(&cable->produced);
			return -1;
		}
		if (header.sender != plug->id)
			return (int)header.length;
		cable_skip(plug, header.length);
	}
	return 0;
}

u32 cable_news(const struct cable_plug *plug)
{
	return plug->cable->news;
}

void cable_await_news(const struct cable_plug *plug, u32 known)
{
	syscall(SYS_futex, &plug->cable->news, FUTEX_WAIT, known, NULL);
}

static void announce(struct cable *cable)
{
	cable->news++;
	syscall(SYS_futex, &cable->news, FUTEX_WAKE, INT_MAX);
}

void cable_begin_sending(struct cable_plug *plug)
{
	lock_cable(plug->cable);
}

void cable_end_sending(struct cable_plug *plug)
{
	pthread_mutex_unlock(&plug->cable->sending);
	announce(plug->cable);
}

static u64 find_limit(const struct cable_plug *plug, u64 wanted)
{
	struct cable *cable = plug->cable;
	u64 limit = cable->produced + RING_SIZE;

	for (u32 seat = 0; seat < CABLE_SEATS; seat++) {
		u64 own;

		if (!hwcnt_load_acquire(&cable->is_taken[seat]))
			continue;
		own = hwcnt_load_acquire(&cable->positions[seat]) + RING_SIZE;
		if (own >= wanted || is_seat_held(plug, seat))
			limit = MIN(limit, own);
	}
	return limit;
}

bool cable_await_room(struct cable_plug *plug, u32 length)
{
	struct cable *cable = plug->cable;
	u64 wanted = cable->produced + sizeof(struct header) + length, deadline = 0;

	while (wanted > hwcnt_load(&cable->limit)) {
		if (deadline) {
			if (embedded_clock_ns() > deadline)
				return false;
			announce(cable);
			usleep(ROOM_POLL_US);
		} else {
			deadline = embedded_clock_ns() + NS_PER_SECOND;
		}
		hwcnt_store(&cable->limit, find_limit(plug, wanted));
	}
	return true;
}

void cable_put(struct cable_plug *plug, const struct iovec *frame)
{
	const struct header header = { .length = frame->iov_len, .sender = plug->id };
	struct cable *cable = plug->cable;
	u64 end = cable->produced + sizeof(header) + header.length;

	hwcnt_store(&cable->reserved, MAX(end, cable->reserved));
	__atomic_thread_fence(__ATOMIC_RELEASE);
	copy_in(cable, cable->produced, &header, sizeof(header));
	copy_in(cable, cable->produced + sizeof(header), frame->iov_base, header.length);
	hwcnt_store_release(&cable->produced, end);
}
