// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "history.h"
#include "growth.h"

#define FIRST_PAUSE_NS NS_PER_S
#define LONGEST_PAUSE_NS (300 * NS_PER_S)

struct history *history_find(struct history **table, uint64_t id)
{
	struct history *history;

	HASH_FIND(hh, *table, &id, sizeof(id), history);
	if (!history) {
		history = calloc(1, sizeof(*history));
		if (!history)
			return NULL;
		history->id = id;
		HASH_ADD(hh, *table, id, sizeof(id), history);
		if (!history->hh.tbl) {
			free(history);
			return NULL;
		}
	}
	history->is_listed = true;
	return history;
}

struct pasts *history_level(struct history *history, size_t level)
{
	while (history->level_count <= level)
		if (!APPEND(history->levels, history->level_count))
			return NULL;
	return &history->levels[level];
}

struct past *history_past(struct history *history, size_t level, const struct name *name)
{
	struct pasts *pasts = history_level(history, level);

	if (!pasts)
		return NULL;
	while (pasts->count <= name->number)
		if (!APPEND(pasts->pasts, pasts->count))
			return NULL;
	return &pasts->pasts[name->number];
}

static void free_history(struct history *history)
{
	FOR_EACH(level, history->levels, history->level_count) {
		FOR_EACH(past, level->pasts, level->count)
			free(past->failure);
		free(level->pasts);
	}
	free(history->levels);
	free(history);
}

void history_sweep(struct history **table)
{
	struct history *history, *next;

	for (history = *table; history; history = next) {
		next = history->hh.next;
		if (history->is_listed) {
			history->is_listed = false;
			continue;
		}
		// NOLINTNEXTLINE(clang-analyzer-unix.Malloc,clang-analyzer-core.NullDereference)
		HASH_DEL(*table, history);
		free_history(history);
	}
}

const char *past_is_resting(const struct past *past)
{
	if (past->failure && clock_ns(CLOCK_MONOTONIC) < past->failure->retry_ns)
		return past->failure->reason;
	return NULL;
}

/* One failure may be chance, so only a second one starts the pauses. */
bool past_fail(struct past *past, const char *reason)
{
	struct failure *failure = past->failure ? past->failure : calloc(1, sizeof(*failure));

	if (!failure)
		return false;
	past->failure = failure;
	failure->reason = reason;
	failure->retry_ns = clock_ns(CLOCK_MONOTONIC) + failure->pause_ns;
	failure->pause_ns = failure->pause_ns ? 2 * failure->pause_ns : FIRST_PAUSE_NS;
	if (failure->pause_ns > LONGEST_PAUSE_NS)
		failure->pause_ns = LONGEST_PAUSE_NS;
	return true;
}

void past_succeed(struct past *past)
{
	free(past->failure);
	past->failure = NULL;
}

int history_extend(struct history *history, size_t level, struct hwcnt_values *values)
{
	bool restarted = false;

	FOR_EACH_RAW(value, values) {
		const struct past *past = history_past(history, level, name_of(value->name));

		if (!past)
			return -ENOMEM;
		restarted |= shows_restart(value, past->reading, history->driver);
	}
	FOR_EACH_RAW(value, values) {
		struct past *past = &history->levels[level].pasts[name_of(value->name)->number];
		uint64_t growth;

		if (value->unavailable || value->flags & HWCNT_VALUE_GAUGE)
			continue;
		growth = growth_since(value, past->reading, history->driver, restarted);
		if (value->flags & HWCNT_VALUE_RESET)
			past->resets++;
		else
			value->value = past->reading + past->wrapped + growth;
		value->resets = past->resets;
		past->reading = value->reading;
		past->wrapped = value->value - value->reading;
	}
	return 0;
}
