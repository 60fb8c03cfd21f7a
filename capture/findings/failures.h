/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Connections that could not be set up, were ended, or get no answer. */
#ifndef FINDINGS_FAILURES_H
#define FINDINGS_FAILURES_H

#include "verdict.h"

enum failure {
	FAILURE_NONE,
	FAILURE_REFUSED, /* by a NAK, whatever was resent before */
	FAILURE_STUCK, /* at one request, and that is what the resends were for */
	FAILURE_MISMATCHED, /* the ends count PSNs differently, so gaps and resends mean nothing */
};

enum failure judge_failure(struct verdict *verdict, const struct connection *connection);
void judge_setup(struct verdict *verdict, const struct setup *setup);

#endif
