// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "fake_verbs.h"
#include "roce_qp.h"
#include "target.h"

static struct hwcnt_fw_cq *arming_of(struct hwcnt_cq *cq)
{
	static struct hwcnt_fw_cq arming;

	arming = (struct hwcnt_fw_cq){};
	return &arming;
}

static void post_cq_event(struct hwcnt_cq *cq, enum hwcnt_cq_event event)
{
	REQUIRE(event == HWCNT_CQ_OVERRUN && cq->overrun);
}

static bool post_async_event(struct hwcnt_qp *qp, enum ibv_event_type type, void *object)
{
	REQUIRE(object == (type == IBV_EVENT_SRQ_LIMIT_REACHED ? (void *)qp->ibv.srq : qp));
	return true;
}

static struct ibv_cq *create_cq(struct hwcnt_cq *cq, u32 size)
{
	cq->entries = malloc(size * sizeof(*cq->entries));
	cq->mask = size - 1;
	cq->ibv.cqe = (int)size;
	return &cq->ibv;
}

/* Zeroes are an unlocked mutex or rwlock in glibc. */
void fake_pair_create(struct fake_pair *pair, enum ibv_qp_type type, u32 depth, u32 cq_size,
		      bool has_srq)
{
	static const struct roce_qp_host host = { arming_of, post_cq_event, post_async_event };

	fake_port_reset();
	*pair = (struct fake_pair){
		.srq = { .ibv.pd = &pair->pd.ibv, .limit = 2 },
		.pd = { .protection = &pair->pd, .regions = &pair->regions },
		.ah = { .ibv.context = &pair->context, .attr.port_num = HWCNT_PORT },
		.regions.rows = pair->rows,
		.attr = { .path_mtu = IBV_MTU_256,
			  .qkey = FAKE_QKEY,
			  .qp_access_flags = ALL_ACCESS,
			  .ah_attr.port_num = HWCNT_PORT,
			  .en_sqd_async_notify = 1,
			  .min_rnr_timer = 1,
			  .port_num = HWCNT_PORT,
			  .timeout = 14 },
	};
	REQUIRE(!hwcnt_alloc_buffers(&pair->srq.buffers, depth, FAKE_PIECES));
	for (struct fake_end *end = pair->ends; end < pair->ends + FAKE_PORT_ENDPOINTS; end++) {
		end->qp.ibv = (struct ibv_qp){
			.context = &pair->context,
			.pd = &pair->pd.ibv,
			.send_cq = create_cq(&end->send_cq, cq_size),
			.recv_cq = create_cq(&end->receive_cq, cq_size),
			.srq = has_srq ? &pair->srq.ibv : NULL,
			.qp_type = type,
		};
		end->qp.cap = (struct ibv_qp_cap){ depth, depth, FAKE_PIECES, FAKE_PIECES,
						   FAKE_INLINE_SIZE };
		end->qp.datagram_mtu = IBV_MTU_256;
		REQUIRE(!hwcnt_alloc_buffers(&end->qp.receives.buffers, depth, FAKE_PIECES));
		REQUIRE(!roce_qp_create(&end->qp, &host));
	}
}

void fake_pair_destroy(struct fake_pair *pair)
{
	for (struct fake_end *end = pair->ends; end < pair->ends + FAKE_PORT_ENDPOINTS; end++) {
		roce_qp_destroy(&end->qp);
		free(end->qp.receives.buffers.slots);
		free(end->send_cq.entries);
		free(end->receive_cq.entries);
	}
	free(pair->srq.buffers.slots);
	fake_port_reset();
}

u32 fake_pair_register(struct fake_pair *pair, const struct hwcnt_pd *pd, void *start,
		       size_t length, int access)
{
	u32 row = pair->regions.count++;

	pair->rows[row] = (struct hwcnt_region){
		.pd = pd,
		.start = start,
		.iova = (uintptr_t)start,
		.length = length,
		.key = row << HWCNT_KEY_SHIFT | 1,
		.access = access,
	};
	return pair->rows[row].key;
}

static int find_mask(const struct hwcnt_qp *qp, enum ibv_qp_state state)
{
	bool is_rc = qp->ibv.qp_type == IBV_QPT_RC, is_ud = qp->ibv.qp_type == IBV_QPT_UD;

	if (state == IBV_QPS_INIT)
		return IBV_QP_PKEY_INDEX | IBV_QP_PORT |
		       (is_ud ? IBV_QP_QKEY : IBV_QP_ACCESS_FLAGS);
	if (state == IBV_QPS_RTR && !is_ud)
		return IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
		       (is_rc ? IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER : 0);
	if (state == IBV_QPS_RTS && qp->state == IBV_QPS_RTR)
		return IBV_QP_SQ_PSN | (is_rc ? IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
							IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC :
						0);
	return state == IBV_QPS_SQD ? IBV_QP_EN_SQD_ASYNC_NOTIFY : 0;
}

int fake_pair_move(struct fake_pair *pair, u32 index, enum ibv_qp_state state)
{
	struct hwcnt_qp *qp = &pair->ends[index].qp;

	pair->attr.qp_state = state;
	pair->attr.dest_qp_num = pair->ends[!index].qp.ibv.qp_num;
	return qp->ops->modify(qp, &pair->attr, IBV_QP_STATE | find_mask(qp, state));
}

void fake_pair_connect(struct fake_pair *pair)
{
	for (int state = IBV_QPS_INIT; state <= IBV_QPS_RTS; state++)
		for (u32 i = 0; i < FAKE_PORT_ENDPOINTS; i++)
			REQUIRE(!fake_pair_move(pair, i, state));
}

int fake_post_receive(struct hwcnt_qp *qp, struct ibv_recv_wr *wr)
{
	struct ibv_recv_wr *bad;

	if (qp->ibv.srq)
		return hwcnt_add_buffers(buffers_of(qp), &wr);
	return qp->ops->post_recv(qp, wr, &bad);
}

bool fake_poll(struct hwcnt_cq *cq, struct hwcnt_completion *completion)
{
	if (cq->tail == cq->head)
		return false;
	*completion = cq->entries[cq->tail++ & cq->mask];
	completion->qp->sends.retired += completion->retires;
	return true;
}
