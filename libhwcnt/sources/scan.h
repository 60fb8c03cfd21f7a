/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A scan is the taking of one snapshot. Each origin reports what it finds through these calls,
 * which put the values into the snapshot and the failures into the history.
 */
#ifndef HWCNT_SCAN_H
#define HWCNT_SCAN_H

#include "model/reader.h"
#include "model/snapshot.h"

#define MAX_PORT_NUMBER 65535

struct listed_device {
	char *name;
	uint32_t index; /* or NO_INDEX */
	uint32_t last_port; /* as netlink has it */
	uint64_t inode; /* or 0 if sysfs lacks it */
	struct history *history;
};

struct scan {
	struct hwcnt_reader *reader;
	struct hwcnt_snapshot *snapshot;
	bool out_of_memory; /* the scan goes on regardless, and then fails */
	struct nl_sock *netlink; /* or NULL */
	int class_fd; /* or -1 */
	int ethtool_fd; /* or -1 until it is needed */
	struct listed_device *listed;
	size_t listed_count;
	size_t sorted_count; /* of the first ones */

	/* Of the device being read. */
	struct hwcnt_device *device;
	struct history *history;
	uint64_t deadline_ns; /* or 0 */
	unsigned int votes[DRIVERS];
	bool has_wide_pma;
};

/* A port or the device itself: where its values go, and its number in the history. */
struct scan_scope {
	struct scan *scan;
	struct hwcnt_values *values;
	size_t number;
};

#define PORT_STATES 5
/* In the kernel's order from 1, up to a NULL. */
extern const char *const port_states[PORT_STATES + 1];
extern const char deadline_reason[];

/* Returns @memory, and makes the scan fail if that is NULL. */
void *scan_check_memory(struct scan *scan, const void *memory);
/* A copy that lasts as long as the snapshot. NULL if @text is empty or cannot be kept. */
const char *scan_keep_text(struct scan *scan, const char *text);
bool scan_is_late(struct scan *scan);

/* Returns NULL if the device is not selected. */
struct listed_device *scan_found_device(struct scan *scan, const char *name);
/* Call this after an origin has listed its devices, or the next would list them again. */
void scan_sort_devices(struct scan *scan);
/* Adds a port to the device being read, if it is selected. */
void scan_found_port(struct scan *scan, const char *device_name, uint32_t number);
const struct name *scan_name(struct scan *scan, const char *raw);
/* Notes that the device has this counter, and returns NULL unless it is wanted. */
const struct name *scan_found_counter(struct scan *scan, const char *directory, const char *file);

void scope_add(const struct scan_scope *scope, const struct name *name, uint64_t reading);
void scope_add_unavailable(const struct scan_scope *scope, const struct name *name,
			   const char *reason);
/* The reason for which @name should not be read now, or NULL. */
const char *scope_should_skip(const struct scan_scope *scope, const struct name *name);
/* Notes how a read went, for the back-off. @reason is NULL after a success. */
void scope_note(const struct scan_scope *scope, const struct name *name, const char *reason);
/* Notes a failed read, and lists @name as unavailable. */
void scope_fail(const struct scan_scope *scope, const struct name *name, const char *reason);

#endif
