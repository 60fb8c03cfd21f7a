/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What "hwcnt stat --verbs" knows of a program at one moment. It is a copy of the records. */
#ifndef HWCNT_REPORT_REPORT_H
#define HWCNT_REPORT_REPORT_H

#include <stddef.h>

#include "records/figures.h"

/* Every string of these records ends in a NUL, and every enum is in range. */

struct reported_process {
	struct process_record record;
	bool has_ended;
};

struct reported_qp {
	struct qp_record record;
	struct cq_record send_cq; /* zeros if unknown */
	struct cq_record receive_cq; /* the same, and also once the QP is destroyed */
	uint64_t process_active; /* the time of the latest activity of any QP of its process */
	uint32_t pid;
	char command[sizeof(((struct process_record *)0)->command)];
	/* When it was destroyed, or its process was found to have ended. Otherwise the report's. */
	uint64_t end;
	bool has_ended;
};

/* QPs that have the same peer and the same gaps. */
struct qp_sum {
	/* Only its counts, its send queue's position, its first error, its gaps and its peer. */
	struct qp_record record;
	uint64_t qps;
	bool is_of_other_peers; /* those past the limit */
};

struct qp_sums {
	struct qp_sum **sums;
	size_t count;
};

struct verbs_report {
	double ns_per_tick;
	uint64_t start; /* in ticks */
	uint64_t now;
	struct reported_process *processes;
	size_t process_count;
	struct reported_qp *qps; /* worst first */
	size_t qp_count;
	struct qp_sums summed; /* the ended QPs that are not among @qps */

	/* Of all processes, also the ended ones that are not among @processes. */
	uint64_t all_processes;
	uint64_t uncounted_contexts;
	uint64_t devx_qps;
	uint64_t refused_processes; /* they got no record */
	uint64_t refused_qps;
};

static inline uint64_t report_ns_between(const struct verbs_report *report, uint64_t start,
					 uint64_t end)
{
	return end > start ? (uint64_t)((double)(end - start) * report->ns_per_tick) : 0;
}

/* Room for an IPv6 address. */
#define ADDRESS_SIZE 48

/* An IP address, a GID or "lid12". Returns false if neither @gid nor @lid is known. */
bool format_gid_or_lid(const uint8_t gid[16], uint16_t lid, char text[ADDRESS_SIZE]);
/* In ticks. Returns false if no request has been timed. */
bool latency_quantile(const struct qp_record *record, double quantile, uint64_t *ticks);
/* The same in nanoseconds. Also returns false if a gap hides it. */
bool latency_quantile_ns(const struct verbs_report *report, const struct qp_record *record,
			 double quantile, uint64_t *ns);
/* Returns false if the counter is unknown. */
bool report_counter(const struct qp_record *record, const struct qp_counter *counter,
		    uint64_t *value);
/* Whether its latencies and what its queues hold are known. */
bool are_requests_seen(const struct qp_record *record);
/* The age of the oldest signalled request that is outstanding. Returns false if there is none. */
bool oldest_request_ns(const struct verbs_report *report, const struct reported_qp *qp,
		       uint64_t *ns);
/* Such as "RC", "RTS" and "write". */
const char *qp_type_name(const struct qp_identity *identity);
const char *qp_state_name(uint32_t state);
const char *operation_name(enum operation operation);

#endif
