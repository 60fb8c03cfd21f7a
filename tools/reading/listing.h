/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Tables of counters, for people. */
#ifndef HWCNT_LISTING_H
#define HWCNT_LISTING_H

#include "reading.h"
#include "scope.h"

/* Whether the user's options ask for @value. */
bool listing_wants(const struct reading *reading, const struct hwcnt_value *value);
/* "" for a raw value. */
const char *unit_of(const struct hwcnt_value *value);
/* What is wrong or special about @value, or "". */
const char *note_of(const struct hwcnt_value *value);
/* Scaled, with a character for each of those @flags that qualify it. A negative one is unknown. */
struct text marked(double number, uint32_t flags);
/* A note, after the share of the interval if @value is a time in a difference. */
struct text note_with_share(const struct hwcnt_value *value);

void list_values(const struct reading *reading, const struct hwcnt_snapshot *snapshot);
/* Leaves out what did not change, unless the user named it. */
void list_changes(const struct reading *reading, const struct hwcnt_snapshot *difference,
		  FILE *stream);

#endif
