// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <errno.h>
#include <stdlib.h>

#include "rc_link.h"
#include "verbs_util.h"

#define GID_INDEX 1
#define READS 16
#define ENDLESS 7
#define RIGHTS (IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_ATOMIC)

static void *need(void *object, const char *what)
{
	if (!object)
		err(1, "cannot get %s", what);
	return object;
}

struct rc_host rc_host_open(int cq_size, size_t memory_size)
{
	struct rc_host host = { .context = need(device_open(NULL), "a device") };
	void *memory = need(calloc(1, memory_size), "memory");

	host.pd = need(ibv_alloc_pd(host.context), "a PD");
	host.channel = need(ibv_create_comp_channel(host.context), "a channel");
	host.cq = need(ibv_create_cq(host.context, cq_size, NULL, host.channel, 0), "a CQ");
	host.mr = need(ibv_reg_mr(host.pd, memory, memory_size, IBV_ACCESS_LOCAL_WRITE | RIGHTS),
		       "a region");
	return host;
}

static void modify(struct ibv_qp *qp, struct ibv_qp_attr *attr, enum ibv_qp_state state, int mask)
{
	attr->qp_state = state;
	errno = ibv_modify_qp(qp, attr, IBV_QP_STATE | mask);
	if (errno)
		err(1, "cannot move a QP to state %d", state);
}

struct ibv_qp *rc_qp_create(const struct rc_host *host, uint32_t depth)
{
	struct ibv_qp_init_attr init = {
		.send_cq = host->cq,
		.recv_cq = host->cq,
		.cap = { depth, depth, 1, 1 },
		.qp_type = IBV_QPT_RC,
		.sq_sig_all = 1,
	};
	struct ibv_qp_attr attr = { .port_num = 1, .qp_access_flags = RIGHTS };
	struct ibv_qp *qp = need(ibv_create_qp(host->pd, &init), "a QP");

	modify(qp, &attr, IBV_QPS_INIT, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS);
	return qp;
}

void rc_qp_connect(struct ibv_qp *qp, uint32_t peer)
{
	struct ibv_qp_attr attr = {
		.path_mtu = IBV_MTU_4096,
		.dest_qp_num = peer,
		.ah_attr = { .grh.sgid_index = GID_INDEX, .is_global = 1, .port_num = 1 },
		.max_rd_atomic = READS,
		.max_dest_rd_atomic = READS,
		.min_rnr_timer = 1,
		.timeout = RC_TIMEOUT,
		.retry_cnt = RC_RETRIES,
		.rnr_retry = ENDLESS,
	};

	if (ibv_query_gid(qp->context, 1, GID_INDEX, &attr.ah_attr.grh.dgid))
		err(1, "cannot get a GID");
	modify(qp, &attr, IBV_QPS_RTR,
	       IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
		       IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER);
	modify(qp, &attr, IBV_QPS_RTS,
	       IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
		       IBV_QP_MAX_QP_RD_ATOMIC);
}

int rc_post_receive(const struct rc_host *host, struct ibv_qp *qp, uint64_t id, uint32_t length)
{
	struct ibv_sge piece = { (uintptr_t)host->mr->addr, length, host->mr->lkey };
	struct ibv_recv_wr wr = { .wr_id = id, .sg_list = &piece, .num_sge = 1 }, *bad;

	return ibv_post_recv(qp, &wr, &bad);
}

int rc_post_send(const struct rc_host *host, struct ibv_qp *qp, uint64_t id, uint32_t length)
{
	struct ibv_sge piece = { (uintptr_t)host->mr->addr, length, host->mr->lkey };
	struct ibv_send_wr wr = { .wr_id = id, .sg_list = &piece, .num_sge = 1 }, *bad;

	wr.opcode = IBV_WR_SEND;
	return ibv_post_send(qp, &wr, &bad);
}

int rc_await(const struct rc_host *host, struct ibv_wc *completions, int most)
{
	struct ibv_cq *cq;
	void *unused;
	int count;

	while (!(count = ibv_poll_cq(host->cq, most, completions))) {
		if (ibv_req_notify_cq(host->cq, 0))
			errx(1, "cannot arm a CQ");
		count = ibv_poll_cq(host->cq, most, completions);
		if (count)
			break;
		if (ibv_get_cq_event(host->channel, &cq, &unused))
			err(1, "cannot wait for a completion");
		ibv_ack_cq_events(cq, 1);
	}
	if (count < 0)
		errx(1, "cannot poll a CQ");
	return count;
}
