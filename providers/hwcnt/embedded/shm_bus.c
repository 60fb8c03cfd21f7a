// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Reader slot N is held by an OFD write lock on byte N of the file, so the kernel frees it however
 * its process ends. Forked children that may take it over hold a read lock on CHILDREN_BYTE(N).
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

#include "hwcnt_run_file.h"
#include "shm_bus.h"

#define RING_SIZE (16u << 20)
#define ROOM_POLL_US 100
#define SETUP_BYTE BUS_READER_SLOTS
#define CHILDREN_BYTE(slot) (SETUP_BYTE + 1 + (slot))

struct header {
	u32 length;
	u32 sender;
};

/* Positions count bytes, and never wrap. A new file is all zeros. */
struct shm_bus {
	pthread_mutex_t sending;
	atomic_uint endpoints;
	atomic_uint generation;
	u64 reserved; /* the ring is being written up to here */
	u64 produced;

	/* Under the lock for sending. */
	u64 limit; /* there is room up to here */
	bool is_taken[BUS_READER_SLOTS]; /* never cleared; the lock shows if it is still held */

	u64 positions[BUS_READER_SLOTS];
	u8 ring[RING_SIZE];
};

static int lock_byte(const struct bus_endpoint *endpoint, int command, short type, u32 byte)
{
	struct flock range = { .l_type = type, .l_start = byte, .l_len = 1 };

	return fcntl(own_fd(&endpoint->file), command, &range) ? errno : 0;
}

static bool is_locked_by_another(const struct bus_endpoint *endpoint, u32 byte)
{
	struct flock range = { .l_type = F_WRLCK, .l_start = byte, .l_len = 1 };

	return fcntl(own_fd(&endpoint->file), F_OFD_GETLK, &range) || range.l_type != F_UNLCK;
}

static bool is_slot_held(const struct bus_endpoint *endpoint, u32 slot)
{
	return (endpoint->has_slot && slot == endpoint->slot) ||
	       is_locked_by_another(endpoint, slot);
}

/*
 * An unlocked slot is not free while a forked child of its last holder lives: that child, such as a
 * daemon, takes the slot over only when it next reads.
 */
static bool take_free_slot(const struct bus_endpoint *endpoint)
{
	if (lock_byte(endpoint, F_OFD_SETLK, F_WRLCK, endpoint->slot))
		return false;
	if (!is_locked_by_another(endpoint, CHILDREN_BYTE(endpoint->slot)))
		return true;
	lock_byte(endpoint, F_OFD_SETLK, F_UNLCK, endpoint->slot);
	return false;
}

static void lock_bus(struct shm_bus *bus)
{
	/* A frame that a dead sender left half written was never published. */
	if (pthread_mutex_lock(&bus->sending) == EOWNERDEAD)
		pthread_mutex_consistent(&bus->sending);
}

static struct own_file reopen(int file)
{
	char path[OWN_DESCRIPTOR_SIZE];

	snprintf(path, sizeof(path), OWN_DESCRIPTORS "%d", file);
	return own_file_adopt(open(path, O_RDWR | O_CLOEXEC));
}

static int join(struct bus_endpoint *endpoint)
{
	struct shm_bus *bus = endpoint->bus;
	int error = lock_byte(endpoint, F_OFD_SETLKW, F_WRLCK, SETUP_BYTE);
	pthread_mutexattr_t attributes;

	if (error)
		return error;
	if (!bus->endpoints) {
		pthread_mutexattr_init(&attributes);
		pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
		pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
		pthread_mutex_init(&bus->sending, &attributes);
	}
	endpoint->id = ++bus->endpoints;
	lock_byte(endpoint, F_OFD_SETLK, F_UNLCK, SETUP_BYTE);

	while (endpoint->slot < BUS_READER_SLOTS && !take_free_slot(endpoint))
		endpoint->slot++;
	if (endpoint->slot == BUS_READER_SLOTS)
		return EUSERS;
	lock_bus(bus);
	endpoint->position = bus->positions[endpoint->slot] = bus->produced;
	bus->is_taken[endpoint->slot] = true;
	endpoint->has_slot = true;
	pthread_mutex_unlock(&bus->sending);
	return 0;
}

int bus_attach(struct bus_endpoint *endpoint, int file)
{
	int error;

	if (ftruncate(file, sizeof(*endpoint->bus)))
		return errno;
	*endpoint = (struct bus_endpoint){
		/*
		 * Map @file, not endpoint->file: a mapping keeps its file open, so a forked child
		 * would keep its parent's slot locked.
		 */
		.bus = mmap(NULL, sizeof(*endpoint->bus), PROT_READ | PROT_WRITE, MAP_SHARED, file,
			    0),
	};
	if (endpoint->bus == MAP_FAILED)
		return errno;
	endpoint->file = reopen(file);
	error = endpoint->file.number < 0 ? errno : join(endpoint);
	if (error)
		bus_detach(endpoint);
	return error;
}

void bus_detach(struct bus_endpoint *endpoint)
{
	munmap(endpoint->bus, sizeof(*endpoint->bus));
	own_file_close(&endpoint->file);
}

/* If the file cannot be opened again, the endpoint never gets a slot. */
void bus_inherit_endpoint(struct bus_endpoint *endpoint)
{
	struct own_file parents = endpoint->file;

	endpoint->file = reopen(own_fd(&parents));
	/* Lock before closing the inherited file, so that no new process can take the slot. */
	lock_byte(endpoint, F_OFD_SETLK, F_RDLCK, CHILDREN_BYTE(endpoint->slot));
	own_file_close(&parents);
	endpoint->has_slot = false;
	endpoint->id = ++endpoint->bus->endpoints;
}

/* Without the lock for sending, which a sender may hold while it waits for this very slot. */
void bus_try_slot(struct bus_endpoint *endpoint)
{
	if (endpoint->has_slot || lock_byte(endpoint, F_OFD_SETLK, F_WRLCK, endpoint->slot))
		return;
	hwcnt_store(&endpoint->bus->positions[endpoint->slot], endpoint->position);
	hwcnt_store(&endpoint->bus->limit, 0);
	endpoint->has_slot = true;
}

static void copy_out(const struct shm_bus *bus, u64 position, void *to, u32 size)
{
	u32 offset = position % RING_SIZE, first = MIN(size, RING_SIZE - offset);

	memcpy(to, bus->ring + offset, first);
	memcpy((u8 *)to + first, bus->ring, size - first);
}

static void copy_in(struct shm_bus *bus, u64 position, const void *from, u32 size)
{
	u32 offset = position % RING_SIZE, first = MIN(size, RING_SIZE - offset);

	memcpy(bus->ring + offset, from, first);
	memcpy(bus->ring, (const u8 *)from + first, size - first);
}

void bus_skip(struct bus_endpoint *endpoint, u32 length)
{
	endpoint->position += sizeof(struct header) + length;
	if (endpoint->has_slot)
		hwcnt_store_release(&endpoint->bus->positions[endpoint->slot], endpoint->position);
}

int bus_peek(struct bus_endpoint *endpoint, u8 frame[BUS_MAX_FRAME])
{
	const struct shm_bus *bus = endpoint->bus;
	struct header header;

	while (endpoint->position != hwcnt_load_acquire(&bus->produced)) {
		copy_out(bus, endpoint->position, &header, sizeof(header));
		if (header.length <= BUS_MAX_FRAME && header.sender != endpoint->id)
			copy_out(bus, endpoint->position + sizeof(header), frame, header.length);
		/* As with a seqlock: check afterwards that no sender overwrote the copied bytes. */
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
		if (hwcnt_load(&bus->reserved) - endpoint->position > RING_SIZE ||
		    header.length > BUS_MAX_FRAME) {
			endpoint->position = hwcnt_load_acquire(&bus->produced);
			return -1;
		}
		if (header.sender != endpoint->id)
			return (int)header.length;
		bus_skip(endpoint, header.length);
	}
	return 0;
}

u32 bus_generation(const struct bus_endpoint *endpoint)
{
	return endpoint->bus->generation;
}

void bus_await_change(const struct bus_endpoint *endpoint, u32 known)
{
	syscall(SYS_futex, &endpoint->bus->generation, FUTEX_WAIT, known, NULL);
}

static void wake_readers(struct shm_bus *bus)
{
	bus->generation++;
	syscall(SYS_futex, &bus->generation, FUTEX_WAKE, INT_MAX);
}

void bus_begin_sending(struct bus_endpoint *endpoint)
{
	lock_bus(endpoint->bus);
}

void bus_end_sending(struct bus_endpoint *endpoint)
{
	pthread_mutex_unlock(&endpoint->bus->sending);
	wake_readers(endpoint->bus);
}

/*
 * Returns how far senders may write. Checking that a reader lives takes a system call, so that is
 * done only for one that would block a write up to @wanted.
 */
static u64 find_limit(const struct bus_endpoint *endpoint, u64 wanted)
{
	struct shm_bus *bus = endpoint->bus;
	u64 limit = bus->produced + RING_SIZE;

	for (u32 slot = 0; slot < BUS_READER_SLOTS; slot++) {
		u64 own;

		if (!hwcnt_load_acquire(&bus->is_taken[slot]))
			continue;
		own = hwcnt_load_acquire(&bus->positions[slot]) + RING_SIZE;
		if (own >= wanted || is_slot_held(endpoint, slot))
			limit = MIN(limit, own);
	}
	return limit;
}

bool bus_await_room(struct bus_endpoint *endpoint, u32 length)
{
	struct shm_bus *bus = endpoint->bus;
	u64 wanted = bus->produced + sizeof(struct header) + length, deadline = 0;

	while (wanted > hwcnt_load(&bus->limit)) {
		if (deadline) {
			if (run_clock_ns() > deadline)
				return false;
			wake_readers(bus);
			usleep(ROOM_POLL_US);
		} else {
			deadline = run_clock_ns() + NS_PER_SECOND;
		}
		hwcnt_store(&bus->limit, find_limit(endpoint, wanted));
	}
	return true;
}

void bus_put(struct bus_endpoint *endpoint, const struct iovec *frame)
{
	const struct header header = { .length = frame->iov_len, .sender = endpoint->id };
	struct shm_bus *bus = endpoint->bus;
	u64 end = bus->produced + sizeof(header) + header.length;

	hwcnt_store(&bus->reserved, MAX(end, bus->reserved));
	__atomic_thread_fence(__ATOMIC_RELEASE);
	copy_in(bus, bus->produced, &header, sizeof(header));
	copy_in(bus, bus->produced + sizeof(header), frame->iov_base, header.length);
	hwcnt_store_release(&bus->produced, end);
}
