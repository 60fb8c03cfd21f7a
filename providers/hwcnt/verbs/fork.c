// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The locks that a forked child inherits, and whose holders it does not. */
#include "provider.h"

static bool reclaim(pthread_mutex_t *mutex, int type)
{
	pthread_mutexattr_t attributes;

	if (!pthread_mutex_trylock(mutex))
		return !pthread_mutex_unlock(mutex);
	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_settype(&attributes, type);
	pthread_mutex_init(mutex, &attributes);
	pthread_mutexattr_destroy(&attributes);
	return false;
}

static bool reclaim_plain(pthread_mutex_t *mutex)
{
	return reclaim(mutex, PTHREAD_MUTEX_DEFAULT);
}

static bool reclaim_context(struct hwcnt_context *context)
{
	bool was_idle = !pthread_rwlock_tryrdlock(&context->regions.lock);

	context->regions.lock = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
	was_idle &= reclaim_plain(&context->ibv.mutex);
	was_idle &= reclaim_plain(&context->rss_lock);
	was_idle &= reclaim_plain(&context->cntr_lock);
	for (struct hwcnt_srq *srq = context->srqs; srq; srq = srq->next)
		was_idle &= reclaim_plain(&srq->lock);
	return reclaim_plain(&context->lock) && was_idle;
}

static bool reclaim_cq(struct hwcnt_cq *cq)
{
	bool was_idle = reclaim_plain(&cq->lock);

	was_idle &= reclaim_plain(&cq->ibv.mutex);
	return reclaim(&cq->batch_lock, PTHREAD_MUTEX_ERRORCHECK) && was_idle;
}

static bool reclaim_qp(struct hwcnt_qp *qp)
{
	bool was_idle = reclaim_plain(&qp->lock);

	if (qp->builder)
		was_idle &= reclaim_plain(hwcnt_builder_lock(qp->builder));
	return reclaim_plain(&qp->sends.lock) && was_idle;
}

bool hwcntdv_reclaim_locks(struct ibv_context *context, struct hwcnt_cq *cq, struct hwcnt_qp *qp)
{
	bool was_idle = !context || reclaim_context(to_context(context));

	was_idle &= !cq || reclaim_cq(cq);
	was_idle &= !qp || reclaim_qp(qp);
	return was_idle;
}
