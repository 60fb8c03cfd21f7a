// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A point ends with its QP, and leaves only its value, so a set does not grow as QPs come and go.
 */
#include <errno.h>
#include <utlist.h>

#include "bypass.h"
#include "qp_points.h"
#include "records/figures.h"
#include "util/array.h"
#include "util/container.h"

struct counted_qp {
	struct qp_record record;
	struct qp_point *points;
	struct tracked_qp *tracked;
	struct bypass bypass;
};

struct qp_point {
	struct qp_points *owner;
	struct counted_qp *qp;
	const struct qp_counter *counter;
	uint32_t index;
	/* The record's, when this was attached. */
	uint64_t first_value;
	uint64_t first_unmatched;

	struct qp_point *prev, *next; /* of the owner */
	struct qp_point *prev_of_qp, *next_of_qp;
};

static struct counted_qp *counted(const struct tracked_qp *qp)
{
	return CONTAINER_OF(qp->record, struct counted_qp, record);
}

struct bypass *bypass_of(const struct tracked_qp *qp)
{
	return &counted(qp)->bypass;
}

static struct qp_total read_point(const struct qp_point *point)
{
	const struct qp_record *record = &point->qp->record;
	uint64_t value = qp_counter_read(point->counter, record) - point->first_value;
	uint32_t gaps = RECORD_GET(record->gaps);

	/* A request has succeeded, and its operation and length are unknown. */
	if (RECORD_GET(record->unmatched) != point->first_unmatched)
		gaps |= GAP_LOST_REQUESTS;
	return (struct qp_total){ value, gaps & point->counter->spoiled_by };
}

/* Under tracking_lock(). */
static void end_point(struct qp_point *point)
{
	struct qp_points *owner = point->owner;
	struct qp_total total = read_point(point);

	pthread_mutex_lock(&owner->lock);
	owner->ended[point->index].value += total.value;
	owner->ended[point->index].has_missed |= total.has_missed;
	DL_DELETE(owner->points, point);
	pthread_mutex_unlock(&owner->lock);
	DL_DELETE2(point->qp->points, point, prev_of_qp, next_of_qp);
	free(point);
}

struct qp_record *open_counted_qp(struct tracked_qp *qp)
{
	struct counted_qp *added = aligned_alloc(CACHE_LINE, sizeof(*added));

	if (!added)
		return NULL;
	memset(added, 0, sizeof(*added));
	added->tracked = qp;
	pthread_mutex_init(&added->bypass.lock, NULL);
	return &added->record;
}

void close_counted_qp(struct tracked_qp *qp)
{
	struct qp_point *point, *next;

	/* Its context is being closed. If it was destroyed instead, this is paused. */
	bypass_check(bypass_of(qp), qp);
	DL_FOREACH_SAFE2(counted(qp)->points, point, next, next_of_qp)
	end_point(point);
	free(counted(qp));
}

static const struct qp_counter *find_counter(const char *name)
{
	for (size_t i = 0; i < QP_COUNTERS; i++)
		if (!strcmp(qp_counters[i].name, name))
			return &qp_counters[i];
	return NULL;
}

/* An XRC initiator has no receive queue. A counter with no meaning is absent, and not 0. */
static bool has_completions(const struct ibv_qp *qp, const struct qp_counter *counter)
{
	if (!strncmp(counter->name, "receive_", strlen("receive_")))
		return qp->recv_cq;
	return qp->send_cq;
}

/* Under both locks. The room in "ended" is made now, since the end of a QP must not fail. */
static int add_point(struct qp_point *point)
{
	struct qp_points *owner = point->owner;

	while (owner->ended_count <= point->index)
		if (!APPEND(owner->ended, owner->ended_count))
			return ENOMEM;
	DL_APPEND(owner->points, point);
	DL_APPEND2(point->qp->points, point, prev_of_qp, next_of_qp);
	return 0;
}

static int attach_point(struct qp_points *points, struct counted_qp *qp,
			const struct qp_counter *counter, uint32_t index)
{
	struct qp_point *point = malloc(sizeof(*point));
	int error;

	if (!point)
		return ENOMEM;
	*point = (struct qp_point){
		.owner = points,
		.qp = qp,
		.counter = counter,
		.index = index,
		.first_value = qp_counter_read(counter, &qp->record),
		.first_unmatched = RECORD_GET(qp->record.unmatched),
	};
	tracking_lock();
	pthread_mutex_lock(&points->lock);
	error = add_point(point);
	pthread_mutex_unlock(&points->lock);
	tracking_unlock();
	if (error)
		free(point);
	return error;
}

int qp_points_attach(struct qp_points *points, struct tracked_context *context, struct ibv_qp *ibv,
		     const char *name, uint32_t index)
{
	const struct qp_counter *counter = find_counter(name);
	struct tracked_qp *qp;
	int error;

	if (!counter)
		return ENOENT;
	if (!has_completions(ibv, counter) || find_gaps(context, ibv) & counter->spoiled_by)
		return EOPNOTSUPP;
	error = track_qp(context, ibv, NULL, &qp);
	if (!error)
		error = bypass_start(bypass_of(qp), qp);
	if (error)
		return error;
	if (RECORD_GET(qp->record->gaps) & counter->spoiled_by)
		return EOPNOTSUPP;
	return attach_point(points, counted(qp), counter, index);
}

int qp_points_read(struct qp_points *points, uint64_t *values, uint32_t nvalues)
{
	const struct counted_qp *checked = NULL;
	const struct qp_point *point;
	bool has_missed = false;

	pthread_mutex_lock(&points->lock);
	for (size_t i = 0; i < nvalues; i++) {
		struct qp_total total = {};

		if (i < points->ended_count)
			total = points->ended[i];
		values[i] = total.value;
		has_missed |= total.has_missed;
	}
	DL_FOREACH(points->points, point) {
		struct qp_total total;

		if (point->index >= nvalues)
			continue;
		/* A QP's points usually follow each other. */
		if (point->qp != checked)
			bypass_check(&point->qp->bypass, point->qp->tracked);
		checked = point->qp;
		total = read_point(point);
		values[point->index] += total.value;
		has_missed |= total.has_missed;
	}
	pthread_mutex_unlock(&points->lock);
	return has_missed ? ENODATA : 0;
}

void qp_points_free(struct qp_points *points)
{
	struct qp_point *point, *next;

	tracking_lock();
	DL_FOREACH_SAFE(points->points, point, next)
		end_point(point);
	tracking_unlock();
	free(points->ended);
}
