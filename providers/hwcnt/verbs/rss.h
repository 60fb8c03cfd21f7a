/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Work queues, indirection tables and RSS QPs, of which the firmware knows nothing. */
#ifndef HWCNT_RSS_H
#define HWCNT_RSS_H

#include "provider.h"

#define HWCNT_MAX_TABLES 65536
#define HWCNT_MAX_LOG_TABLE_SIZE 11
#define HWCNT_HASH_KEY_SIZE 40
#define HWCNT_HASH_FIELDS                                                             \
	(IBV_RX_HASH_SRC_IPV4 | IBV_RX_HASH_DST_IPV4 | IBV_RX_HASH_SRC_IPV6 |         \
	 IBV_RX_HASH_DST_IPV6 | IBV_RX_HASH_SRC_PORT_TCP | IBV_RX_HASH_DST_PORT_TCP | \
	 IBV_RX_HASH_SRC_PORT_UDP | IBV_RX_HASH_DST_PORT_UDP)
#define HWCNT_RSS_ATTRS (IBV_QP_INIT_ATTR_IND_TABLE | IBV_QP_INIT_ATTR_RX_HASH)

struct hwcnt_hash {
	u8 key[HWCNT_HASH_KEY_SIZE];
	u32 fields; /* enum ibv_rx_hash_fields */
};

/* A frame that has left its ring, and is not yet in a buffer. */
struct hwcnt_held_frame {
	struct hwcnt_held_frame *prev, *next;
	struct hwcnt_completion completion;
	u8 bytes[];
};

struct hwcnt_wq {
	struct ibv_wq ibv;
	/* Has its number, state, buffers and place in the CQ. The transport sees it in RESET. */
	struct hwcnt_qp *qp;
	atomic_uint tables;

	/* Under the context's lock for RSS. The count includes those that a poll is copying. */
	struct hwcnt_held_frame *frames;
	u32 nframes;
};

struct hwcnt_table {
	struct ibv_rwq_ind_table ibv;
	atomic_uint users;
	u32 size;
	u32 nmembers;
	struct hwcnt_wq **members; /* each of the entries' work queues, once */
	struct hwcnt_wq *entries[];
};

struct hwcnt_rss {
	struct hwcnt_qp *qp;
	struct ibv_cq *cq; /* a transport wants one for each QP, though nothing completes there */
	struct hwcnt_table *table;
	struct hwcnt_hash hash;
	struct hwcnt_rss *prev, *next; /* among its context's */
};

static inline struct hwcnt_wq *to_wq(struct ibv_wq *wq)
{
	return (struct hwcnt_wq *)wq;
}

/* The buffers that no frame is waiting for. */
static inline u32 count_spare_buffers(const struct hwcnt_wq *wq)
{
	u32 buffers = count_buffers(&wq->qp->receives.buffers);

	return buffers - MIN(buffers, wq->nframes);
}

/* hash.c */
u32 hwcnt_hash_frame(const struct hwcnt_hash *hash, const u8 *frame, u32 length);

/* wq.c */
struct ibv_wq *hwcnt_create_wq(struct ibv_context *context, struct ibv_wq_init_attr *attr);
int hwcnt_modify_wq(struct ibv_wq *ibv, struct ibv_wq_attr *attr);
int hwcnt_destroy_wq(struct ibv_wq *ibv);

/* table.c */
struct ibv_rwq_ind_table *hwcnt_create_table(struct ibv_context *context,
					     struct ibv_rwq_ind_table_init_attr *attr);
int hwcnt_destroy_table(struct ibv_rwq_ind_table *ibv);

/* rss_qp.c */
struct ibv_qp *hwcnt_create_rss_qp(struct ibv_qp_init_attr_ex *attr);
int hwcnt_destroy_rss_qp(struct hwcnt_rss *rss);

/* spread.c. Both are for all the context's RSS QPs, with its lock for RSS held. */
void hwcnt_offer_wq_buffers(struct hwcnt_context *context);
void hwcnt_spread_frames(struct hwcnt_context *context);

#endif
