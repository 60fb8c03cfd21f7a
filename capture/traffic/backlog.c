// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "backlog.h"

#define BLOCKS 4
#define BLOCK_SIZE (256 << 10)
/* A longer frame costs more to copy than to count. */
#define LONGEST_FRAME 512
/* So few are not worth a thread. */
#define FIRST_FRAMES 4096

struct entry {
	struct hwcnt_frame frame;
	struct arrival arrival;
	u8 source_mac[8];
	u8 data[];
};

struct block {
	size_t size;
	u8 bytes[BLOCK_SIZE];
};

struct backlog {
	size_t filled; /* of the block after the last that was handed over */
	u32 streak; /* the frames in a row that could have been handed over */
	bool may_have_work;
	bool has_thread;
	bool is_alone;
	u8 distance[CACHE_DISTANCE];

	backlog_taker *take;
	void *argument;
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	u64 handed, taken; /* blocks */
	bool is_ending;
	struct block blocks[BLOCKS];
};

static size_t entry_size(const struct hwcnt_frame *frame)
{
	return roundup(sizeof(struct entry) + frame->captured, _Alignof(struct entry));
}

static void take_block(const struct backlog *backlog, const struct block *block, size_t size)
{
	for (size_t at = 0; at < size;) {
		const struct entry *entry = (const void *)(block->bytes + at);

		at += entry_size(&entry->frame);
		backlog->take(backlog->argument, &entry->frame, &entry->arrival);
	}
}

static void *run(void *argument)
{
	struct backlog *backlog = argument;

	pthread_mutex_lock(&backlog->lock);
	while (!backlog->is_ending) {
		const struct block *block = &backlog->blocks[backlog->taken % BLOCKS];

		if (backlog->taken == backlog->handed) {
			pthread_cond_wait(&backlog->changed, &backlog->lock);
			continue;
		}
		pthread_mutex_unlock(&backlog->lock);
		take_block(backlog, block, block->size);
		pthread_mutex_lock(&backlog->lock);
		backlog->taken++;
		pthread_cond_signal(&backlog->changed);
	}
	pthread_mutex_unlock(&backlog->lock);
	return NULL;
}

struct backlog *backlog_new(backlog_taker *take, void *argument)
{
	struct backlog *backlog = malloc(sizeof(*backlog));

	if (!backlog)
		return NULL;
	memset(backlog, 0, offsetof(struct backlog, blocks));
	backlog->take = take;
	backlog->argument = argument;
	pthread_mutex_init(&backlog->lock, NULL);
	pthread_cond_init(&backlog->changed, NULL);
	return backlog;
}

void backlog_free(struct backlog *backlog)
{
	if (backlog && backlog->has_thread) {
		pthread_mutex_lock(&backlog->lock);
		backlog->is_ending = true;
		pthread_cond_signal(&backlog->changed);
		pthread_mutex_unlock(&backlog->lock);
		pthread_join(backlog->thread, NULL);
	}
	free(backlog);
}

/* Signals are for the caller, who may be waiting for them. */
static void start_thread(struct backlog *backlog)
{
	sigset_t all, before;
	cpu_set_t cpus;

	if (sched_getaffinity(0, sizeof(cpus), &cpus) || CPU_COUNT(&cpus) > 1) {
		sigfillset(&all);
		pthread_sigmask(SIG_SETMASK, &all, &before);
		backlog->has_thread = !pthread_create(&backlog->thread, NULL, run, backlog);
		pthread_sigmask(SIG_SETMASK, &before, NULL);
	}
	backlog->is_alone = !backlog->has_thread;
}

static void hand_over(struct backlog *backlog)
{
	backlog->blocks[backlog->handed % BLOCKS].size = backlog->filled;
	backlog->filled = 0;
	backlog->may_have_work = true;
	pthread_mutex_lock(&backlog->lock);
	backlog->handed++;
	pthread_cond_signal(&backlog->changed);
	while (backlog->handed - backlog->taken == BLOCKS)
		pthread_cond_wait(&backlog->changed, &backlog->lock);
	pthread_mutex_unlock(&backlog->lock);
}

void backlog_finish(struct backlog *backlog)
{
	if (backlog->may_have_work) {
		pthread_mutex_lock(&backlog->lock);
		while (backlog->taken != backlog->handed)
			pthread_cond_wait(&backlog->changed, &backlog->lock);
		pthread_mutex_unlock(&backlog->lock);
		backlog->may_have_work = false;
	}
	take_block(backlog, &backlog->blocks[backlog->handed % BLOCKS], backlog->filled);
	backlog->filled = 0;
	backlog->streak = 0;
}

static void keep(struct backlog *backlog, const struct hwcnt_frame *frame,
		 const struct arrival *arrival)
{
	struct entry *entry;

	if (backlog->filled + entry_size(frame) > BLOCK_SIZE)
		hand_over(backlog);
	entry = (void *)(backlog->blocks[backlog->handed % BLOCKS].bytes + backlog->filled);
	backlog->filled += entry_size(frame);
	entry->frame = *frame;
	entry->arrival = *arrival;
	entry->frame.data = memcpy(entry->data, frame->data, frame->captured);
	if (frame->src_mac)
		entry->frame.src_mac = memcpy(entry->source_mac, frame->src_mac, 6);
	if (arrival->final_destination)
		entry->arrival.final_destination =
			entry->data + (arrival->final_destination - frame->data);
}

void backlog_add(struct backlog *backlog, const struct hwcnt_frame *frame,
		 const struct arrival *arrival)
{
	if (frame->captured > LONGEST_FRAME || !arrival->can_be_copied)
		backlog_finish(backlog);
	if (backlog->streak < FIRST_FRAMES || backlog->is_alone) {
		backlog->take(backlog->argument, frame, arrival);
		if (++backlog->streak == FIRST_FRAMES && !backlog->has_thread && !backlog->is_alone)
			start_thread(backlog);
		return;
	}
	keep(backlog, frame, arrival);
}
