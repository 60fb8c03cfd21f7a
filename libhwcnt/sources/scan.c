// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <limits.h>

#include "scan.h"

/* Functions that come and go for ever must not fill the memory with their names. */
#define MAX_TEXTS 65536

const char deadline_reason[] = "not read before the deadline";

const char *const port_states[PORT_STATES + 1] = { "DOWN",   "INIT",	     "ARMED",
						   "ACTIVE", "ACTIVE_DEFER", NULL };

void *scan_check_memory(struct scan *scan, const void *memory)
{
	scan->out_of_memory |= !memory;
	return (void *)memory;
}

const char *scan_keep_text(struct scan *scan, const char *text)
{
	struct names *names = scan->reader->names;

	if (!*text || HASH_COUNT(names->texts) >= MAX_TEXTS)
		return NULL;
	return scan_check_memory(scan, names_add_text(names, text));
}

bool scan_is_late(struct scan *scan)
{
	bool is_late = scan->deadline_ns && clock_ns(CLOCK_MONOTONIC) >= scan->deadline_ns;

	scan->snapshot->is_partial |= is_late;
	return is_late;
}

static int compare_listed(const void *a, const void *b)
{
	return strcmp(((const struct listed_device *)a)->name,
		      ((const struct listed_device *)b)->name);
}

struct listed_device *scan_found_device(struct scan *scan, const char *name)
{
	struct listed_device key = { .name = (char *)name, .index = NO_INDEX }, *listed = NULL;

	if (!selection_has_device(&scan->reader->selection, name))
		return NULL;
	if (scan->sorted_count)
		listed = bsearch(&key, scan->listed, scan->sorted_count, sizeof(key),
				 compare_listed);
	if (listed)
		return listed;

	key.name = strdup(name);
	listed =
		scan_check_memory(scan, key.name ? APPEND(scan->listed, scan->listed_count) : NULL);
	if (listed)
		*listed = key;
	else
		free(key.name);
	return listed;
}

void scan_sort_devices(struct scan *scan)
{
	if (scan->listed_count)
		qsort(scan->listed, scan->listed_count, sizeof(*scan->listed), compare_listed);
	scan->sorted_count = scan->listed_count;
}

void scan_found_port(struct scan *scan, const char *device_name, uint32_t number)
{
	if (number > scan->device->last_port)
		scan->device->last_port = number;
	if (selection_has_port(&scan->reader->selection, device_name, number))
		scan_check_memory(scan, device_add_port(scan->device, number));
	else
		scan->device->has_more_ports = true;
}

const struct name *scan_name(struct scan *scan, const char *raw)
{
	return scan_check_memory(scan,
				 names_add_raw(scan->reader->names, &scan->reader->selection, raw));
}

const struct name *scan_found_counter(struct scan *scan, const char *directory, const char *file)
{
	char raw[sizeof(LEGACY_COUNTERS "/") + NAME_MAX];
	char *end = stpcpy(stpcpy(raw, directory), "/");
	const struct name *name;

	*(char *)mempcpy(end, file, strnlen(file, NAME_MAX)) = '\0';
	name = scan_name(scan, raw);
	if (!name)
		return NULL;
	traits_vote(&name->traits, scan->votes);
	scan->has_wide_pma |= name->traits.pma.proves_wide;
	return name->interest == UNWANTED ? NULL : name;
}

static struct hwcnt_value *add(const struct scan_scope *scope, const struct name *name)
{
	return name ? scan_check_memory(scope->scan, values_add_raw(scope->values, name)) : NULL;
}

void scope_add(const struct scan_scope *scope, const struct name *name, uint64_t reading)
{
	struct hwcnt_value *value = add(scope, name);

	if (value)
		value->value = value->reading = reading;
}

void scope_add_unavailable(const struct scan_scope *scope, const struct name *name,
			   const char *reason)
{
	struct hwcnt_value *value = add(scope, name);

	if (value)
		value_set_unavailable(value, reason);
}

static struct counter_history *find_counter_history(const struct scan_scope *scope,
						    const struct name *name)
{
	struct scan *scan = scope->scan;

	return name ? scan_check_memory(scan, history_counter(scan->history, scope->number, name)) :
		      NULL;
}

const char *scope_should_skip(const struct scan_scope *scope, const struct name *name)
{
	const struct counter_history *counter = find_counter_history(scope, name);
	const char *reason = counter ? backoff_reason(counter) : NULL;

	return !reason && scan_is_late(scope->scan) ? deadline_reason : reason;
}

void scope_note(const struct scan_scope *scope, const struct name *name, const char *reason)
{
	struct counter_history *counter = find_counter_history(scope, name);

	if (counter && reason)
		scope->scan->out_of_memory |= !backoff_note_failure(counter, reason);
	else if (counter)
		backoff_note_success(counter);
}

void scope_fail(const struct scan_scope *scope, const struct name *name, const char *reason)
{
	struct hwcnt_value *value = add(scope, name);

	scope_note(scope, name, reason);
	if (value) {
		value->unavailable = reason;
		value->flags |= HWCNT_VALUE_FAILED;
	}
}
