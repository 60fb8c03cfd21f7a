// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The parts of the run's file that only RoCE needs: the directory, and then a ring for each pair of
 * slots. The file is sparse, so only what is used takes memory.
 *
 * The file is opened anew for each use, since a program may close any descriptor.
 */
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <linux/futex.h>

#include "state.h"

#define LARGEST_PAGE ((off_t)64 << 10)
#define IN_PAGES(size) roundup((off_t)(size), LARGEST_PAGE)
#define DIRECTORY_OFFSET IN_PAGES(sizeof(struct run))
#define RINGS_OFFSET (DIRECTORY_OFFSET + IN_PAGES(sizeof(struct qp_directory)))
#define RING_OFFSET(index) (RINGS_OFFSET + (index)*IN_PAGES(sizeof(struct ring)))
#define COPIES_OFFSET(slot) \
	(RING_OFFSET((off_t)RUN_SLOTS * RUN_SLOTS) + (slot)*IN_PAGES(sizeof(struct copy_ring)))
#define FILE_SIZE COPIES_OFFSET(RUN_SLOTS)

/* Only once, since a peer asks again for as long as its ring is not read. */
static void complain(const char *failure)
{
	static atomic_flag has_complained = ATOMIC_FLAG_INIT;

	if (!atomic_flag_test_and_set(&has_complained))
		run_complain("%s: %m", failure);
}

static int open_file(void)
{
	int file = run_file_open(HWCNT_ENV_RUN);

	if (file < 0)
		complain("cannot open the run's memory again");
	return file;
}

static void *map(off_t offset, size_t size)
{
	int file = open_file();
	void *memory;

	if (file < 0)
		return NULL;
	memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, offset);
	if (memory == MAP_FAILED)
		complain("cannot map the run's memory");
	close(file);
	if (memory == MAP_FAILED)
		return NULL;
	/* A core dump would fill in all the holes. */
	madvise(memory, size, MADV_DONTDUMP);
	return memory;
}

static int extend(int file)
{
	struct rlimit limit;

	if (lseek(file, 0, SEEK_END) >= FILE_SIZE)
		return 0;
	/* Beyond the limit, ftruncate() would end the program with a signal. */
	if (!getrlimit(RLIMIT_FSIZE, &limit) && limit.rlim_cur < (rlim_t)FILE_SIZE) {
		run_complain("RC, UC and UD need a large sparse file; use 'ulimit -f unlimited'");
		return EFBIG;
	}
	return ftruncate(file, FILE_SIZE) ? errno : 0;
}

/*
 * The lock lasts as long as the open file description, which a mapping keeps open. So it ends with
 * the process's memory, and neither a close() nor a forked child changes that.
 */
static int take_slot(struct roce_port *port, int file)
{
	struct flock byte = { .l_type = F_WRLCK, .l_len = 1 };
	void *anchor;

	while (fcntl(file, F_OFD_SETLK, &byte)) {
		if (errno != EAGAIN)
			return errno;
		if (++byte.l_start < RUN_SLOTS)
			continue;
		run_complain("at most %d processes of a run can have RC, UC or UD QPs", RUN_SLOTS);
		return EUSERS;
	}
	anchor = mmap(NULL, 1, PROT_NONE, MAP_SHARED, file, 0);
	if (anchor == MAP_FAILED)
		return errno;
	madvise(anchor, 1, MADV_DONTFORK);
	port->slot = byte.l_start;
	return 0;
}

/* The QPs of the slot's earlier processes would seem to live, and to owe responses for ever. */
static void clear_directory(const struct roce_port *port)
{
	u64 numbered = hwcnt_load(&port->run->qps_numbered);
	u32 end = MIN(RUN_FIRST_QP + numbered, RUN_QP_NUMBERS);

	for (u32 number = 0; number < end; number++) {
		u16 *entry = &port->directory->owners[number], own = port->slot + 1;

		if (hwcnt_load(entry) != own)
			continue;
		hwcnt_store(&port->directory->owes_responses[number], false);
		__atomic_compare_exchange_n(entry, &own, 0, false, __ATOMIC_SEQ_CST,
					    __ATOMIC_RELAXED);
	}
}

static void announce_slot(struct roce_port *port)
{
	u32 used = hwcnt_load(&port->run->slots_used);

	port->shared = &port->run->slots[port->slot];
	if (__atomic_fetch_add(&port->shared->generation, 1, __ATOMIC_SEQ_CST))
		clear_directory(port);
	while (used <= port->slot &&
	       !__atomic_compare_exchange_n(&port->run->slots_used, &used, port->slot + 1, false,
					    __ATOMIC_SEQ_CST, __ATOMIC_RELAXED))
		continue;
}

int shared_attach(struct roce_port *port)
{
	int file = open_file(), error;

	if (file < 0)
		return EIO;
	error = extend(file);
	if (!error) {
		port->directory = map(DIRECTORY_OFFSET, sizeof(*port->directory));
		error = port->directory ? take_slot(port, file) : ENOMEM;
	}
	close(file);
	if (!error)
		announce_slot(port);
	else if (port->directory)
		munmap(port->directory, sizeof(*port->directory));
	return error;
}

struct ring *shared_map_ring(u32 from, u32 to)
{
	return map(RING_OFFSET((off_t)from * RUN_SLOTS + to), sizeof(struct ring));
}

struct copy_ring *shared_map_copies(u32 slot)
{
	return map(COPIES_OFFSET(slot), sizeof(struct copy_ring));
}

void shared_unmap_ring(struct ring *ring)
{
	munmap(ring, sizeof(*ring));
}

/* If that cannot be told, the process is taken to live, and so loses no frame. */
bool shared_slot_is_held(const struct roce_port *port, u32 slot)
{
	return slot == port->slot || run_byte_is_locked(slot);
}

void shared_wake(struct run_slot *slot, enum thread_state least)
{
	if (__atomic_load_n(&slot->thread_state, __ATOMIC_SEQ_CST) >= least)
		run_change_and_wake(&slot->thread_state, FUTEX_OP_SET, THREAD_AWAKE);
}

/* A thread states that it sleeps, and then looks at the bits. So one of the two sees the other. */
void shared_ring_doorbell(struct run_slot *slot, u32 other)
{
	__atomic_fetch_or(&slot->pending[other / 64], 1ull << other % 64, __ATOMIC_SEQ_CST);
	shared_wake(slot, THREAD_ASLEEP);
}
