/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* RC QPs between the processes of one run. These calls exit with a message if they fail. */
#ifndef RC_LINK_H
#define RC_LINK_H

#include <infiniband/verbs.h>

/* What one process needs: a device, one CQ with a channel, and memory that peers may use. */
struct rc_host {
	struct ibv_context *context;
	struct ibv_pd *pd;
	struct ibv_comp_channel *channel;
	struct ibv_cq *cq;
	struct ibv_mr *mr;
};

/* The 4 ms of the shortest timeout, and one retry, so that a wrong timeout shows at once. */
#define RC_TIMEOUT 10
#define RC_RETRIES 1

struct rc_host rc_host_open(int cq_size, size_t memory_size);
/* In INIT. */
struct ibv_qp *rc_qp_create(const struct rc_host *host, uint32_t depth);
void rc_qp_connect(struct ibv_qp *qp, uint32_t peer);

/* These use the start of the host's memory, and return as the verb does. */
int rc_post_receive(const struct rc_host *host, struct ibv_qp *qp, uint64_t id, uint32_t length);
int rc_post_send(const struct rc_host *host, struct ibv_qp *qp, uint64_t id, uint32_t length);

/* Sleeps until there are completions, and returns how many it took. */
int rc_await(const struct rc_host *host, struct ibv_wc *completions, int most);

#endif
