/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the judges of a capture share. */
#ifndef FINDINGS_VERDICT_H
#define FINDINGS_VERDICT_H

#include "phrase.h"
#include "util/remedy.h"

/* Shares of a connection's time. */
#define WARNING_STALL 0.01
#define CRITICAL_STALL 0.5

struct verdict {
	const struct evidence *evidence;
	const struct hwcnt_policy *policy;
	struct hwcnt_findings *findings;
	size_t added;
};

/* Where a finding is, and how much time it cost. */
struct place {
	const struct endpoint *requester; /* NULL for the whole capture */
	const struct endpoint *responder;
	u64 weight;
};

static inline struct place place_of(const struct connection *connection, u64 weight)
{
	return (struct place){ &connection->requester, &connection->responder, weight };
}

void verdict_add(struct verdict *verdict, struct place place, enum hwcnt_severity severity,
		 const struct remedy *remedy, const char *format, ...)
	__attribute__((format(printf, 5, 6)));
/* The policy's limit for so long a time. */
double verdict_limit(const struct verdict *verdict, const char *name, u64 duration_ns);

#endif
