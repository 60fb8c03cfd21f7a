// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "bypass.h"

static bool has_seen_post(const struct bypass *bypass, const struct tracked_qp *qp,
			  enum traced_queue queue)
{
	if (queue == TRACED_RECEIVES)
		return was_posted_to(&qp->receive);
	/* A vendor's own requests, such as mlx5's for memory keys, pass only ibv_wr_start(). */
	return was_posted_to(&qp->send) || RECORD_GET(qp->known_wr_complete) ||
	       bypass->has_bound_window;
}

static bool has_seen_any_post(const struct bypass *bypass, const struct tracked_qp *qp)
{
	return has_seen_post(bypass, qp, TRACED_SENDS) ||
	       has_seen_post(bypass, qp, TRACED_RECEIVES);
}

/* The hooks note a post before the provider writes it, so they are asked after the memory. */
static bool has_unseen_post(const struct bypass *bypass, const struct tracked_qp *qp,
			    enum traced_queue queue)
{
	if (has_seen_post(bypass, qp, queue) ||
	    traces_digest(&bypass->traces, queue) == bypass->digests[queue])
		return false;
	atomic_thread_fence(memory_order_acquire);
	return !has_seen_post(bypass, qp, queue);
}

static bool has_unseen_completion(struct bypass *bypass, const struct tracked_qp *qp)
{
	uint32_t before = bypass->completions;

	if (has_seen_any_post(bypass, qp))
		return false;
	/* The count falls when other QPs' completions overwrite old ones. */
	bypass->completions = traces_count_completions(&bypass->traces, qp);
	atomic_thread_fence(memory_order_acquire);
	return bypass->completions > before && !has_seen_any_post(bypass, qp);
}

/* Under the lock. */
static void look(struct bypass *bypass, struct tracked_qp *qp)
{
	if (bypass->pauses)
		return;
	if (has_unseen_post(bypass, qp, TRACED_SENDS) ||
	    has_unseen_post(bypass, qp, TRACED_RECEIVES) || has_unseen_completion(bypass, qp))
		mark_gap(qp->record, GAP_DIRECT_QUEUES);
	else if (has_seen_post(bypass, qp, TRACED_SENDS) &&
		 has_seen_post(bypass, qp, TRACED_RECEIVES))
		bypass->is_looking = false;
}

/* Under the lock. */
static void remember(struct bypass *bypass, const struct tracked_qp *qp)
{
	for (enum traced_queue queue = 0; queue < TRACED_QUEUES; queue++)
		bypass->digests[queue] = traces_digest(&bypass->traces, queue);
	bypass->completions = traces_count_completions(&bypass->traces, qp);
}

/* A program can give the provider a GPU's memory. The kernel fails where a load would fault. */
static int check_readable(const struct traces *traces)
{
	int ends[2], error = 0;

	if (pipe2(ends, O_CLOEXEC))
		return errno;
	for (size_t i = 0; i < traces->count && !error; i++)
		if (write(ends[1], traces->all[i].start, 1) < 0)
			error = errno;
	close(ends[0]);
	close(ends[1]);
	return error;
}

int bypass_start(struct bypass *bypass, struct tracked_qp *qp)
{
	struct traces traces;
	int error;

	if (RECORD_GET(bypass->has_started) || !traces_find(qp, &traces))
		return 0;
	error = check_readable(&traces);
	/* Then no verb can use the queues either. */
	if (error == EFAULT) {
		mark_gap(qp->record, GAP_DIRECT_QUEUES);
		return 0;
	}
	if (error)
		return error;

	tracking_lock();
	if (!bypass->has_started) {
		bypass->traces = traces;
		bypass->generation = tracking_generation;
		remember(bypass, qp);
		bypass->is_looking = true;
		RECORD_SET(bypass->has_started, true);
	}
	tracking_unlock();
	return 0;
}

/* Returns false, with no lock, if there is nothing to look at. */
static bool lock_if_looking(struct bypass *bypass)
{
	if (!bypass->is_looking || is_inherited(&bypass->generation))
		return false;
	pthread_mutex_lock(&bypass->lock);
	return true;
}

void bypass_check(struct bypass *bypass, struct tracked_qp *qp)
{
	if (!lock_if_looking(bypass))
		return;
	look(bypass, qp);
	pthread_mutex_unlock(&bypass->lock);
}

void bypass_pause(struct bypass *bypass, struct tracked_qp *qp)
{
	if (!lock_if_looking(bypass))
		return;
	look(bypass, qp);
	bypass->pauses++;
	pthread_mutex_unlock(&bypass->lock);
}

void bypass_resume(struct bypass *bypass, struct tracked_qp *qp)
{
	if (!lock_if_looking(bypass))
		return;
	/* It may have been started during the call. */
	if (bypass->pauses)
		bypass->pauses--;
	remember(bypass, qp);
	pthread_mutex_unlock(&bypass->lock);
}
