// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Puts what the origins find into the snapshot, and their failures into the history. */
#include <limits.h>

#include "scan.h"

const char deadline_reason[] = "not read before the deadline";

void *scan_need(struct scan *scan, const void *memory)
{
	scan->out_of_memory |= !memory;
	return (void *)memory;
}

bool scan_is_late(struct scan *scan)
{
	bool is_late = scan->deadline_ns && clock_ns(CLOCK_MONOTONIC) >= scan->deadline_ns;

	scan->snapshot->is_partial |= is_late;
	return is_late;
}

const struct name *scan_name(struct scan *scan, const char *raw)
{
	return scan_need(scan, names_add_raw(scan->reader->names, &scan->reader->selection, raw));
}

const struct name *scan_offer(struct scan *scan, const char *directory, const char *file)
{
	char raw[sizeof(LEGACY_COUNTERS "/") + NAME_MAX];
	char *end = stpcpy(stpcpy(raw, directory), "/");
	const struct name *name;

	*(char *)mempcpy(end, file, strnlen(file, NAME_MAX)) = '\0';
	name = scan_name(scan, raw);
	if (!name)
		return NULL;
	for (uint32_t drivers = name->traits.votes_for; drivers; drivers &= drivers - 1)
		scan->votes[__builtin_ctz(drivers)]++;
	scan->has_wide_pma |= name->traits.proves_wide;
	return name->wish == UNWANTED ? NULL : name;
}

static struct hwcnt_value *add(const struct level *level, const struct name *name)
{
	return name ? scan_need(level->scan, values_add_raw(level->values, name)) : NULL;
}

void level_add(const struct level *level, const struct name *name, uint64_t reading)
{
	struct hwcnt_value *value = add(level, name);

	if (value)
		value->value = value->reading = reading;
}

void level_add_unavailable(const struct level *level, const struct name *name, const char *reason)
{
	struct hwcnt_value *value = add(level, name);

	if (value)
		value_set_unavailable(value, reason);
}

static struct past *find_past(const struct level *level, const struct name *name)
{
	struct scan *scan = level->scan;

	return name ? scan_need(scan, history_past(scan->history, level->number, name)) : NULL;
}

const char *level_should_skip(const struct level *level, const struct name *name)
{
	const struct past *past = find_past(level, name);
	const char *reason = past ? past_is_resting(past) : NULL;

	return !reason && scan_is_late(level->scan) ? deadline_reason : reason;
}

void level_note(const struct level *level, const struct name *name, const char *reason)
{
	struct past *past = find_past(level, name);

	if (past && reason)
		level->scan->out_of_memory |= !past_fail(past, reason);
	else if (past)
		past_succeed(past);
}

void level_fail(const struct level *level, const struct name *name, const char *reason)
{
	struct hwcnt_value *value = add(level, name);

	level_note(level, name, reason);
	if (value) {
		value->unavailable = reason;
		value->flags |= HWCNT_VALUE_FAILED;
	}
}

/* strerror() may follow the locale, and reuse its buffer. */
const char *error_reason(int error)
{
	const char *reason = strerrordesc_np(error);

	return reason ? reason : "Unknown error";
}
