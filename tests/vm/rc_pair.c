// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * rc_pair [-p] [-t] FROM TO OPERATION COUNT SIZE [TIMEOUT]
 *
 * Connects an RC QP on each of two Soft-RoCE devices, and has FROM make COUNT requests of SIZE
 * bytes, up to 64 at once. An OPERATION is send, write, read or atomic, or else:
 *
 *   unready    sends, for which buffers are posted late
 *   forbidden  a write with a wrong key, which must fail
 *   stream     ECN-capable writes for COUNT seconds; prints the bytes that were completed
 *
 * TIMEOUT is the QPs' attribute. With 0 they never time out, however slow the machine is.
 *
 *   -p  prints "connected FROM_QP TO_QP", and later "done", and waits for a line of input after
 * each -t  makes the QPs in a thread that then ends
 */
#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include <infiniband/verbs.h>

enum {
	DEPTH = 64,
	GID_INDEX = 1,
	BUFFER_SIZE = 1 << 16,
	ACK_TIMEOUT_268_MS = 16,
	ACK_TIMEOUT_1074_MS = 18,
	ECT_0 = 2,
};

#define ACCESS                                                                       \
	(IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ | \
	 IBV_ACCESS_REMOTE_ATOMIC)

struct end {
	struct ibv_qp *qp;
	struct ibv_mr *mr;
	union ibv_gid gid;
};

static void *made(void *object, const char *what)
{
	if (!object)
		err(1, "%s", what);
	return object;
}

static void check(int error, const char *what)
{
	if (error)
		errx(1, "%s: %s", what, strerror(error));
}

static struct end open_end(const char *name)
{
	struct ibv_qp_init_attr init = { .qp_type = IBV_QPT_RC,
					 .cap = { DEPTH, DEPTH, 1, 1, 0 },
					 .sq_sig_all = 1 };
	struct ibv_device **device = made(ibv_get_device_list(NULL), "devices");
	struct ibv_context *context;
	struct ibv_pd *pd;
	struct end end;

	while (strcmp(ibv_get_device_name(made(*device, name)), name) != 0)
		device++;
	context = made(ibv_open_device(*device), name);
	pd = made(ibv_alloc_pd(context), "PD");
	init.send_cq = made(ibv_create_cq(context, 2 * DEPTH, NULL, NULL, 0), "CQ");
	init.recv_cq = init.send_cq;
	end.qp = made(ibv_create_qp(pd, &init), "QP");
	end.mr = made(ibv_reg_mr(pd, made(calloc(1, BUFFER_SIZE), "buffer"), BUFFER_SIZE, ACCESS),
		      "MR");
	check(ibv_query_gid(context, 1, GID_INDEX, &end.gid), "GID");
	return end;
}

static void connect_end(const struct end *end, const struct end *peer, bool streams,
			uint8_t timeout)
{
	struct ibv_qp_attr attr = {
		.qp_state = IBV_QPS_INIT,
		.port_num = 1,
		.qp_access_flags = ACCESS,
		.path_mtu = IBV_MTU_1024,
		.dest_qp_num = peer->qp->qp_num,
		.rq_psn = peer->qp->qp_num << 16 & 0xffffff,
		.sq_psn = end->qp->qp_num << 16 & 0xffffff,
		.max_dest_rd_atomic = 16,
		.max_rd_atomic = 16,
		.min_rnr_timer = 24,
		.timeout = timeout,
		.retry_cnt = 7,
		.rnr_retry = 7,
		.ah_attr = { .is_global = 1,
			     .port_num = 1,
			     .grh = { .dgid = peer->gid,
				      .sgid_index = GID_INDEX,
				      .traffic_class = streams ? ECT_0 : 0,
				      .hop_limit = 1 } },
	};

	check(ibv_modify_qp(end->qp, &attr,
			    IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS),
	      "INIT");
	attr.qp_state = IBV_QPS_RTR;
	check(ibv_modify_qp(end->qp, &attr,
			    IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN |
				    IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC |
				    IBV_QP_MIN_RNR_TIMER),
	      "RTR");
	attr.qp_state = IBV_QPS_RTS;
	check(ibv_modify_qp(end->qp, &attr,
			    IBV_QP_STATE | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
				    IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC),
	      "RTS");
}

static void post_buffers(const struct end *end, long count)
{
	struct ibv_sge sge = { (uintptr_t)end->mr->addr, BUFFER_SIZE, end->mr->lkey };
	struct ibv_recv_wr wr = { .sg_list = &sge, .num_sge = 1 }, *bad;

	while (count--)
		check(ibv_post_recv(end->qp, &wr, &bad), "post a buffer");
}

static void post_requests(const struct end *from, const struct end *to, const char *operation,
			  long count, uint32_t size)
{
	struct ibv_sge sge = { (uintptr_t)from->mr->addr, size, from->mr->lkey };
	struct ibv_send_wr wr = { .sg_list = &sge, .num_sge = 1, .opcode = IBV_WR_SEND }, *bad;

	wr.wr.rdma.remote_addr = (uintptr_t)to->mr->addr;
	wr.wr.rdma.rkey = to->mr->rkey ^ !strcmp(operation, "forbidden");
	if (!strcmp(operation, "write") || !strcmp(operation, "forbidden"))
		wr.opcode = IBV_WR_RDMA_WRITE;
	if (!strcmp(operation, "read"))
		wr.opcode = IBV_WR_RDMA_READ;
	if (!strcmp(operation, "atomic")) {
		wr.opcode = IBV_WR_ATOMIC_FETCH_AND_ADD;
		wr.wr.atomic.rkey = to->mr->rkey;
	}
	while (count--)
		check(ibv_post_send(from->qp, &wr, &bad), "post a request");
}

static void await(const struct end *end, long count, enum ibv_wc_status expected)
{
	struct ibv_wc wc;

	while (count--) {
		while (ibv_poll_cq(end->qp->send_cq, 1, &wc) != 1)
			usleep(1000);
		if (wc.status != expected)
			errx(1, "a request ended with: %s", ibv_wc_status_str(wc.status));
	}
}

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void stream(const struct end *from, const struct end *to, double seconds, uint32_t size)
{
	const long depth = 16;
	double end = now() + seconds;
	unsigned long bytes = 0;

	post_requests(from, to, "write", depth, size);
	for (await(from, 1, IBV_WC_SUCCESS); now() < end; await(from, 1, IBV_WC_SUCCESS)) {
		bytes += size;
		post_requests(from, to, "write", 1, size);
	}
	printf("%lu\n", bytes);
}

struct opening {
	const char *name;
	struct end end;
};

static void *open_in_thread(void *argument)
{
	struct opening *opening = argument;

	opening->end = open_end(opening->name);
	return NULL;
}

static struct end open_end_by_thread(const char *name)
{
	struct opening opening = { .name = name };
	pthread_t thread;

	check(pthread_create(&thread, NULL, open_in_thread, &opening), "start a thread");
	check(pthread_join(thread, NULL), "join a thread");
	return opening.end;
}

/* Unbuffered, so that it leaves later lines to whoever shares the input. */
static void await_line(void)
{
	char byte;

	fflush(stdout);
	while (read(STDIN_FILENO, &byte, 1) == 1 && byte != '\n')
		;
}

int main(int argc, char **argv)
{
	bool streams, sends, unready, forbidden, pauses = false, by_thread = false;
	struct end from, to;
	uint8_t timeout;
	int option;

	while ((option = getopt(argc, argv, "pt")) == 'p' || option == 't') {
		pauses |= option == 'p';
		by_thread |= option == 't';
	}
	argc -= optind - 1;
	argv += optind - 1;
	if (option != -1 || (argc != 6 && argc != 7))
		errx(2, "usage: rc_pair [-p] [-t] FROM TO OPERATION COUNT SIZE [TIMEOUT]");
	from = by_thread ? open_end_by_thread(argv[1]) : open_end(argv[1]);
	to = by_thread ? open_end_by_thread(argv[2]) : open_end(argv[2]);
	streams = !strcmp(argv[3], "stream");
	timeout = streams ? ACK_TIMEOUT_1074_MS : ACK_TIMEOUT_268_MS;
	if (argc == 7)
		timeout = strtoul(argv[6], NULL, 0);
	connect_end(&from, &to, streams, timeout);
	connect_end(&to, &from, streams, timeout);
	if (pauses) {
		printf("connected %u %u\n", from.qp->qp_num, to.qp->qp_num);
		await_line();
	}
	if (streams) {
		stream(&from, &to, strtod(argv[4], NULL), strtoul(argv[5], NULL, 0));
		return 0;
	}
	sends = !strcmp(argv[3], "send");
	unready = !strcmp(argv[3], "unready");
	forbidden = !strcmp(argv[3], "forbidden");

	for (long left = strtol(argv[4], NULL, 0); left > 0; left -= DEPTH) {
		long count = left < DEPTH ? left : DEPTH;

		post_buffers(&to, sends ? count : 0);
		post_requests(&from, &to, argv[3], count, strtoul(argv[5], NULL, 0));
		if (unready) {
			usleep(300000);
			post_buffers(&to, count);
		}
		await(&from, count, forbidden ? IBV_WC_REM_ACCESS_ERR : IBV_WC_SUCCESS);
		await(&to, sends || unready ? count : 0, IBV_WC_SUCCESS);
	}
	if (pauses) {
		puts("done");
		await_line();
	}
	return 0;
}
