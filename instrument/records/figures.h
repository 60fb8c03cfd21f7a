/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The figures that follow from a QP's record. */
#ifndef HWCNT_RECORDS_FIGURES_H
#define HWCNT_RECORDS_FIGURES_H

#include <stddef.h>

#include "records.h"

/* A counter of hwcntdv_attach_qp_counter() and of "hwcnt stat --verbs --json". */
struct qp_counter {
	const char *name;
	size_t offset; /* in struct qp_record */
	uint32_t spoiled_by; /* enum qp_gap */
};

#define QP_COUNTERS 11

extern const struct qp_counter qp_counters[QP_COUNTERS];

static inline uint64_t qp_counter_read(const struct qp_counter *counter,
				       const struct qp_record *record)
{
	return RECORD_GET(*(const uint64_t *)((const char *)record + counter->offset));
}

/* Changes with each post and each completion. */
uint64_t count_activity(const struct qp_record *record);

/* The requests that are not known to have completed. */
uint64_t queue_outstanding(const struct queue_record *queue);
/* Those of them that no signalled request follows, so that no completion will tell of them. */
uint64_t queue_unconfirmed(const struct queue_record *queue);
/*
 * The oldest signalled request that is outstanding. Returns false if there is none. If only its
 * time is known, its is_signalled is false.
 */
bool queue_oldest(const struct queue_record *queue, struct request *oldest);

#endif
