/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What "hwcnt stat --verbs" knows of a program at one moment. It is a copy of the records. */
#ifndef HWCNT_REPORT_REPORT_H
#define HWCNT_REPORT_REPORT_H

#include <stddef.h>

#include "records/records.h"

/* Every string of these records ends in a NUL, and every enum is in range. */

struct reported_process {
	struct process_record record;
	bool has_ended;
};

struct reported_qp {
	struct qp_record record;
	struct cq_record send_cq; /* zeros if unknown */
	uint32_t pid;
	char command[sizeof(((struct process_record *)0)->command)];
	/* When it was destroyed, or its process was found to have ended. Otherwise the report's. */
	uint64_t end;
	bool has_ended;
};

struct verbs_report {
	double ns_per_tick;
	uint64_t start; /* in ticks */
	uint64_t now;
	struct reported_process *processes;
	size_t process_count;
	struct reported_qp *qps;
	size_t qp_count;
};

static inline uint64_t report_ns_between(const struct verbs_report *report, uint64_t start,
					 uint64_t end)
{
	return end > start ? (uint64_t)((double)(end - start) * report->ns_per_tick) : 0;
}

/* Room for an IPv6 address. */
#define ADDRESS_SIZE 48

/* An IP address, a GID or "lid12". Returns false if neither @gid nor @lid is known. */
bool format_address(const uint8_t gid[16], uint16_t lid, char text[ADDRESS_SIZE]);
/* In ticks. Returns false if no request has been timed. */
bool latency_quantile(const struct qp_record *record, double quantile, uint64_t *ticks);

#endif
