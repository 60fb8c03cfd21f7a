/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the checks of hwcnt_check_setup() share. */
#ifndef HWCNT_SETUP_INSPECTION_H
#define HWCNT_SETUP_INSPECTION_H

#include <limits.h>

#include "model/snapshot.h"

struct inspection {
	const struct hwcnt_snapshot *snapshot;
	const struct hwcnt_setup *setup;
	struct hwcnt_findings *findings;
	const struct hwcnt_device *device; /* the first hwcnt device, or NULL */
};

enum outcome {
	PASSED,
	WARNING,
	PROBLEM,
	CONSEQUENCE, /* a problem that another check's finding explains */
};

/* @advice is NULL for a check that has passed. */
void record(const struct inspection *inspection, const char *check, enum outcome outcome,
	    const char *advice, const char *format, ...) __attribute__((format(printf, 5, 6)));

bool device_is_hwcnt(const struct hwcnt_device *device);
const char *sysfs_path(const struct inspection *inspection, const char *file, char path[PATH_MAX]);
bool is_module_loaded(const struct inspection *inspection, const char *module);
/* Whether a file that matches the glob @pattern has that line, or one with that and no comment. */
bool has_line(const char *pattern, const char *wanted);
bool has_line_with(const char *pattern, const char *wanted);

#endif
