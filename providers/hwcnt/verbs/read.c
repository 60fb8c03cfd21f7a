// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Reading counters. Values come from a snapshot, which an exact read first has refreshed. Only sets
 * that are read together get theirs in a reply.
 */
#include <sched.h>
#include <stdlib.h>
#include <sys/param.h>

#include "device_sets.h"
#include "provider.h"

#define CACHED IBV_READ_COUNTERS_ATTR_PREFER_CACHED

/* A writer that takes longer than this many tries has probably lost its CPU. */
#define CACHED_TRIES 1000

_Static_assert(HWCNTDV_MAX_READ_TOGETHER == HWCNT_MAX_READ_TOGETHER, "the limit is the device's");

enum copy_result {
	COPIED,
	TORN,
	DEAD,
};

static inline enum copy_result copy_snapshot(const struct hwcnt_fw_snapshot *snapshot,
					     uint64_t *values, uint32_t nvalues)
{
	u32 seq = hwcnt_load_acquire(&snapshot->seq);
	u32 count = hwcnt_load(&snapshot->count);

	for (u32 i = 0; i < nvalues; i++)
		values[i] = i < count ? hwcnt_load(&snapshot->values[i]) : 0;
	__atomic_thread_fence(__ATOMIC_ACQUIRE);

	/* Last, because a removed device's pages can turn to zeros in the middle of a copy. */
	if (!hwcnt_load(&snapshot->live))
		return DEAD;
	return seq & 1 || hwcnt_load(&snapshot->seq) != seq ? TORN : COPIED;
}

static inline bool copy_cached(struct hwcnt_counters *set, uint64_t *values, uint32_t nvalues)
{
	return !atomic_load_explicit(&set->starts_traffic, memory_order_acquire) &&
	       copy_snapshot(atomic_load_explicit(&set->snapshot, memory_order_acquire), values,
			     nvalues) == COPIED;
}

/* Either another thread's attach has moved the set away from @dead, or the device is gone. */
static int follow_move(struct hwcnt_counters *set, const struct hwcnt_fw_snapshot *dead)
{
	struct hwcnt_context *context = to_context(set->ibv.context);
	int error;

	pthread_mutex_lock(&context->lock);
	error = hwcnt_locate_snapshot(context, set);
	pthread_mutex_unlock(&context->lock);
	return !error && set->snapshot == dead ? EIO : error;
}

static int copy_patiently(const struct hwcntdv_counters_read *read)
{
	struct hwcnt_counters *set = to_set(read->counters);
	int error = 0;

	while (!error) {
		const struct hwcnt_fw_snapshot *snapshot = set->snapshot;
		enum copy_result result = copy_snapshot(snapshot, read->values, read->ncounters);

		if (result == COPIED)
			break;
		if (result == DEAD)
			error = follow_move(set, snapshot);
		else
			sched_yield();
	}
	return error;
}

int hwcnt_start_traffic(struct ibv_context *ibv)
{
	struct hwcnt_context *context = to_context(ibv);

	if (!hwcntdv_is_supported(ibv->device) || !context->transport->start_traffic)
		return 0;
	return context->transport->start_traffic(context->session);
}

static int start_traffic(struct hwcnt_context *context, const struct hwcntdv_counters_read *reads,
			 size_t nreads)
{
	for (size_t i = 0; i < nreads; i++) {
		struct hwcnt_counters *set = to_set(reads[i].counters);

		if (set->starts_traffic && (set->references > 1 || set->has_port_points))
			return context->transport->start_traffic(context->session);
	}
	return 0;
}

/* @cmd has room for @nreads sets. */
static int read_exactly(struct hwcnt_context *context, const struct hwcntdv_counters_read *reads,
			size_t nreads, struct hwcnt_cmd_read_sets *cmd)
{
	int error;

	cmd->count = nreads;
	for (size_t i = 0; i < nreads; i++)
		cmd->sets[i] = to_set(reads[i].counters)->handle;
	error = hwcnt_command(context, HWCNT_OP_READ_SETS, cmd,
			      sizeof(*cmd) + nreads * sizeof(*cmd->sets), 0, NULL);

	for (size_t i = 0; !error && i < nreads; i++) {
		struct hwcnt_counters *set = to_set(reads[i].counters);

		if (set->starts_traffic)
			set->starts_traffic = false;
		error = copy_patiently(&reads[i]);
	}
	return error;
}

/* Not inlined, so that a cached read that succeeds at once needs no stack frame. */
__attribute__((noinline)) static int read_slowly(struct ibv_counters *counters, uint64_t *values,
						 uint32_t nvalues, uint32_t flags)
{
	const struct hwcntdv_counters_read read = { counters, values, nvalues };
	struct hwcnt_context *context = to_context(counters->context);
	union {
		struct hwcnt_cmd_read_sets cmd;
		u32 room[2];
	} one;
	int error;

	if (flags & ~CACHED)
		return EINVAL;
	for (int tries = 0; flags && tries < CACHED_TRIES; tries++)
		if (copy_cached(to_set(counters), values, nvalues))
			return 0;
	error = start_traffic(context, &read, 1);
	return error ? error : read_exactly(context, &read, 1, &one.cmd);
}

int hwcnt_read_counters(struct ibv_counters *counters, uint64_t *values, uint32_t nvalues,
			uint32_t flags)
{
	if (flags == CACHED && copy_cached(to_set(counters), values, nvalues))
		return 0;
	return read_slowly(counters, values, nvalues, flags);
}

static int read_in_batches(struct hwcnt_context *context, const struct hwcntdv_counters_read *reads,
			   size_t nreads)
{
	size_t batch = MIN(nreads, HWCNT_MAX_READ_SETS);
	struct hwcnt_cmd_read_sets *cmd = malloc(sizeof(*cmd) + batch * sizeof(*cmd->sets));
	int error = cmd ? 0 : ENOMEM;

	for (size_t done = 0; !error && done < nreads; done += batch)
		error = read_exactly(context, reads + done, MIN(batch, nreads - done), cmd);
	free(cmd);
	return error;
}

static int count_values(const struct hwcntdv_counters_read *reads, size_t nreads, u32 *nvalues)
{
	for (size_t i = 0; i < nreads; i++) {
		if (reads[i].ncounters > HWCNT_MAX_READ_TOGETHER - *nvalues)
			return E2BIG;
		*nvalues += reads[i].ncounters;
	}
	return 0;
}

static void name_values(union hwcnt_set_value *value, const struct hwcntdv_counters_read *reads,
			size_t nreads)
{
	for (size_t i = 0; i < nreads; i++) {
		for (u32 index = 0; index < reads[i].ncounters; index++, value++) {
			value->set = to_set(reads[i].counters)->handle;
			value->index = index;
		}
	}
}

static void hand_out_values(const union hwcnt_set_value *value,
			    const struct hwcntdv_counters_read *reads, size_t nreads)
{
	for (size_t i = 0; i < nreads; i++)
		for (u32 index = 0; index < reads[i].ncounters; index++, value++)
			reads[i].values[index] = value->value;
}

static int read_together(struct hwcnt_context *context, const struct hwcntdv_counters_read *reads,
			 size_t nreads)
{
	struct hwcnt_cmd_read_together *cmd;
	u32 nvalues = 0;
	size_t size;
	int error;

	error = count_values(reads, nreads, &nvalues);
	if (!error)
		error = start_traffic(context, reads, nreads);
	if (error)
		return error;
	size = sizeof(*cmd) + nvalues * sizeof(*cmd->values);
	cmd = calloc(1, size);
	if (!cmd)
		return ENOMEM;

	cmd->count = nvalues;
	name_values(cmd->values, reads, nreads);
	error = hwcnt_command(context, HWCNT_OP_READ_TOGETHER, cmd, size, size, NULL);
	if (!error)
		hand_out_values(cmd->values, reads, nreads);
	free(cmd);
	return error;
}

int hwcnt_read_sets(struct ibv_context *context, const struct hwcntdv_counters_read *reads,
		    size_t nreads, uint32_t flags)
{
	int error;

	if (!hwcntdv_is_supported(context->device))
		return EOPNOTSUPP;
	if (flags & ~CACHED && flags != HWCNTDV_READ_TOGETHER)
		return EINVAL;
	for (size_t i = 0; i < nreads; i++)
		if (!reads[i].counters || reads[i].counters->context != context)
			return EINVAL;
	if (flags == HWCNTDV_READ_TOGETHER)
		return read_together(to_context(context), reads, nreads);

	error = start_traffic(to_context(context), reads, nreads);
	if (!error && !flags)
		return read_in_batches(to_context(context), reads, nreads);
	for (size_t i = 0; !error && i < nreads; i++)
		error = hwcnt_read_counters(reads[i].counters, reads[i].values, reads[i].ncounters,
					    flags);
	return error;
}
