/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Prints findings, in the one way that all commands share. */
#ifndef HWCNT_VERDICT_H
#define HWCNT_VERDICT_H

#include <hwcnt.h>

#include "common/output.h"
#include "common/text.h"

/* The exit statuses of a monitoring plugin. */
enum verdict {
	VERDICT_HEALTHY,
	VERDICT_WARNING,
	VERDICT_CRITICAL,
	VERDICT_UNKNOWN,
};

/* From here until verdict_reached(), whatever ends the command with a failure ends it as unknown.
 */
void verdict_expect(void);
void verdict_reached(void);
enum verdict verdict_of(const struct hwcnt_findings *findings);
/* Such as "WARNING". */
const char *verdict_name(enum verdict verdict);

const char *severity_name(enum hwcnt_severity severity);
/* DEVICE/PORT or DEVICE, fit for a terminal. */
struct text finding_place(const struct hwcnt_finding *finding);
/* The advice is left to @next, which may be NULL, if that has the same. */
void print_finding(const char *place, const struct hwcnt_finding *finding,
		   const struct hwcnt_finding *next);
/* Adds an object with all but the place to @list, and returns it. */
json_object *json_add_finding(json_object *list, const struct hwcnt_finding *finding);

#endif
