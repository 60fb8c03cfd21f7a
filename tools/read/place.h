/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Walks a snapshot, and tells what its values are. */
#ifndef HWCNT_PLACE_H
#define HWCNT_PLACE_H

#include <hwcnt.h>

#include "text.h"

/* What holds values: a port, or a device itself if @port is NULL. */
struct place {
	const struct hwcnt_snapshot *snapshot;
	const struct hwcnt_device *device;
	const struct hwcnt_port *port;
	const struct hwcnt_values *values;
	size_t next_device;
	size_t next_port;
};

bool place_advance(struct place *place);

#define for_each_place(place_, snapshot_) \
	for (struct place place_ = { .snapshot = (snapshot_) }; place_advance(&(place_));)

#define for_each_value(value, values)                                 \
	for (struct { size_t i; } value##_at = { 0 }; !value##_at.i;) \
		for (const struct hwcnt_value *(value);               \
		     ((value) = hwcnt_values_get(values, value##_at.i++));)

/* DEVICE/PORT or DEVICE. */
struct text place_name(const struct place *place);
/* NULL if the place has no such counter, or it is unavailable. */
const struct hwcnt_value *place_find(const struct place *place, const char *name);

/* Whether @glob matches @name, with or without its directory. */
bool name_matches(const char *glob, const char *name);
/* Whether this stands for a whole directory, port or device that could not be read. */
bool is_loss(const struct hwcnt_value *value);
/* NULL for a raw value. */
const struct hwcnt_definition *definition_of(const struct hwcnt_value *value);

enum symptom {
	SYMPTOM_NONE,
	SYMPTOM_CONGESTION,
	SYMPTOM_ERROR,
};

enum symptom symptom_of(const struct hwcnt_value *value);
/* The sum of the values with @symptom. Returns false if the place has none. */
bool place_sum(const struct place *place, enum symptom symptom, uint64_t *sum);

#endif
