// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Reads the counters of a QP and of its port with ibv_read_counters(), on any vendor's RoCE or
 * InfiniBand card. The QP is connected to itself, and makes 100 RDMA writes.
 *
 *   count_qp [DEVICE [GID_INDEX]]
 *
 * With no card: hwcnt run -- count_qp
 *
 * Build it with: cc count_qp.c $(pkg-config --cflags --libs libhwcntdv)
 */
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <infiniband/hwcntdv.h>

#define PORT 1
#define WRITES 100
#define LENGTH 4096

enum {
	MESSAGES,
	BYTES,
	ERRORS,
	PORT_PACKETS,
	COUNTERS
};

static void check(int error, const char *what)
{
	errno = error;
	if (error)
		err(1, "%s", what);
}

static void *need(void *object, const char *what)
{
	if (!object)
		err(1, "%s", what);
	return object;
}

static struct ibv_context *open_device(const char *name)
{
	struct ibv_device **list = need(ibv_get_device_list(NULL), "ibv_get_device_list");
	struct ibv_device **device = list;
	struct ibv_context *context;

	while (*device && name && strcmp(ibv_get_device_name(*device), name) != 0)
		device++;
	if (!*device)
		errx(1, "found no device %s", name ? name : "at all");
	context = need(ibv_open_device(*device), "ibv_open_device");
	ibv_free_device_list(list);
	return context;
}

static void connect_to_itself(struct ibv_qp *qp, int gid_index)
{
	struct ibv_qp_attr attr = {
		.qp_access_flags = IBV_ACCESS_REMOTE_WRITE,
		.port_num = PORT,
		.path_mtu = IBV_MTU_1024,
		.dest_qp_num = qp->qp_num,
		.ah_attr = { .grh = { .sgid_index = gid_index, .hop_limit = 1 },
			     .is_global = 1,
			     .port_num = PORT },
		.timeout = 18,
		.retry_cnt = 7,
	};
	const int masks[] = {
		[IBV_QPS_INIT] = IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS,
		[IBV_QPS_RTR] = IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
				IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER,
		[IBV_QPS_RTS] = IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
				IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC,
	};
	struct ibv_port_attr port;

	check(ibv_query_port(qp->context, PORT, &port), "ibv_query_port");
	attr.ah_attr.dlid = port.lid;
	if (ibv_query_gid(qp->context, PORT, gid_index, &attr.ah_attr.grh.dgid))
		errx(1, "the port has no GID %d", gid_index);
	for (attr.qp_state = IBV_QPS_INIT; attr.qp_state <= IBV_QPS_RTS; attr.qp_state++)
		check(ibv_modify_qp(qp, &attr, IBV_QP_STATE | masks[attr.qp_state]),
		      "ibv_modify_qp");
}

/* Only the last is signalled. Its completion shows that the others have succeeded too. */
static void write_all(struct ibv_qp *qp, const struct ibv_mr *mr)
{
	struct ibv_sge source = { (uintptr_t)mr->addr, LENGTH, mr->lkey };
	struct ibv_send_wr *bad, wr = {
		.sg_list = &source,
		.num_sge = 1,
		.opcode = IBV_WR_RDMA_WRITE,
		.wr.rdma = { (uintptr_t)mr->addr + LENGTH, mr->rkey },
	};
	struct ibv_wc wc;

	for (wr.wr_id = 1; wr.wr_id <= WRITES; wr.wr_id++) {
		wr.send_flags = wr.wr_id == WRITES ? IBV_SEND_SIGNALED : 0;
		check(ibv_post_send(qp, &wr, &bad), "ibv_post_send");
	}
	while (!ibv_poll_cq(qp->send_cq, 1, &wc))
		continue;
}

static void count(struct ibv_qp *qp, const struct ibv_mr *mr)
{
	struct ibv_counters *set = need(hwcntdv_create_counters(qp->context), "counters");
	uint64_t values[COUNTERS];
	int port_error;

	check(hwcntdv_attach_qp_counter(set, qp, "write_messages", MESSAGES), "write_messages");
	check(hwcntdv_attach_qp_counter(set, qp, "write_bytes", BYTES), "write_bytes");
	check(hwcntdv_attach_qp_counter(set, qp, "errors", ERRORS), "errors");
	port_error = hwcntdv_attach_port_counter(set, PORT, "tx_packets", PORT_PACKETS);

	write_all(qp, mr);

	check(ibv_read_counters(set, values, COUNTERS, 0), "ibv_read_counters");
	printf("QP:   %" PRIu64 " writes, %" PRIu64 " bytes, %" PRIu64 " errors\n",
	       values[MESSAGES], values[BYTES], values[ERRORS]);
	if (port_error)
		printf("port: no tx_packets: %s\n", strerror(port_error));
	else
		printf("port: %" PRIu64 " packets sent, by all programs\n", values[PORT_PACKETS]);
	ibv_destroy_counters(set);
}

int main(int argc, char **argv)
{
	static char memory[2 * LENGTH];
	const int access = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE;
	struct ibv_context *context = open_device(argc > 1 ? argv[1] : NULL);
	struct ibv_pd *pd = need(ibv_alloc_pd(context), "ibv_alloc_pd");
	struct ibv_mr *mr = need(ibv_reg_mr(pd, memory, sizeof(memory), access), "ibv_reg_mr");
	struct ibv_cq *cq = need(ibv_create_cq(context, WRITES, NULL, NULL, 0), "ibv_create_cq");
	struct ibv_qp_init_attr attr = {
		.send_cq = cq,
		.recv_cq = cq,
		.cap = { .max_send_wr = WRITES, .max_send_sge = 1 },
		.qp_type = IBV_QPT_RC,
	};
	struct ibv_qp *qp = need(ibv_create_qp(pd, &attr), "ibv_create_qp");

	connect_to_itself(qp, argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0);
	count(qp, mr);

	ibv_destroy_qp(qp);
	ibv_destroy_cq(cq);
	ibv_dereg_mr(mr);
	ibv_dealloc_pd(pd);
	return ibv_close_device(context);
}
