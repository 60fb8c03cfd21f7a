/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Walks a snapshot, and tells what its values are. */
#ifndef HWCNT_SCOPE_H
#define HWCNT_SCOPE_H

#include <hwcnt.h>

#include "common/text.h"

/* A scope is what holds values: a port, or a device itself if @port is NULL. */
struct scope {
	const struct hwcnt_snapshot *snapshot;
	const struct hwcnt_device *device;
	const struct hwcnt_port *port;
	const struct hwcnt_values *values;
	size_t next_device;
	size_t next_port;
};

bool scope_advance(struct scope *scope);

#define for_each_scope(scope_, snapshot_) \
	for (struct scope scope_ = { .snapshot = (snapshot_) }; scope_advance(&(scope_));)

#define for_each_value(value, values)                                 \
	for (struct { size_t i; } value##_at = { 0 }; !value##_at.i;) \
		for (const struct hwcnt_value *(value);               \
		     ((value) = hwcnt_values_get(values, value##_at.i++));)

/* It cannot be advanced. */
struct scope scope_of_port(const struct hwcnt_port *port);
/* DEVICE/PORT or DEVICE. */
struct text scope_name(const struct scope *scope);
/* NULL if the scope has no such counter, or it is unavailable. */
const struct hwcnt_value *scope_find(const struct scope *scope, const char *name);

/* Whether @glob matches @name, with or without its directory. */
bool name_matches(const char *glob, const char *name);
/* Whether this stands for a whole directory, port or device that could not be read. */
bool is_unreadable_part(const struct hwcnt_value *value);
/* NULL for a raw value. */
const struct hwcnt_definition *definition_of(const struct hwcnt_value *value);
bool is_error_counter(const struct hwcnt_value *value);

#endif
