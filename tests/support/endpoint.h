/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A raw packet QP with what it needs to move frames. Exits if that cannot be made. */
#ifndef ENDPOINT_H
#define ENDPOINT_H

#include <stdbool.h>

#include "frame.h"
#include "verbs_util.h"

#define SLOT_SIZE 2048
#define ENDPOINT_SGES 3
#define ENDPOINT_INLINE 128

struct endpoint {
	struct ibv_qp *qp;
	struct ibv_cq *cq; /* for both queues */
	struct ibv_cq_ex *cq_ex;
	struct ibv_comp_channel *channel;
	struct ibv_mr *mr;
	uint8_t (*slots)[SLOT_SIZE]; /* as many as a queue is deep */
};

struct endpoint_options {
	uint32_t depth;
	uint32_t cq_depth; /* twice the depth if 0 */
	uint64_t wc_flags;
	bool has_channel;
};

/* In RTS, with no buffer posted. */
struct endpoint endpoint_open(struct ibv_context *context, struct endpoint_options options);
void endpoint_start(struct endpoint *endpoint);
int endpoint_close(struct endpoint *endpoint);

struct ibv_sge endpoint_sge(const struct endpoint *endpoint, uint32_t slot, uint32_t length);
/* Posts whole slots, each with its number as the request's id. */
int endpoint_post(struct endpoint *endpoint, uint32_t first_slot, uint32_t count);
/* Sends a short frame inline, signaled. */
int endpoint_send(struct endpoint *endpoint, const struct frame_desc *desc);

#endif
