/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the commands that give a verdict share: its output, and its exit status. */
#ifndef HWCNT_VERDICT_H
#define HWCNT_VERDICT_H

#include <hwcnt.h>

#include "common/output.h"
#include "common/text.h"

/* clang-format off */
#define FAIL_ON_OPTION(value) { "fail-on", required_argument, NULL, value }
#define FAIL_ON_USAGE \
	"      --fail-on LEVEL  exit with 1 from 'warning' or from 'critical' on, and with 0 below\n"
/* clang-format on */

/*
 * From here until verdict_reached(), whatever ends the command with a failure ends it as unknown.
 */
void verdict_expect(void);
void verdict_reached(void);

/* Exits if @text is no level. */
enum hwcnt_verdict parse_fail_on(const char *text);
/* @fail_on is HWCNT_VERDICT_OK if the option was not given. */
int verdict_exit_status(enum hwcnt_verdict verdict, enum hwcnt_verdict fail_on);

/* The same for "hwcnt check", which also fails on a host that has no port. */
int check_exit_status(enum hwcnt_verdict verdict, const struct hwcnt_findings *findings,
		      enum hwcnt_verdict fail_on);

/* A document with "status", "summary" and "ports". */
json_object *json_verdict(enum hwcnt_verdict verdict, const char *summary,
			  const struct hwcnt_findings *findings);
/* Adds "findings" to @document. */
void json_add_findings(json_object *document, const struct hwcnt_findings *findings);

#endif
