// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What follows when a QP changes its state, or one of its work requests fails. */
#include "provider.h"

void hwcnt_report(struct hwcnt_qp *qp, u32 completions, u32 notice)
{
	struct hwcnt_cmd_report cmd = { .completions = completions, .notice = notice };

	/* This fails only if the device has gone, which the program hears of by itself. */
	hwcnt_command(to_context(qp->ibv.context), HWCNT_OP_REPORT, &cmd, sizeof(cmd), 0, qp);
}

static void flush_receives(struct hwcnt_qp *qp)
{
	struct hwcnt_receive_queue *queue = &qp->receives;
	/* The firmware has counted a completion for each buffer that it gave a frame. */
	u32 unused = queue->ring ? queue->buffers.posted - hwcnt_load(&queue->ring->delivered) : 0;

	if (unused)
		hwcnt_report(qp, unused, HWCNT_NOTICE_FAILURE);
}

void hwcnt_enter_state(struct hwcnt_qp *qp, enum ibv_qp_state state)
{
	if (atomic_exchange(&qp->state, state) != IBV_QPS_ERR && state == IBV_QPS_ERR &&
	    !qp->ibv.srq)
		flush_receives(qp);
}

void hwcnt_fail_qp(struct hwcnt_qp *qp)
{
	struct hwcnt_context *owner = to_context(qp->ibv.context);

	pthread_mutex_lock(&qp->lock);
	if (qp->state != IBV_QPS_ERR) {
		owner->transport->modify_qp(owner->session, qp, IBV_QPS_ERR, IBV_QP_STATE);
		hwcnt_enter_state(qp, IBV_QPS_ERR);
	}
	pthread_mutex_unlock(&qp->lock);
}
