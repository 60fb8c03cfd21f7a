// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <endian.h>

#include "calls/direct_objects.h"
#include "calls/drivers.h"
#include "hwcnt_loader.h"
#include "traces.h"

/* A doorbell record counts in 16 bits and may be back at its start, so a WQE is watched too. */
#define DOORBELL_SIZE 4
#define SEND_WQE_SIZE 64
#define RECEIVE_WQE_SIZE 16

/* Room for the members that later releases have. They are written only if a mask asks. */
#define LATER_MEMBERS 16

struct mlx5_queues {
	const uint32_t *doorbells; /* that of the receive queue, then that of the send queue */
	struct {
		const void *start;
		uint32_t entries;
		uint32_t stride;
	} send, receive;
	uint64_t unused[LATER_MEMBERS];
};

struct mlx4_queues {
	const void *receive_doorbell;
	void *unused_send_doorbell;
	uint32_t unused_number;
	struct {
		uint32_t entries;
		int shift;
		int offset;
	} send, receive;
	const char *buffer;
	uint64_t unused[LATER_MEMBERS];
};

struct efa_cq {
	uint64_t mask;
	const void *start;
	uint32_t entry_size;
	uint32_t entries;
};

/* How each of its entries starts. */
struct efa_completion {
	uint16_t request;
	uint8_t status;
	uint8_t flags;
	uint16_t qp_number;
};

#define EFA_QUEUE_TYPE 0x06 /* 0 in an entry that was never written */
#define EFA_UNSOLICITED 0x80 /* a write with an immediate that took no receive */

static void add(struct traces *traces, enum traced_queue queue, const void *start, uint32_t size)
{
	traces->all[traces->count++] = (struct trace){ queue, start, size, 0 };
}

/* Not by dlsym(), which under "hwcnt stat --verbs" gives a stand-in that marks the QP. */
static void *find_vendor_call(const struct tracked_qp *qp, const char *name)
{
	return loader_function_beside(qp->context->real.query_qp, name);
}

/* The same for a CQ would keep the provider from cleaning it. */
static bool get_queues(const struct tracked_qp *qp, const char *name, void *layout)
{
	int (*init_obj)(struct direct_objects *, uint64_t) = find_vendor_call(qp, name);
	struct direct_objects objects = { .qp = qp->ibv, .qp_layout = layout };

	return init_obj && !init_obj(&objects, OBJECT_QP);
}

static void find_mlx5(const struct tracked_qp *qp, struct traces *traces)
{
	struct mlx5_queues queues = {};

	/* A DC target has no queues, and the call would crash. */
	if ((qp->type == IBV_QPT_DRIVER && qp->has_srq) ||
	    !get_queues(qp, "mlx5dv_init_obj", &queues))
		return;
	if (queues.send.entries) {
		add(traces, TRACED_SENDS, &queues.doorbells[1], DOORBELL_SIZE);
		add(traces, TRACED_SENDS, queues.send.start, SEND_WQE_SIZE);
	}
	if (queues.receive.entries) {
		add(traces, TRACED_RECEIVES, &queues.doorbells[0], DOORBELL_SIZE);
		add(traces, TRACED_RECEIVES, queues.receive.start, RECEIVE_WQE_SIZE);
	}
}

/* Its send doorbell is on the card. */
static void find_mlx4(const struct tracked_qp *qp, struct traces *traces)
{
	struct mlx4_queues queues = {};

	if (!get_queues(qp, "mlx4dv_init_obj", &queues))
		return;
	if (queues.send.entries)
		add(traces, TRACED_SENDS, queues.buffer + queues.send.offset, SEND_WQE_SIZE);
	if (queues.receive.entries) {
		add(traces, TRACED_RECEIVES, queues.receive_doorbell, DOORBELL_SIZE);
		add(traces, TRACED_RECEIVES, queues.buffer + queues.receive.offset,
		    RECEIVE_WQE_SIZE);
	}
}

/* Its send queue and its doorbells are on the card. */
static void find_efa(const struct tracked_qp *qp, struct ibv_cq *ibv, struct traces *traces)
{
	int (*query)(struct ibv_cq *, struct efa_cq *, uint32_t) =
		find_vendor_call(qp, "efadv_query_cq");
	struct efa_cq cq = {};

	if (query && !query(ibv, &cq, sizeof(cq)))
		traces->all[traces->count++] =
			(struct trace){ TRACED_EFA_CQ, cq.start, cq.entries * cq.entry_size,
					cq.entry_size };
}

bool traces_find(const struct tracked_qp *qp, struct traces *traces)
{
	struct ibv_qp *ibv = qp->ibv;

	traces->count = 0;
	/* An RSS QP or an XRC target has no queues. */
	if (!ibv->send_cq)
		return false;
	switch (qp->context->table.driver_id) {
	case RDMA_DRIVER_MLX5:
		find_mlx5(qp, traces);
		break;
	case RDMA_DRIVER_MLX4:
		find_mlx4(qp, traces);
		break;
	case RDMA_DRIVER_EFA:
		find_efa(qp, ibv->send_cq, traces);
		if (ibv->recv_cq && ibv->recv_cq != ibv->send_cq)
			find_efa(qp, ibv->recv_cq, traces);
		break;
	default:
		break;
	}
	return traces->count;
}

/* FNV-1a, a word at a time. */
uint64_t traces_digest(const struct traces *traces, enum traced_queue queue)
{
	uint64_t digest = UINT64_C(0xcbf29ce484222325);

	for (const struct trace *trace = traces->all; trace < traces->all + traces->count;
	     trace++) {
		const uint32_t *words = trace->start;

		if (trace->queue != queue)
			continue;
		for (size_t i = 0; i < trace->size / sizeof(*words); i++)
			digest = (digest ^ RECORD_GET(words[i])) * UINT64_C(0x100000001b3);
	}
	return digest;
}

/* The card may be writing the entry, so its flags must be the same before and after. */
static bool is_completion_of(const struct efa_completion *entry, uint32_t qp_number)
{
	uint8_t flags = __atomic_load_n(&entry->flags, __ATOMIC_ACQUIRE);

	return flags & EFA_QUEUE_TYPE && !(flags & EFA_UNSOLICITED) &&
	       le16toh(__atomic_load_n(&entry->qp_number, __ATOMIC_ACQUIRE)) == qp_number &&
	       __atomic_load_n(&entry->flags, __ATOMIC_ACQUIRE) == flags;
}

uint32_t traces_count_completions(const struct traces *traces, const struct tracked_qp *qp)
{
	uint32_t count = 0;

	/* A device that is gone lets a CQ be destroyed before its QPs. */
	if (!qp->send_cq->ibv || (qp->receive_cq && !qp->receive_cq->ibv))
		return 0;
	for (const struct trace *trace = traces->all; trace < traces->all + traces->count;
	     trace++) {
		const char *start = trace->start;

		if (trace->queue != TRACED_EFA_CQ)
			continue;
		for (uint32_t offset = 0; offset < trace->size; offset += trace->entry_size)
			count += is_completion_of((const void *)(start + offset), qp->number);
	}
	return count;
}
