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

struct scope_history *history_scope(struct history *history, size_t scope)
{
	while (history->scope_count <= scope)
		if (!APPEND(history->scopes, history->scope_count))
			return NULL;
	return &history->scopes[scope];
}

struct counter_history *history_counter(struct history *history, size_t scope,
					const struct name *name)
{
	struct scope_history *known = history_scope(history, scope);

	if (!known)
		return NULL;
	while (known->count <= name->number)
		if (!APPEND(known->counters, known->count))
			return NULL;
	return &known->counters[name->number];
}

static void free_history(struct history *history)
{
	FOR_EACH(scope, history->scopes, history->scope_count) {
		FOR_EACH(counter, scope->counters, scope->count)
			free(counter->failure);
		free(scope->counters);
		FOR_EACH(member, scope->members, scope->member_count)
			free(member->counters);
		free(scope->members);
		free(scope->pma_files.names);
	}
	free(history->ports.names);
	free(history->scopes);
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

const char *backoff_reason(const struct counter_history *counter)
{
	if (counter->failure && clock_ns(CLOCK_MONOTONIC) < counter->failure->retry_ns)
		return counter->failure->reason;
	return NULL;
}

/* One failure may be chance, so only a second one starts the pauses. */
bool backoff_note_failure(struct counter_history *counter, const char *reason)
{
	struct failure *failure = counter->failure ? counter->failure : calloc(1, sizeof(*failure));

	if (!failure)
		return false;
	counter->failure = failure;
	failure->reason = reason;
	failure->retry_ns = clock_ns(CLOCK_MONOTONIC) + failure->pause_ns;
	failure->pause_ns = failure->pause_ns ? 2 * failure->pause_ns : FIRST_PAUSE_NS;
	if (failure->pause_ns > LONGEST_PAUSE_NS)
		failure->pause_ns = LONGEST_PAUSE_NS;
	return true;
}

void backoff_note_success(struct counter_history *counter)
{
	free(counter->failure);
	counter->failure = NULL;
}

int history_extend(struct history *history, size_t scope, struct hwcnt_values *values)
{
	bool restarted = false;

	FOR_EACH_RAW(value, values) {
		const struct counter_history *counter =
			history_counter(history, scope, name_of(value->name));

		if (!counter)
			return -ENOMEM;
		restarted |= shows_restart(value, counter->reading, history->driver);
	}
	FOR_EACH_RAW(value, values) {
		struct counter_history *counter =
			&history->scopes[scope].counters[name_of(value->name)->number];
		uint64_t growth;

		if (value->unavailable || value->flags & HWCNT_VALUE_GAUGE ||
		    name_of(value->name)->traits.is_of_interface)
			continue;
		growth = growth_since(value, counter->reading, history->driver, restarted);
		if (value->flags & HWCNT_VALUE_RESET)
			counter->resets++;
		else
			value->value = counter->reading + counter->wrapped + growth;
		value->resets = counter->resets;
		counter->reading = value->reading;
		counter->wrapped = value->value - value->reading;
	}
	return 0;
}
