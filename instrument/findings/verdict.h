/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A finding while it is being written, and the words that all rules share. */
#ifndef HWCNT_FINDINGS_VERDICT_H
#define HWCNT_FINDINGS_VERDICT_H

#include "evidence.h"
#include "util/remedy.h"

/* Of findings with one severity, those of a higher class come first. */
enum trouble_class {
	CLASS_QUEUE = 1,
	CLASS_PAST_WAIT,
	CLASS_WAIT,
	CLASS_FAILURE,
};

struct verdict {
	enum hwcnt_severity severity;
	/* NULL if there is nothing to say. If it has no advice, that of @status is given. */
	const struct remedy *remedy;
	uint64_t weight;
	uint32_t status; /* of a failed completion, or 0 */
	int error; /* of a failed call, or 0 */
	const struct reported_qp *qp; /* or NULL for a verdict on a process */
	const char *device;
	bool is_of_device; /* so it is one fault whatever the peers are */
	bool is_waiting; /* for a request that is outstanding */
	bool is_absorbed; /* by another of the same fault */
	char text[1024];
};

/* Within a class, the longer is the heavier, or the earlier. */
uint64_t weigh_duration(enum trouble_class class, uint64_t ns);
uint64_t weigh_time(enum trouble_class class, const struct verbs_report *report, uint64_t time);

/* Appends to the text. */
void say(struct verdict *verdict, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Makes @qp the subject, and starts the text with its name. */
void begin_verdict(struct verdict *verdict, const struct reported_qp *qp);

/* Such as " to 192.0.2.2 QP 18" for the @preposition "to", or "" if there is no peer. */
struct phrase describe_peer(const char *preposition, const struct qp_identity *identity);
/* Such as "a write of 64 bytes (wr_id 0x1)". */
struct phrase describe_request(const struct request *request);
/* Such as "1.2 s into the run". */
struct phrase describe_moment(const struct verbs_report *report, uint64_t time);

#endif
