/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The values of a device, a port or a counter set. Raw ones are added first, then sealed. */
#ifndef HWCNT_VALUES_H
#define HWCNT_VALUES_H

#include "names.h"

struct hwcnt_values {
	struct hwcnt_value *values; /* the raw ones, and then those with common names */
	size_t count;
	size_t raw_count;
};

#define FOR_EACH_RAW(value, set) FOR_EACH(value, (set)->values, (set)->raw_count)
#define FOR_EACH_COMMON(value, set)                                              \
	FOR_EACH(value, (set)->values ? (set)->values + (set)->raw_count : NULL, \
		 (set)->count - (set)->raw_count)

/* Each returns NULL if memory runs out. */
struct hwcnt_value *values_add_raw(struct hwcnt_values *values, const struct name *name);
struct hwcnt_value *values_add_common(struct hwcnt_values *values, const char *name);

#define ABSENT_REASON "the driver has no such directory"

void value_set_unavailable(struct hwcnt_value *value, const char *reason);

/* Not for a difference, in which a 0 says nothing. */
void values_mark_unfilled(struct hwcnt_values *values, enum driver_id driver, enum place place);
/* Flags the raw @values with what their names mean on @driver. */
void values_classify(struct hwcnt_values *values, enum driver_id driver);

void values_seal(struct hwcnt_values *values);
/* Gives the spare room back. Nothing can be added afterwards. */
void values_trim(struct hwcnt_values *values);
struct hwcnt_value *values_find_raw(const struct hwcnt_values *values, const char *name);
/* A common name's value in a difference. NULL unless it has grown. */
const struct hwcnt_value *values_find_grown(const struct hwcnt_values *growth, const char *name);

static inline uint64_t value_upper_bound(const struct hwcnt_value *value)
{
	return value->flags & HWCNT_VALUE_IN_DOUBT ? value->reading : value->value;
}

/*
 * Works @definition out from the raw @values, or from those of @device, which may be NULL. Returns
 * false if they hold no source for it. If all that they hold are unfilled, so is *@result.
 *
 * *@chosen, if given, starts as 0 and remembers the source. Two sources need not have started
 * together, so a value that moved from one to the other would jump.
 */
bool values_derive(const struct hwcnt_values *values, const struct hwcnt_values *device,
		   enum driver_id driver, const struct hwcnt_definition *definition,
		   uint8_t *chosen, struct hwcnt_value *result);
/* Adds every selected definition that has a source. @chosen is NULL, or has an entry for each. */
int values_derive_all(struct hwcnt_values *values, const struct hwcnt_values *device,
		      enum driver_id driver, const struct selection *selection, uint8_t *chosen);

void values_set_rates(struct hwcnt_values *values, uint64_t interval_ns);

#endif
