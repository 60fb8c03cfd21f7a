// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Completion counters, of which the firmware knows nothing: requests complete in the process. */
#include <stdlib.h>
#include <string.h>

#include <utlist.h>

#include "provider.h"

static struct hwcnt_comp_cntr *to_cntr(struct abi_comp_cntr *abi)
{
	return (struct hwcnt_comp_cntr *)abi;
}

static u32 offered_ops(const struct hwcnt_context *context)
{
	if (has_rdma(context))
		return (1 << ABI_CNTR_OPS) - 1;
	return 1 << ABI_CNTR_SEND | 1 << ABI_CNTR_RECV;
}

int hwcnt_query_comp_cntr_caps(struct ibv_context *context, struct abi_cntr_caps *caps,
			       size_t caps_size)
{
	if (caps_size < sizeof(*caps))
		return EINVAL;
	memset(caps, 0, caps_size);
	caps->max_value = UINT64_MAX;
	caps->max_counters = HWCNT_MAX_COMP_CNTRS;
	caps->ops = offered_ops(to_context(context));
	return 0;
}

struct abi_comp_cntr *hwcnt_create_comp_cntr(struct ibv_context *context,
					     struct abi_cntr_init *attr)
{
	atomic_uint *count = &to_context(context)->ncntrs;
	struct hwcnt_comp_cntr *cntr;

	if (attr->comp_mask || attr->flags || attr->type > ABI_CNTR_BYTES)
		return fail_with(EOPNOTSUPP);
	cntr = ++*count > HWCNT_MAX_COMP_CNTRS ? NULL : calloc(1, sizeof(*cntr));
	if (!cntr) {
		--*count;
		return fail_with(ENOMEM);
	}
	cntr->abi.context = context;
	cntr->counts_bytes = attr->type == ABI_CNTR_BYTES;
	return &cntr->abi;
}

int hwcnt_destroy_comp_cntr(struct abi_comp_cntr *abi)
{
	if (to_cntr(abi)->users)
		return EBUSY;
	to_context(abi->context)->ncntrs--;
	free(abi);
	return 0;
}

static int attach(struct hwcnt_qp *qp, struct hwcnt_comp_cntr *cntr, u32 ops)
{
	if (qp->state != IBV_QPS_RESET && qp->state != IBV_QPS_INIT)
		return EINVAL;
	for (int op = 0; op < ABI_CNTR_OPS; op++)
		if (ops & 1 << op && qp->cntrs[op])
			return EBUSY;
	for (int op = 0; op < ABI_CNTR_OPS; op++) {
		if (!(ops & 1 << op))
			continue;
		qp->cntrs[op] = cntr;
		cntr->users++;
	}
	if (is_raw_qp(qp) && ops & 1 << ABI_CNTR_RECV) {
		DL_APPEND2(cntr->receivers, qp, prev_counted, next_counted);
		cntr->has_receivers = true;
	}
	return 0;
}

int hwcnt_attach_comp_cntr(struct ibv_qp *qp, struct abi_comp_cntr *abi,
			   struct abi_cntr_attach *attr)
{
	struct hwcnt_context *context = to_context(qp->context);
	int error;

	if (attr->comp_mask || attr->ops & ~offered_ops(context))
		return EOPNOTSUPP;
	if (!attr->ops || abi->context != qp->context)
		return EINVAL;
	pthread_mutex_lock(&context->cntr_lock);
	error = attach(to_qp(qp), to_cntr(abi), attr->ops);
	pthread_mutex_unlock(&context->cntr_lock);
	return error;
}

void hwcnt_detach_comp_cntrs(struct hwcnt_qp *qp)
{
	struct hwcnt_context *context = to_context(qp->ibv.context);
	struct hwcnt_comp_cntr *receives = qp->cntrs[ABI_CNTR_RECV];

	if (receives && is_raw_qp(qp)) {
		pthread_mutex_lock(&context->cntr_lock);
		DL_DELETE2(receives->receivers, qp, prev_counted, next_counted);
		receives->has_receivers = receives->receivers != NULL;
		pthread_mutex_unlock(&context->cntr_lock);
	}
	for (int op = 0; op < ABI_CNTR_OPS; op++)
		if (qp->cntrs[op])
			qp->cntrs[op]->users--;
}

/* Returns whether any of the QPs has a buffer left for a frame. */
static bool complete_raw_receives(struct hwcnt_comp_cntr *cntr)
{
	struct hwcnt_context *context = to_context(cntr->abi.context);
	bool is_waiting = false;

	pthread_mutex_lock(&context->cntr_lock);
	for (struct hwcnt_qp *qp = cntr->receivers; qp; qp = qp->next_counted) {
		struct hwcnt_cq *cq = to_cq(qp->ibv.recv_cq);

		pthread_mutex_lock(&cq->lock);
		hwcnt_complete_counted_receives(qp);
		is_waiting |= hwcnt_awaits_frames(qp);
		pthread_mutex_unlock(&cq->lock);
	}
	pthread_mutex_unlock(&context->cntr_lock);
	return is_waiting;
}

/* A program may wait on a counter and never poll, so this does the work that a poll would. */
static struct hwcnt_comp_cntr *up_to_date(struct abi_comp_cntr *abi)
{
	struct hwcnt_context *context = to_context(abi->context);
	const struct hwcnt_transport *transport = context->transport;
	struct hwcnt_comp_cntr *cntr = to_cntr(abi);

	if (cntr->has_receivers && complete_raw_receives(cntr) && transport->want_frames) {
		transport->want_frames(context->session, true);
		complete_raw_receives(cntr);
	}
	if (transport->make_progress)
		transport->make_progress(NULL);
	return cntr;
}

int hwcnt_read_comp_cntr(struct abi_comp_cntr *abi, uint64_t *value)
{
	*value = up_to_date(abi)->completed;
	return 0;
}

int hwcnt_read_err_comp_cntr(struct abi_comp_cntr *abi, uint64_t *value)
{
	*value = up_to_date(abi)->errors;
	return 0;
}

/* Frames that have already arrived belong to the old value. */
int hwcnt_set_comp_cntr(struct abi_comp_cntr *abi, uint64_t value)
{
	complete_raw_receives(to_cntr(abi));
	to_cntr(abi)->completed = value;
	return 0;
}

int hwcnt_set_err_comp_cntr(struct abi_comp_cntr *abi, uint64_t value)
{
	complete_raw_receives(to_cntr(abi));
	to_cntr(abi)->errors = value;
	return 0;
}

int hwcnt_inc_comp_cntr(struct abi_comp_cntr *abi, uint64_t amount)
{
	to_cntr(abi)->completed += amount;
	return 0;
}

int hwcnt_inc_err_comp_cntr(struct abi_comp_cntr *abi, uint64_t amount)
{
	to_cntr(abi)->errors += amount;
	return 0;
}
