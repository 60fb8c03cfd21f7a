/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Whose traffic it is: a port's QPs and workloads, and the sums of their counters. */
#ifndef LIBHWCNT_WORKLOADS_H
#define LIBHWCNT_WORKLOADS_H

#include <libhwcnt/snapshot.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Queue pairs, with HWCNT_FROM_QPS. */

struct hwcnt_qp {
	uint32_t number;
	uint32_t pid; /* 0 for the kernel's own, which have an owner, and if it cannot be seen */
	const char *owner; /* the command or the kernel module, or NULL if unknown */
	const char *type;
	const char *state;
	/* The set that "rdma statistic qp" bound it to, or NULL. The port's values include it. */
	const struct hwcnt_values *counter_set;
	uint32_t counter_set_id;
};

const struct hwcnt_qp *hwcnt_port_get_qp(const struct hwcnt_port *port, size_t index);

#define HWCNT_DEFAULT_QP_RATE 20000

/* Asking for a QP costs a card a firmware command. A snapshot waits, so as to keep to this rate. */
int hwcnt_reader_set_qp_rate(struct hwcnt_reader *reader, unsigned int per_second);

/* Workloads. */

enum hwcnt_by {
	HWCNT_BY_QP = 1,
	HWCNT_BY_PROCESS,
	HWCNT_BY_JOB, /* of Slurm */
	HWCNT_BY_POD,
	HWCNT_BY_UNIT, /* of systemd */
	HWCNT_BY_USER,
	HWCNT_BY_PROGRAM, /* all that descend from the caller */
};

enum hwcnt_workload_flags {
	/* Otherwise a workload leaves the snapshots soon after its end. */
	HWCNT_KEEP_ENDED = 1 << 0,
};

/* What does not apply, or is unknown, is NULL or 0. */
struct hwcnt_workload {
	/* Common names only: totals since the reader first saw it, or a difference's growth. */
	const struct hwcnt_values *values;
	const char *job;
	const char *step;
	const char *pod; /* its UID, if its name is unknown */
	const char *pod_namespace;
	const char *unit;
	const char *user;
	const char *command; /* or the kernel module */
	const char *peer;
	uint32_t pid;
	uint32_t qp;
	bool is_kernel;
	bool is_program;
	bool has_ended;

	/* The last of a port has what is no other's. */
	bool is_unattributed;
	uint32_t left_out; /* QPs and open devices whose workloads are past the limit */
	const char *failure; /* why the QPs could not be read */
	uint64_t read_within_ns; /* or a PSN may wrap unseen; 0 if there is no hurry */
};

/* Shares each port's counters out among at most @limit workloads at a time. 0 is no limit. */
int hwcnt_reader_set_workloads(struct hwcnt_reader *reader, enum hwcnt_by by, unsigned int flags,
			       size_t limit);
/* Oldest first. A snapshot that was loaded has none. */
const struct hwcnt_workload *hwcnt_port_get_workload(const struct hwcnt_port *port, size_t index);

/* The columns ERRORS and CONGESTION of the hwcnt command. */

enum hwcnt_sum_type {
	HWCNT_SUM_ERRORS,
	HWCNT_SUM_CONGESTION,
};

struct hwcnt_sum {
	uint64_t value;
	double rate; /* a second, in a difference */
	/*
	 * HWCNT_VALUE_APPROXIMATE, _SATURATED or _RESET if a term has that flag. For errors, also
	 * _OTHER_ERROR or _UNKNOWN if the sum leaves such counters out.
	 */
	uint32_t flags;
};

/*
 * Adds up the counters of @port, or of its @workload if that is not NULL, and counts no event
 * twice. Returns false if there are none to add. The flags are set even then.
 */
bool hwcnt_port_sum(const struct hwcnt_port *port, const struct hwcnt_workload *workload,
		    enum hwcnt_sum_type type, struct hwcnt_sum *sum);

#ifdef __cplusplus
}
#endif

#endif
