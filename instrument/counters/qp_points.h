/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The counters of QPs that are attached to one set. */
#ifndef HWCNT_COUNTERS_QP_POINTS_H
#define HWCNT_COUNTERS_QP_POINTS_H

#include "calls/calls.h"

struct qp_point;

struct qp_total {
	uint64_t value;
	bool has_missed; /* so that the value is too low */
};

struct qp_points {
	/* A change takes tracking_lock() and then this. A read takes this alone. */
	pthread_mutex_t lock;
	struct qp_point *points; /* of the QPs that exist */
	struct qp_total *ended; /* by index: what the others had counted */
	size_t ended_count;
};

/* For a struct recorder. */
struct qp_record *open_counted_qp(struct tracked_qp *qp);
void close_counted_qp(struct tracked_qp *qp);

struct bypass *bypass_of(const struct tracked_qp *qp);

/* These return 0 or an errno, as hwcntdv_attach_qp_counter() and ibv_read_counters() do. */

int qp_points_attach(struct qp_points *points, struct tracked_context *context, struct ibv_qp *ibv,
		     const char *name, uint32_t index);
/* Sets all of @values. */
int qp_points_read(struct qp_points *points, uint64_t *values, uint32_t nvalues);

void qp_points_free(struct qp_points *points);

#endif
