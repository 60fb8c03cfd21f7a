// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * roce_traffic rc|uc|ud MESSAGES SIZE [-- COMMAND...]
 *
 * Sends messages to a child process, each after the last has completed. The path MTU is 1024. It
 * fails if a message completes before its packets are in the port's counters. COMMAND runs after
 * the last message, while both QPs still exist.
 */
#include <err.h>
#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <infiniband/hwcntdv.h>

#include "verbs_util.h"

#define QKEY 0x11111111
#define GID_INDEX 1
/* 134 ms. A peer that is only slow causes no resend. */
#define ACK_TIMEOUT 15

static enum ibv_qp_type type;
static uint32_t messages, size, peer_qp;
static struct ibv_qp *qp;
static struct ibv_ah *ah;
static struct ibv_mr *mr;
static char buffer[1 << 20];

static void check(int error, const char *what)
{
	if (error)
		errx(1, "cannot %s: %s", what, strerror(error));
}

static void *must(void *object)
{
	if (!object)
		err(1, "cannot make an object");
	return object;
}

static uint32_t exchange(int link, uint32_t own)
{
	uint32_t other;

	if (write(link, &own, sizeof(own)) != sizeof(own) ||
	    read(link, &other, sizeof(other)) != sizeof(other))
		errx(1, "the other process has ended");
	return other;
}

static void create_qp(void)
{
	struct ibv_context *context = must(device_open(NULL));
	struct ibv_pd *pd = must(ibv_alloc_pd(context));
	struct ibv_cq *cq = must(ibv_create_cq(context, (int)messages, NULL, NULL, 0));
	struct ibv_qp_init_attr attr = { .send_cq = cq,
					 .recv_cq = cq,
					 .cap = { 1, messages, 1, 1 },
					 .qp_type = type,
					 .sq_sig_all = 1 };

	mr = must(ibv_reg_mr(pd, buffer, sizeof(buffer), IBV_ACCESS_LOCAL_WRITE));
	qp = must(ibv_create_qp(pd, &attr));
}

static void move_qp(struct ibv_qp_attr *attr, enum ibv_qp_state state, int all, int connected,
		    int reliable)
{
	int mask = IBV_QP_STATE | all;

	if (type != IBV_QPT_UD)
		mask |= connected;
	if (type == IBV_QPT_RC)
		mask |= reliable;
	attr->qp_state = state;
	check(ibv_modify_qp(qp, attr, mask), "modify the QP");
}

static void connect_qp(int link)
{
	struct ibv_qp_attr attr = {
		.port_num = 1,
		.qkey = QKEY,
		.path_mtu = IBV_MTU_1024,
		.timeout = ACK_TIMEOUT,
		.retry_cnt = 1,
		.ah_attr = { .is_global = 1, .port_num = 1, .grh.sgid_index = GID_INDEX },
	};

	peer_qp = attr.dest_qp_num = exchange(link, qp->qp_num);
	check(ibv_query_gid(qp->context, 1, GID_INDEX, &attr.ah_attr.grh.dgid), "query the GID");
	move_qp(&attr, IBV_QPS_INIT,
		IBV_QP_PKEY_INDEX | IBV_QP_PORT | (type == IBV_QPT_UD ? IBV_QP_QKEY : 0),
		IBV_QP_ACCESS_FLAGS, 0);
	move_qp(&attr, IBV_QPS_RTR, 0,
		IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN,
		IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER);
	move_qp(&attr, IBV_QPS_RTS, IBV_QP_SQ_PSN, 0,
		IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC);
	ah = must(ibv_create_ah(qp->pd, &attr.ah_attr));
}

static void await_completion(void)
{
	struct ibv_wc wc;
	int count;

	while (!(count = ibv_poll_cq(qp->send_cq, 1, &wc)))
		continue;
	if (count < 0 || wc.status)
		errx(1, "%s", count < 0 ? "cannot poll" : ibv_wc_status_str(wc.status));
}

static void expect_counted(const char *name, uint64_t least)
{
	struct hwcntdv_port_counter all[128];
	size_t count = sizeof(all) / sizeof(*all);

	check(hwcntdv_query_port_counters(qp->context, 1, all, &count), "query the counters");
	for (size_t i = 0; i < count; i++)
		if (!strcmp(all[i].name, name) && all[i].value >= least)
			return;
	errx(1, "%s is below %ju", name, (uintmax_t)least);
}

static void send_all(void)
{
	struct ibv_sge sge = { (uintptr_t)buffer, size, mr->lkey };
	struct ibv_send_wr *bad, request = {
		.sg_list = &sge, .num_sge = 1, .opcode = IBV_WR_SEND, .wr.ud = { ah, peer_qp, QKEY }
	};

	for (uint32_t done = 1; done <= messages; done++) {
		check(ibv_post_send(qp, &request, &bad), "post a send");
		await_completion();
		expect_counted("tx_pkt", done);
		if (type == IBV_QPT_RC)
			expect_counted("rx_rc_pkt", 2 * (uint64_t)done);
	}
}

static void post_receives(void)
{
	struct ibv_sge sge = { (uintptr_t)buffer, sizeof(buffer), mr->lkey };
	struct ibv_recv_wr *bad, request = { .sg_list = &sge, .num_sge = 1 };

	for (uint32_t i = 0; i < messages; i++)
		check(ibv_post_recv(qp, &request, &bad), "post a receive");
}

static void destroy_qp(void)
{
	struct ibv_context *context = qp->context;
	struct ibv_cq *cq = qp->send_cq;
	struct ibv_pd *pd = qp->pd;

	check(ibv_destroy_qp(qp) || ibv_destroy_ah(ah) || ibv_dereg_mr(mr) || ibv_destroy_cq(cq) ||
		      ibv_dealloc_pd(pd) || ibv_close_device(context),
	      "clean up");
}

/*
 * The device's thread receives meanwhile, so this process spins only for what is left at the end.
 */
static void receive(int link)
{
	post_receives();
	exchange(link, 0);
	exchange(link, 0);
	for (uint32_t i = 0; i < messages; i++)
		await_completion();
	exchange(link, 0);
	exchange(link, 0);
}

static int wait_for(pid_t pid)
{
	int status;

	return waitpid(pid, &status, 0) != pid || status;
}

int main(int argc, char **argv)
{
	pid_t receiver, command;
	int links[2], link;

	if (argc < 4)
		errx(2, "usage: roce_traffic rc|uc|ud MESSAGES SIZE [-- COMMAND...]");
	type = IBV_QPT_RC;
	if (strcmp(argv[1], "rc") != 0)
		type = strcmp(argv[1], "uc") ? IBV_QPT_UD : IBV_QPT_UC;
	messages = strtoul(argv[2], NULL, 10);
	size = strtoul(argv[3], NULL, 10);
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, links) || (receiver = fork()) < 0)
		err(1, "cannot start the receiver");
	link = links[!receiver];
	close(links[!!receiver]);
	create_qp();
	connect_qp(link);
	if (!receiver) {
		receive(link);
		destroy_qp();
		return 0;
	}

	exchange(link, 0);
	send_all();
	exchange(link, 0);
	exchange(link, 0);
	if (argc > 5 &&
	    (posix_spawnp(&command, argv[5], NULL, NULL, argv + 5, environ) || wait_for(command)))
		errx(1, "%s has failed", argv[5]);
	exchange(link, 0);
	destroy_qp();
	return wait_for(receiver);
}
