/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A port's counters, shared out among its workloads. */
#ifndef HWCNT_MODEL_SHARES_H
#define HWCNT_MODEL_SHARES_H

#include "values.h"

/* clang-format off */
/* Of struct hwcnt_workload, with their keys in JSON. */
#define WORKLOAD_TEXTS(X) \
	X(job, "job") X(step, "step") X(pod, "pod") X(pod_namespace, "namespace") X(unit, "unit") \
	X(user, "user") X(command, "command") X(peer, "peer")
/* clang-format on */

/* Who a workload is. The reader and its snapshots share it. */
struct identity {
	atomic_uint users;
	struct hwcnt_workload workload; /* its texts are owned */
};

/* A pass is one reading of a port's QPs. They count from 1, and 0 is none. */
struct share {
	enum definition_id definition;
	uint32_t estimated_at; /* the latest pass for which it has only an estimate */
	uint32_t missed_at; /* and for which it has nothing */
	const char *reason; /* for that */
	/* The latest before it was followed in which the port counted what may be its own. */
	uint32_t unseen_at;
	const char *part_of; /* as in the port's value */
	uint64_t total;
	/*
	 * The running difference between two counts that must agree for @total to be exact. They
	 * are read at different times, so it is judged over a whole interval, and not pass by pass.
	 */
	uint64_t imbalance;
};

struct workload_row {
	struct hwcnt_workload workload;
	struct identity *identity; /* NULL for what is unattributed */
	uint64_t id; /* rises from row to row */
	struct share *shares; /* one for each value, unless this is a difference */
	struct hwcnt_values values;
};

struct workloads {
	uint64_t ledger; /* passes, ids and totals compare only within one */
	uint32_t pass; /* 0 if it failed */
	struct workload_row *rows; /* none unless they were asked for. The last is unattributed */
	size_t count;
};

/* Copies the texts, and escapes what is not UTF-8. Returns NULL if memory runs out. */
struct identity *identity_new(const struct hwcnt_workload *workload);
void identity_release(struct identity *identity);

/* Each returns NULL or false if memory runs out. */
struct workload_row *workloads_add(struct workloads *workloads, struct identity *identity,
				   uint64_t id);
/* Shares come in the vocabulary's order. The value is unavailable if @is_missing. */
bool row_add_share(struct workload_row *row, const struct share *share, bool is_missing);
/*
 * An RDMA READ takes a PSN for each packet that comes back. Returns how many of the @claimed
 * packets of one direction seem to be those. The port has counted @counted, and @opposite the other
 * way. PSNs are read after the port, and so may be @lead ahead of it.
 */
uint64_t psns_of_reads(uint64_t claimed, uint64_t counted, uint64_t opposite, uint64_t lead);
/* Nothing shows whose those are. Returns why @estimate must then be left out, or NULL. */
const char *spoilt_by_reads(uint64_t estimate, uint64_t reads);
/* @before is NULL unless it is of the same port and reader. @port has the port's growth. */
bool workloads_diff(const struct workloads *before, const struct workloads *after,
		    const struct hwcnt_values *port, uint64_t interval_ns,
		    struct workloads *difference);

void workloads_seal(struct workloads *workloads);
void workloads_free(struct workloads *workloads);

#endif
