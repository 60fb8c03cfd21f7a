// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Programs for test_stat.py and test_hangs.py. Each QP is connected to itself, and each message has
 * 64 bytes.
 *
 *   many N    N QPs at one time, with a message each
 *   churn N   a QP that fails, and then N others in turn, with a message each
 *   hang      5 messages, and one that finds no receive. It then prints its PID
 *   reuse     one QP in four connections: of 1 message and a disconnection, of 2, to a QP that
 *             does not exist, and of 3
 *   overrun   more completions than the CQ holds
 *   fork      3 messages in the parent, and 4 in a child
 *   late N    N idle QPs, and one with 3 messages while no file can be opened. It is stopped after
 *
 * These connect two QPs, print a line and hang:
 *
 *   unsignalled   3 unsignalled sends for 1 receive
 *   receive       2 receives, and 1 send by a QP that is then destroyed
 */
#include <err.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "rc_link.h"

#define LENGTH 64
#define NO_QP 999

static struct rc_host host;

static struct ibv_qp *connected_qp(void)
{
	struct ibv_qp *qp = rc_qp_create(&host, 1);

	rc_qp_connect(qp, qp->qp_num);
	return qp;
}

static void exchange(struct ibv_qp *qp, uint32_t room, int times)
{
	struct ibv_wc completion;

	while (times--) {
		if (rc_post_receive(&host, qp, 1, room) || rc_post_send(&host, qp, 2, LENGTH))
			errx(1, "cannot post");
		rc_await(&host, &completion, 1);
		rc_await(&host, &completion, 1);
	}
}

static void use_many(size_t count)
{
	struct ibv_qp **qps = (struct ibv_qp **)calloc(count, sizeof(void *));

	if (!qps)
		errx(1, "out of memory");
	for (size_t i = 0; i < count; i++) {
		qps[i] = connected_qp();
		exchange(qps[i], LENGTH, 1);
	}
	for (size_t i = 0; i < count; i++)
		ibv_destroy_qp(qps[i]);
	free((void *)qps);
}

static void churn(size_t count)
{
	for (size_t i = 0; i <= count; i++) {
		struct ibv_qp *qp = connected_qp();

		exchange(qp, i ? LENGTH : 1, 1);
		ibv_destroy_qp(qp);
	}
}

static void hang(void)
{
	struct ibv_qp *qp = connected_qp();
	struct ibv_wc completion;

	exchange(qp, LENGTH, 5);
	if (rc_post_send(&host, qp, 3, LENGTH))
		errx(1, "cannot post");
	printf("%d\n", getpid());
	fflush(stdout);
	rc_await(&host, &completion, 1);
}

static void initialize(struct ibv_qp *qp)
{
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_INIT, .port_num = 1 };

	if (ibv_modify_qp(qp, &attr,
			  IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS))
		errx(1, "cannot move a QP to INIT");
}

/* Returns the sender. */
static struct ibv_qp *connect_pair(int receives)
{
	struct ibv_qp_init_attr init = {
		.send_cq = host.cq, .recv_cq = host.cq, .cap = { 4, 1, 1, 1 }, .qp_type = IBV_QPT_RC
	};
	struct ibv_qp *sender = ibv_create_qp(host.pd, &init);
	struct ibv_qp *receiver = rc_qp_create(&host, receives);

	if (!sender)
		errx(1, "cannot make a QP");
	initialize(sender);
	rc_qp_connect(sender, receiver->qp_num);
	rc_qp_connect(receiver, sender->qp_num);
	while (receives--)
		if (rc_post_receive(&host, receiver, 1, LENGTH))
			errx(1, "cannot post");
	return sender;
}

static void await_nothing(void)
{
	struct ibv_wc completion;

	puts("waiting");
	fflush(stdout);
	rc_await(&host, &completion, 1);
	errx(1, "a request ended with status %d", completion.status);
}

static void hang_unsignalled(void)
{
	struct ibv_qp *sender = connect_pair(1);
	struct ibv_wc completion;

	for (int i = 0; i < 3; i++)
		if (rc_post_send(&host, sender, 2, LENGTH))
			errx(1, "cannot post");
	rc_await(&host, &completion, 1);
	await_nothing();
}

static void hang_on_receive(void)
{
	struct ibv_qp *sender = connect_pair(2);
	struct ibv_wc completion;

	if (rc_post_send(&host, sender, 2, LENGTH))
		errx(1, "cannot post");
	rc_await(&host, &completion, 1);
	ibv_destroy_qp(sender);
	await_nothing();
}

static void reconnect(struct ibv_qp *qp, uint32_t peer)
{
	struct ibv_qp_attr reset = { .qp_state = IBV_QPS_RESET };

	if (ibv_modify_qp(qp, &reset, IBV_QP_STATE))
		errx(1, "cannot reset the QP");
	initialize(qp);
	rc_qp_connect(qp, peer);
}

static void reuse(void)
{
	struct ibv_qp_attr stop = { .qp_state = IBV_QPS_ERR };
	struct ibv_qp *qp = connected_qp();
	struct ibv_wc completion;

	exchange(qp, LENGTH, 1);
	if (rc_post_receive(&host, qp, 1, LENGTH) || ibv_modify_qp(qp, &stop, IBV_QP_STATE))
		errx(1, "cannot stop the QP");
	rc_await(&host, &completion, 1);
	reconnect(qp, qp->qp_num);
	exchange(qp, LENGTH, 2);
	reconnect(qp, NO_QP);
	if (rc_post_send(&host, qp, 2, LENGTH))
		errx(1, "cannot post");
	rc_await(&host, &completion, 1);
	reconnect(qp, qp->qp_num);
	exchange(qp, LENGTH, 3);
}

static void use_in_child_too(void)
{
	struct ibv_qp *qp = connected_qp();

	exchange(qp, LENGTH, 2);
	if (!fork()) {
		host = rc_host_open(16, LENGTH);
		exchange(connected_qp(), LENGTH, 4);
		_exit(0);
	}
	wait(NULL);
	exchange(qp, LENGTH, 1);
}

static void use_without_files(size_t idle_qps)
{
	struct ibv_qp_attr stop = { .qp_state = IBV_QPS_ERR };
	struct rlimit files;
	struct ibv_qp *qp;

	while (idle_qps--)
		connected_qp();
	getrlimit(RLIMIT_NOFILE, &files);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 0, files.rlim_max });
	qp = connected_qp();
	exchange(qp, LENGTH, 3);
	setrlimit(RLIMIT_NOFILE, &files);
	if (ibv_modify_qp(qp, &stop, IBV_QP_STATE))
		errx(1, "cannot stop the QP");
}

static void overrun(void)
{
	struct ibv_qp *qp = rc_qp_create(&host, host.cq->cqe + 1);
	struct ibv_wc completion;

	rc_qp_connect(qp, qp->qp_num);
	for (int i = 0; i <= host.cq->cqe; i++)
		if (rc_post_receive(&host, qp, 1, LENGTH) || rc_post_send(&host, qp, 2, LENGTH))
			break;
	/* The event is left unread, as most programs leave it. */
	poll(&(struct pollfd){ .fd = host.context->async_fd, .events = POLLIN }, 1, -1);
	while (ibv_poll_cq(host.cq, 1, &completion) >= 0)
		continue;
}

int main(int argc, char **argv)
{
	size_t count = argc > 2 ? strtoul(argv[2], NULL, 10) : 1;

	if (argc < 2)
		errx(2, "name a mode");
	host = rc_host_open(16, LENGTH);
	if (!strcmp(argv[1], "many"))
		use_many(count);
	else if (!strcmp(argv[1], "churn"))
		churn(count);
	else if (!strcmp(argv[1], "hang"))
		hang();
	else if (!strcmp(argv[1], "unsignalled"))
		hang_unsignalled();
	else if (!strcmp(argv[1], "receive"))
		hang_on_receive();
	else if (!strcmp(argv[1], "reuse"))
		reuse();
	else if (!strcmp(argv[1], "late"))
		use_without_files(count);
	else if (!strcmp(argv[1], "overrun"))
		overrun();
	else
		use_in_child_too();
	_exit(0);
}
