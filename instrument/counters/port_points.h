/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The port counters that are attached to one set. The caller makes one call at a time. */
#ifndef HWCNT_COUNTERS_PORT_POINTS_H
#define HWCNT_COUNTERS_PORT_POINTS_H

#include "library.h"

struct port_point {
	const char *name;
	uint8_t port;
	uint32_t index;
	uint64_t total; /* since it was attached */
	bool has_missed; /* so that the total is too low */
};

/* Zeros are none. */
struct port_points {
	struct library library;
	const char *device;
	struct port_point *points;
	size_t count;
	struct hwcnt_reader *reader; /* of those counters alone */
	/* Takes the snapshots in place of the reader, if it is set. Returns 0 or an errno. */
	int (*take)(const struct port_points *points, struct hwcnt_snapshot **snapshot);
	struct hwcnt_snapshot *last; /* up to which the totals go */
	uint64_t last_ns; /* a time before that was taken */
};

/* These return 0 or an errno, as hwcntdv_attach_port_counter() and ibv_read_counters() do. */

/* @device is always the same, and outlasts @points. */
int port_points_attach(struct port_points *points, const struct library *library,
		       const char *device, uint8_t port, const char *name, uint32_t index);
/* Adds each total to its place in @values. */
int port_points_read(struct port_points *points, uint64_t *values, uint32_t nvalues,
		     bool may_be_cached);

void port_points_free(struct port_points *points);

#endif
