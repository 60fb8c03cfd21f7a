/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * libhwcnt, loaded when it is first needed. libibverbs loads libhwcntdv into every verbs program,
 * and those should not all get libhwcnt and its dependencies.
 */
#ifndef HWCNT_COUNTERS_LIBRARY_H
#define HWCNT_COUNTERS_LIBRARY_H

#include <hwcnt.h>

/* clang-format off */
#define LIBRARY_CALLS(X) \
	X(definition_find) X(device_find_port) X(port_get_values) X(reader_free) X(reader_new) \
	X(reader_select_counter) X(reader_select_device) X(reader_take) X(snapshot_diff) \
	X(snapshot_find_device) X(snapshot_free) X(snapshot_from_readings) X(values_find)
/* clang-format on */

#define LIBRARY_MEMBER(name) __typeof__(hwcnt_##name) *(name);

struct library {
	LIBRARY_CALLS(LIBRARY_MEMBER)
};

/* Returns false if it cannot be loaded. It stays loaded. */
bool load_libhwcnt(struct library *library);

#endif
