/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Two QPs on the fake port, with the least of the objects that the verbs would give them. */
#ifndef FAKE_VERBS_H
#define FAKE_VERBS_H

#include "fake_port.h"
#include "transport/buffers.h"
#include "transport/regions.h"

#define FAKE_MTU 256
#define FAKE_PIECES 3
#define FAKE_INLINE_SIZE 300
#define FAKE_QKEY 5
#define FAKE_REGIONS 8
#define ALL_ACCESS                                                                   \
	(IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ | \
	 IBV_ACCESS_REMOTE_ATOMIC)

struct fake_end {
	struct hwcnt_qp qp;
	struct hwcnt_cq send_cq;
	struct hwcnt_cq receive_cq;
};

struct fake_pair {
	struct fake_end ends[FAKE_PORT_ENDPOINTS];
	struct hwcnt_srq srq;
	struct hwcnt_pd pd;
	struct hwcnt_pd other_pd;
	struct hwcnt_ah ah;
	struct hwcnt_regions regions;
	struct hwcnt_region rows[FAKE_REGIONS];
	struct ibv_context context;
	/* What fake_pair_connect() sets. A test may change it before. */
	struct ibv_qp_attr attr;
};

/* Also resets the port. @cq_size is a power of two. */
void fake_pair_create(struct fake_pair *pair, enum ibv_qp_type type, u32 depth, u32 cq_size,
		      bool has_srq);
void fake_pair_destroy(struct fake_pair *pair);
/* Returns the key. The region's addresses are those of its memory. */
u32 fake_pair_register(struct fake_pair *pair, const struct hwcnt_pd *pd, void *start,
		       size_t length, int access);
/* Tries to move an end to @state, with the attributes that the step from RESET on requires. */
int fake_pair_move(struct fake_pair *pair, u32 index, enum ibv_qp_state state);
void fake_pair_connect(struct fake_pair *pair);
int fake_post_receive(struct hwcnt_qp *qp, struct ibv_recv_wr *wr);
/* False if the CQ is empty. */
bool fake_poll(struct hwcnt_cq *cq, struct hwcnt_completion *completion);

#endif
