/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What "hwcnt apply" and "hwcnt doctor" both ask of the host. */
#ifndef HWCNT_HOST_H
#define HWCNT_HOST_H

#include <err.h>
#include <stdlib.h>
#include <string.h>

#include <hwcnt.h>

#include "output.h"

/* With no counter, since reading those of a card takes time. @sysfs may be NULL. */
static inline struct hwcnt_snapshot *list_devices(const char *sysfs)
{
	struct hwcnt_reader *reader = must(hwcnt_reader_new());
	int error = sysfs ? hwcnt_reader_set_sysfs(reader, sysfs) : 0;
	struct hwcnt_snapshot *snapshot = NULL;

	if (!error)
		error = hwcnt_reader_select_counter(reader, "");
	if (!error)
		error = hwcnt_reader_take(reader, &snapshot);
	hwcnt_reader_free(reader);
	if (error)
		errx(EXIT_FAILURE, "cannot list the devices%s%s: %s", sysfs ? " in " : "",
		     sysfs ? sysfs : "", strerror(-error));
	return snapshot;
}

static inline bool is_hwcnt_device(const struct hwcnt_device *device)
{
	return !strcmp(hwcnt_device_get_driver(device), "hwcnt");
}

#endif
