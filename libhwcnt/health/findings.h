/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Collects findings. If memory runs out, that is noted and the check goes on. */
#ifndef HWCNT_HEALTH_FINDINGS_H
#define HWCNT_HEALTH_FINDINGS_H

#include "model/snapshot.h"
#include "policy.h"

struct finding {
	struct hwcnt_finding public; /* its text and its names are owned */
	enum kind kind;
};

struct hwcnt_findings {
	struct finding *findings;
	size_t count;
	struct hwcnt_coverage coverage;
	bool out_of_memory;
};

/* What is being judged. */
struct subject {
	struct hwcnt_findings *findings;
	const char *device;
	uint32_t port;
	struct terms terms;
	const struct hwcnt_port *end; /* in a fabric, or NULL */
	bool is_total; /* and not growth, so that the errors may be of long ago */
};

struct diagnosis {
	enum kind kind;
	const char *cause;
	const char *advice;
};

struct subject subject_of(struct hwcnt_findings *findings, const struct hwcnt_policy *policy,
			  const char *device, uint32_t port);
/* One end of a cable. The policy goes by its node's name. */
struct subject subject_at(struct hwcnt_findings *findings, const struct hwcnt_policy *policy,
			  const struct hwcnt_port *end);
/* Does nothing if the policy has turned that kind off. */
void report(const struct subject *subject, enum hwcnt_severity severity,
	    const struct diagnosis *diagnosis, const char *format, ...)
	__attribute__((format(printf, 4, 5)));
void findings_remove(struct hwcnt_findings *findings, size_t index);
/* Sorts them, and hands them over or frees them. Returns 0 or -ENOMEM. */
int findings_finish(struct hwcnt_findings *findings, struct hwcnt_findings **result);

#endif
