// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * processes WHAT
 *
 * Under "hwcnt run". This process has an RC connection to each of two children, of which the first
 * misbehaves. It exits with 0 if the outcome is right. WHAT is one of the names in main().
 */
#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "rc_link.h"

#define DEPTH 64
/* Several times what fits between two processes. */
#define LARGE (4 << 20)
#define SMALL 64
#define PAGE 4096
/* More than fits too, but the window lets another request follow it. */
#define LONG_READ (1 << 20)
/* Many times all the retries of a QP. */
#define STOP_US 200000
/* Only so that a hang ends. */
#define PATIENCE_S 120

struct child {
	pid_t pid;
	int socket;
	struct ibv_qp *qp;
};

static struct rc_host host;
static struct child first, second;
/* Shared memory, in which each new child names its region. */
static struct ibv_mr *latest_region;

#ifdef __SANITIZE_ADDRESS__
const char *__lsan_default_options(void);

/* Some of these processes end without closing the device, as programs do. */
const char *__lsan_default_options(void)
{
	return "detect_leaks=0";
}
#endif

static uint32_t exchange(int socket, uint32_t own)
{
	uint32_t other;

	if (write(socket, &own, sizeof(own)) != sizeof(own) ||
	    read(socket, &other, sizeof(other)) != sizeof(other))
		errx(1, "the other process has gone");
	return other;
}

static struct ibv_qp *connect_through(int socket)
{
	struct ibv_qp *qp = rc_qp_create(&host, DEPTH);
	uint32_t peer = exchange(socket, qp->qp_num);

	if (peer == qp->qp_num)
		errx(1, "two processes have QP %u", peer);
	for (int i = 0; i < DEPTH; i++)
		rc_post_receive(&host, qp, 0, LARGE);
	rc_qp_connect(qp, peer);
	exchange(socket, 0);
	return qp;
}

/* A message of no bytes ends it, as abruptly as a program can end. */
static void receive_for_ever(int socket)
{
	struct ibv_qp *qp;
	struct ibv_wc wc;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	host = rc_host_open(2 * DEPTH, LARGE);
	*latest_region = *host.mr;
	qp = connect_through(socket);
	while (rc_await(&host, &wc, 1) && !wc.status && wc.byte_len)
		rc_post_receive(&host, qp, 0, LARGE);
	_exit(wc.status);
}

static struct child start_child(void)
{
	struct child child;
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends))
		err(1, "cannot make a socket");
	child.pid = fork();
	if (!child.pid)
		receive_for_ever(ends[1]);
	close(ends[1]);
	child.socket = ends[0];
	child.qp = connect_through(child.socket);
	return child;
}

static void post(const struct child *child, uint32_t length)
{
	errno = rc_post_send(&host, child->qp, 0, length);
	if (errno)
		err(1, "cannot post");
}

static void expect(const struct child *child, enum ibv_wc_status status)
{
	struct ibv_wc wc;

	rc_await(&host, &wc, 1);
	if (wc.qp_num != child->qp->qp_num || wc.status != status)
		errx(1, "QP %u has '%s', where QP %u should have '%s'", wc.qp_num,
		     ibv_wc_status_str(wc.status), child->qp->qp_num, ibv_wc_status_str(status));
}

static void send_well(const struct child *child, uint32_t length)
{
	post(child, length);
	expect(child, IBV_WC_SUCCESS);
}

static void send_signal(const struct child *child, int number)
{
	kill(child->pid, number);
	waitpid(child->pid, NULL, WUNTRACED);
}

static void stopped(void)
{
	for (uint64_t length = SMALL; length <= LARGE; length *= LARGE / SMALL) {
		send_signal(&first, SIGSTOP);
		post(&first, length);
		send_well(&second, LARGE);
		usleep(STOP_US);
		kill(first.pid, SIGCONT);
		expect(&first, IBV_WC_SUCCESS);
	}
}

static void expect_failure(void)
{
	expect(&first, IBV_WC_RETRY_EXC_ERR);
	for (int i = 0; i < DEPTH; i++)
		expect(&first, IBV_WC_WR_FLUSH_ERR);
	send_well(&second, LARGE);
}

/* The next process takes the slot and the full ring of the one that died. */
static void killed(void)
{
	send_signal(&first, SIGSTOP);
	post(&first, LARGE);
	send_signal(&first, SIGKILL);
	expect_failure();
	first = start_child();
	send_well(&first, LARGE);
}

/* A process that dies while it reads leaves a full ring, and may have cleared its doorbell. */
static void streaming(void)
{
	struct ibv_wc wc;

	for (int i = 0; i < 20; i++) {
		for (int j = 0; j < 8; j++)
			post(&first, LARGE);
		expect(&first, IBV_WC_SUCCESS);
		send_signal(&first, SIGKILL);
		if (ibv_destroy_qp(first.qp) || ibv_poll_cq(host.cq, 1, &wc))
			errx(1, "cannot be rid of a QP");
		first = start_child();
	}
	send_well(&first, LARGE);
}

/* Each time that a ring is found empty its positions jump a lap, so they pass 32 bits here. */
static void lasting(void)
{
	for (int i = 0; i < 10000; i++)
		send_well(&first, PAGE);
}

static void replaced(void)
{
	struct child newcomer;

	send_signal(&first, SIGKILL);
	newcomer = start_child();
	post(&first, LARGE);
	expect_failure();
	send_well(&newcomer, LARGE);
}

/* The responder ends at the send, with most of the read unanswered. Then @pipe has no writer. */
static void read_while_stopped(int pipe)
{
	struct ibv_send_wr wr = { .num_sge = 1, .opcode = IBV_WR_RDMA_READ }, *bad;
	struct ibv_wc wc;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	host = rc_host_open(4 * DEPTH, LARGE);
	first = start_child();
	send_signal(&first, SIGSTOP);
	wr.sg_list = &(struct ibv_sge){ (uintptr_t)host.mr->addr, LONG_READ, host.mr->lkey };
	wr.wr.rdma.remote_addr = (uintptr_t)latest_region->addr;
	wr.wr.rdma.rkey = latest_region->rkey;
	if (ibv_post_send(first.qp, &wr, &bad) || write(pipe, &first.pid, sizeof(first.pid)) < 0)
		errx(1, "cannot ask for a read");
	post(&first, 0);
	close(pipe);
	raise(SIGSTOP);
	rc_await(&host, &wc, 1);
	_exit(wc.status != IBV_WC_RETRY_EXC_ERR);
}

static void owing(void)
{
	pid_t reader, responder;
	int ends[2], status;

	if (pipe(ends))
		err(1, "cannot make a pipe");
	reader = fork();
	if (!reader)
		read_while_stopped(ends[1]);
	close(ends[1]);
	if (read(ends[0], &responder, sizeof(responder)) != sizeof(responder))
		errx(1, "the reader has gone");
	waitpid(reader, NULL, WUNTRACED);
	kill(responder, SIGCONT);
	if (read(ends[0], &status, 1))
		errx(1, "the responder has not ended");
	first = start_child();
	kill(reader, SIGCONT);
	if (waitpid(reader, &status, 0) < 0 || status)
		errx(1, "the read has not run out of retries");
}

/* The child cannot map its ring when the first packet comes. */
static void crowded(void)
{
	struct rlimit usual, few;

	getrlimit(RLIMIT_NOFILE, &usual);
	few = (struct rlimit){ STDERR_FILENO + 1, usual.rlim_max };
	if (prlimit(first.pid, RLIMIT_NOFILE, &few, NULL))
		err(1, "cannot set a limit");
	post(&first, SMALL);
	usleep(STOP_US);
	prlimit(first.pid, RLIMIT_NOFILE, &usual, NULL);
	expect(&first, IBV_WC_SUCCESS);
}

/* As a daemon does that puts its title there. */
static void cleared(void)
{
	clearenv();
	send_well(&second, LARGE);
	send_signal(&first, SIGKILL);
	post(&first, SMALL);
	expect_failure();
}

static void untimed(void)
{
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_SQD, .timeout = 0 };

	send_signal(&first, SIGSTOP);
	post(&first, SMALL);
	if (ibv_modify_qp(first.qp, &attr, IBV_QP_STATE) ||
	    ibv_modify_qp(first.qp, &attr, IBV_QP_STATE | IBV_QP_TIMEOUT))
		errx(1, "cannot take away a QP's timeout");
	usleep(STOP_US);
	send_well(&second, SMALL);
	kill(first.pid, SIGCONT);
	expect(&first, IBV_WC_SUCCESS);
}

/* The ACK of the last message must outlive its sender. */
static void abrupt(void)
{
	for (int i = 0; i < 20; i++) {
		post(&first, LARGE);
		post(&first, 0);
		expect(&first, IBV_WC_SUCCESS);
		expect(&first, IBV_WC_SUCCESS);
		waitpid(first.pid, NULL, 0);
		first = start_child();
	}
}

static void forked(void)
{
	int status;

	for (int i = 0; i < 20; i++) {
		post(&first, LARGE);
		if (!fork())
			exit(rc_post_send(&host, first.qp, 0, SMALL) != EIO ||
			     ibv_destroy_qp(first.qp));
		expect(&first, IBV_WC_SUCCESS);
		if (wait(&status) < 0 || status)
			errx(1, "a child could use its parent's QP, or could not destroy its copy");
	}
}

static void closed(void)
{
	int reader = host.channel->fd;
	struct ibv_wc wc;

	for (int fd = STDERR_FILENO + 1; fd < 1024; fd++)
		if (fd != reader)
			close(fd);
	post(&second, LARGE);
	while (!ibv_poll_cq(host.cq, 1, &wc))
		continue;
	if (wc.status)
		errx(1, "a send has '%s'", ibv_wc_status_str(wc.status));
}

static pthread_t main_thread;

static void *outlive_main_thread(void *unused)
{
	pthread_join(main_thread, NULL);
	/* For a device that ends the process too early. */
	usleep(STOP_US);
	if (!ibv_create_comp_channel(host.context))
		err(1, "cannot create a channel");
	second = start_child();
	send_well(&second, LARGE);
	send_signal(&second, SIGKILL);
	/* This stays in the buffer unless the process ends by exit(). */
	printf("sent\n");
	return NULL;
}

static void leave_to_thread(void)
{
	pthread_t thread;

	main_thread = pthread_self();
	if (pthread_create(&thread, NULL, outlive_main_thread, NULL))
		errx(1, "cannot start a thread");
	pthread_exit(NULL);
}

/* In a child, which starts anew the device's threads that its parent had. */
static void headless(void)
{
	int status;

	if (!fork()) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		host = rc_host_open(4 * DEPTH, LARGE);
		leave_to_thread();
	}
	if (wait(&status) < 0 || status)
		errx(1, "a child has not ended well with its last thread");
	pthread_exit(NULL);
}

/* How often the process's threads have been given a CPU. */
static long count_wakeups(pid_t pid)
{
	char path[320], line[128];
	struct dirent *task;
	long sum = 0;
	DIR *tasks;

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	tasks = opendir(path);
	while (tasks && (task = readdir(tasks))) {
		FILE *status;

		snprintf(path, sizeof(path), "/proc/%d/task/%s/status", pid, task->d_name);
		status = task->d_name[0] == '.' ? NULL : fopen(path, "re");
		while (status && fgets(line, sizeof(line), status))
			if (strstr(line, "ctxt_switches:"))
				sum += strtol(strchr(line, ':') + 1, NULL, 10);
		if (status)
			fclose(status);
	}
	if (!sum)
		errx(1, "cannot read the threads of process %d", pid);
	closedir(tasks);
	return sum;
}

/* It ends once half a second has passed in which no thread of a child ran. */
static void idle(void)
{
	long before, after;

	send_well(&first, LARGE);
	after = count_wakeups(first.pid);
	do {
		before = after;
		usleep(500000);
		after = count_wakeups(first.pid);
	} while (after != before);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} cases[] = {
		{ "stopped", stopped }, { "killed", killed },	  { "replaced", replaced },
		{ "abrupt", abrupt },	{ "forked", forked },	  { "closed", closed },
		{ "idle", idle },	{ "lasting", lasting },	  { "streaming", streaming },
		{ "owing", owing },	{ "crowded", crowded },	  { "cleared", cleared },
		{ "untimed", untimed }, { "headless", headless },
	};

	alarm(PATIENCE_S);
	latest_region = mmap(NULL, sizeof(*latest_region), PROT_READ | PROT_WRITE,
			     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	host = rc_host_open(4 * DEPTH, LARGE);
	first = start_child();
	second = start_child();
	for (size_t i = 0; argc == 2 && i < sizeof(cases) / sizeof(*cases); i++) {
		if (strcmp(argv[1], cases[i].name) != 0)
			continue;
		cases[i].run();
		return 0;
	}
	errx(2, "no such case");
}
