/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * PDs, CQs, SRQs and QPs. Each starts with its public part.
 *
 * Locks nest in this order: the context's for completion counters or a builder's, the RoCE port's
 * or a send queue's, a CQ's, a QP's, an SRQ's or the context's for RSS, the regions'.
 */
#ifndef HWCNT_OBJECTS_H
#define HWCNT_OBJECTS_H

#include <pthread.h>
#include <sys/param.h>

#include <hwcnt/barrier.h>
#include <hwcnt/ioctl.h>
#include <hwcnt/ring.h>

#include "abi/private.h"

/* Of RC and UC QPs. */
#define HWCNT_MAX_RDMA_MESSAGE (1u << 30)
/* And atomics, at once. Soft-RoCE has as many, and perftest asks for its peer's limit. */
#define HWCNT_MAX_READS 128

/* A transport's own state for one of them. */
struct hwcnt_object;

/* A parent domain has the handle and the object of its protection domain. */
struct hwcnt_pd {
	struct ibv_pd ibv;
	struct hwcnt_object *object;
	struct hwcnt_pd *protection; /* itself, unless it is a parent domain */
	struct hwcnt_td *thread;
	struct hwcnt_regions *regions; /* its context's */
	atomic_uint users;
};

struct hwcnt_ah {
	struct ibv_ah ibv;
	struct ibv_ah_attr attr;
};

struct hwcnt_completion {
	u64 wr_id;
	u64 time_ns;
	struct hwcnt_qp *qp; /* of one that the CQ itself holds */
	u32 qp_number;
	u32 length;
	u32 tag;
	__be32 immediate;
	u32 source_qp;
	u32 retires; /* of a send: this many slots of its queue are free once it is polled */
	u8 status;
	u8 opcode;
	u8 flags; /* enum ibv_wc_flags */
	u8 service_level;
};

/*
 * Holds all completions but those of a raw packet QP's receives. They wait in that QP's ring, until
 * they are polled or their completion counter is read.
 */
struct hwcnt_cq {
	union {
		struct ibv_cq ibv;
		struct ibv_cq_ex ex;
		char reserved[ABI_CQ_SIZE];
	};
	struct hwcnt_object *object;
	struct hwcnt_pd *parent_domain;
	u32 vector;
	bool has_times;
	atomic_uint users;
	atomic_bool may_be_armed;

	pthread_mutex_t lock;
	struct hwcnt_qp
		*receivers; /* raw packet QPs: a circular list, from the one whose turn it is */
	struct hwcnt_completion *entries;
	u32 mask;
	u32 head;
	u32 tail;
	bool overrun;
	bool is_polled; /* since it was last armed */

	/* From ibv_start_poll() to ibv_end_poll(). */
	pthread_mutex_t batch_lock;
	struct hwcnt_completion current;
};

struct hwcnt_buffer {
	u64 wr_id;
	u32 count;
	struct ibv_sge pieces[];
};

/* One thread may post while another takes. */
struct hwcnt_buffers {
	char *slots;
	u32 stride;
	u32 mask;
	u32 depth;
	u32 max_pieces;
	u32 posted;
	u32 taken;
};

struct hwcnt_srq {
	struct ibv_srq ibv;
	pthread_mutex_t lock; /* also for what its QPs' rings are offered, and have completed */
	struct hwcnt_buffers buffers;
	u32 limit; /* with fewer buffers it raises an event, and this becomes 0 */
	atomic_uint events; /* that were raised */
	atomic_uint users;
	struct hwcnt_qp *qps; /* those of its users that are raw packet QPs */
	struct hwcnt_srq *prev, *next; /* among its context's */
};

struct hwcnt_receive_queue {
	/* Written under the QP's lock. */
	struct hwcnt_ring *_Atomic ring; /* without an SRQ, NULL until a buffer is posted */
	u32 ring_size;

	/* Posted under the QP's lock, and taken under the CQ's. Empty with an SRQ. */
	struct hwcnt_buffers buffers;

	/* Written under the CQ's lock. */
	u32 completed;
	u32 position;
	u32 produced; /* as last seen */
	bool has_failed; /* so the frames that follow in the ring are flushed */
};

struct hwcnt_pacer {
	/* Set without the send queue's lock, which a sender holds while it waits. */
	atomic_uint kbps; /* 0 for no limit */
	atomic_uint burst; /* bytes; 0 for the default */

	u32 charged_kbps; /* the rate by which full_ns was reckoned */
	u64 full_ns;
};

struct hwcnt_send_queue {
	pthread_mutex_t lock;
	struct hwcnt_send_piece *pieces;
	size_t room;
	u8 *copies; /* of the frames whose checksums are filled in; NULL until needed */
	u32 posted;
	u32 unsignaled;
	atomic_uint retired;
	struct hwcnt_pacer pacer;
};

struct hwcnt_comp_cntr {
	struct abi_comp_cntr abi;
	bool counts_bytes;
	_Atomic u64 completed;
	_Atomic u64 errors;

	/* Written under the context's lock for completion counters. */
	atomic_uint users; /* one for each operation of each QP */
	atomic_bool has_receivers;
	struct hwcnt_qp *receivers; /* the raw packet QPs whose receives it counts */
};

/* What each type of QP does in its own way. */
struct hwcnt_qp_ops {
	int (*post_send)(struct hwcnt_qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr);
	/* Takes all of the list, or none of it. */
	int (*post_whole)(struct hwcnt_qp *qp, struct ibv_send_wr *wr);
	int (*post_recv)(struct hwcnt_qp *qp, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr);
	int (*modify)(struct hwcnt_qp *qp, struct ibv_qp_attr *attr, int mask);
	/* Sets all of @attr but the capabilities and cur_qp_state. */
	int (*query)(struct hwcnt_qp *qp, struct ibv_qp_attr *attr);
};

struct hwcnt_qp {
	union {
		struct ibv_qp ibv;
		struct ibv_qp_ex ex;
		char reserved[ABI_QP_SIZE];
	};
	struct hwcnt_object *object;
	const struct hwcnt_qp_ops *ops;
	struct ibv_qp_cap cap;
	bool signal_all;
	struct hwcnt_qp *prev, *next; /* among its receive CQ's */
	struct hwcnt_qp *prev_sharer, *next_sharer; /* among its SRQ's */
	struct hwcnt_qp *prev_counted, *next_counted; /* among a completion counter's receivers */
	struct hwcnt_comp_cntr *cntrs[ABI_CNTR_OPS];

	pthread_mutex_t lock;
	_Atomic enum ibv_qp_state state;
	struct hwcnt_join *joins;
	struct hwcnt_receive_queue receives;
	struct hwcnt_send_queue sends;
	struct hwcnt_builder *builder; /* only with the ibv_wr_*() calls */
	struct roce_qp *roce; /* only of an RC, UC or UD QP, as are the next two */
	enum ibv_mtu datagram_mtu; /* the port's, when the QP was created */
	atomic_uint events; /* that were raised */
	struct hwcnt_rss *rss; /* only of an RSS QP */
	struct hwcnt_wq *wq; /* only of the QP that is behind a work queue */
	/*
	 * With the lock of its CQ held. A work queue has its own way. NULL once the ring has gone.
	 */
	int (*take_receives)(struct hwcnt_qp *qp, struct hwcnt_completion *completions, int wanted);
};

static inline struct hwcnt_pd *to_pd(struct ibv_pd *pd)
{
	return (struct hwcnt_pd *)pd;
}

static inline bool is_parent_domain(const struct hwcnt_pd *pd)
{
	return pd->protection != pd;
}

static inline struct hwcnt_cq *to_cq(struct ibv_cq *cq)
{
	return (struct hwcnt_cq *)cq;
}

static inline struct hwcnt_srq *to_srq(struct ibv_srq *srq)
{
	return (struct hwcnt_srq *)srq;
}

static inline struct hwcnt_qp *to_qp(struct ibv_qp *qp)
{
	return (struct hwcnt_qp *)qp;
}

static inline bool is_raw_qp(const struct hwcnt_qp *qp)
{
	return qp->ibv.qp_type == IBV_QPT_RAW_PACKET;
}

static inline u32 power_of_two_from(u32 least)
{
	return least > 1 ? 2u << (31 - __builtin_clz(least - 1)) : 1;
}

static inline u64 total_length(const struct ibv_send_wr *wr)
{
	u64 length = 0;

	for (int i = 0; i < wr->num_sge; i++)
		length += wr->sg_list[i].length;
	return length;
}

/*
 * @cntr may be NULL. The data must be in place, since a program may use it once it sees the count.
 * Under the lock that adds a completion to its CQ, a program that has seen either finds the other.
 */
static inline void hwcnt_count_completion(struct hwcnt_comp_cntr *cntr, enum ibv_wc_status status,
					  u32 length)
{
	if (!cntr)
		return;
	if (status)
		cntr->errors++;
	else
		cntr->completed += cntr->counts_bytes ? length : 1;
}

static inline bool hwcnt_cq_is_full(const struct hwcnt_cq *cq)
{
	return cq->head - cq->tail == (u32)cq->ibv.cqe;
}

/* With the CQ's lock held. False if the CQ has overrun. */
static inline bool hwcnt_cq_add(struct hwcnt_cq *cq, const struct hwcnt_completion *completion)
{
	if (hwcnt_cq_is_full(cq))
		cq->overrun = true;
	if (!cq->overrun)
		cq->entries[cq->head++ & cq->mask] = *completion;
	return !cq->overrun;
}

static inline void hwcnt_cq_forget(struct hwcnt_cq *cq, const struct hwcnt_qp *qp)
{
	u32 kept;

	pthread_mutex_lock(&cq->lock);
	kept = cq->tail;
	for (u32 i = cq->tail; i != cq->head; i++)
		if (cq->entries[i & cq->mask].qp != qp)
			cq->entries[kept++ & cq->mask] = cq->entries[i & cq->mask];
	cq->head = kept;
	pthread_mutex_unlock(&cq->lock);
}

/* An event points to its object, which must last until the program has acknowledged it. */
static inline void await_acks(pthread_mutex_t *mutex, pthread_cond_t *cond,
			      const uint32_t *acknowledged, u32 reported)
{
	pthread_mutex_lock(mutex);
	while (*acknowledged != reported)
		pthread_cond_wait(cond, mutex);
	pthread_mutex_unlock(mutex);
}

#endif
