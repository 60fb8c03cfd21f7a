// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * forks WHAT COUNT [COMMAND]
 *
 * Counts UDP frames that come while COMMAND runs, once before a fork and once after it. Each
 * process that reads prints its role and its count. WHAT is what the child does:
 *
 *   exit     ends at once
 *   close    destroys all that it inherited, and ends
 *   read     reads when the traffic is over
 *   reuse    closes every file and opens others, which the device must leave alone
 *   daemon   outlives its parent, sleeps until it has received COUNT frames, and reads the cache
 *   late     as a daemon, but its parent lingers, and it receives only when the traffic is over
 *   idle     reads, becomes a daemon, and makes no further call until it is interrupted
 *   racing   reads and closes, while a thread of its parent was busy at the fork; many times over
 *   failed   ends at once; COMMAND has made the device fail, and the parent has destroyed its QP
 *
 * "forks send COUNT" sends frames instead.
 */
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

#include "endpoint.h"
#include "flow_attr.h"

#define DEPTH 1024
#define RACES 200
#define OTHER_FILES 32
#define LINGER_US 300000
/* Only so that a hang ends. */
#define PATIENCE_S 60

static struct ibv_context *context;
static struct ibv_counters *counters;
static struct endpoint endpoint;
static struct ibv_flow *flow;
static char *command;
static atomic_bool has_raced;

#ifdef __SANITIZE_ADDRESS__
/* In a child, LeakSanitizer waits for its parent's threads, and then complains. */
const char *__lsan_default_options(void)
{
	return "detect_leaks=0";
}
#endif

static void await_success(pid_t pid)
{
	int status;

	if (waitpid(pid, &status, 0) != pid || status)
		errx(1, "a child has failed, with status %#x", status);
}

static pid_t start_traffic(void)
{
	pid_t pid;

	if (posix_spawnp(&pid, "sh", NULL, NULL, (char *[]){ "sh", "-c", command, NULL }, environ))
		errx(1, "cannot run a shell");
	return pid;
}

static uint64_t read_packets(uint32_t flags)
{
	uint64_t values[TRAFFIC_INDEXES];

	errno = ibv_read_counters(counters, values, TRAFFIC_INDEXES, flags);
	if (errno)
		err(1, "cannot read the counters");
	return values[INDEX_PACKETS];
}

static void report(const char *role)
{
	printf("%s %" PRIu64 "\n", role, read_packets(0));
	fflush(stdout);
}

static int close_all(void)
{
	return ibv_destroy_flow(flow) || ibv_destroy_counters(counters) ||
	       endpoint_close(&endpoint) || ibv_close_device(context);
}

static void send_frames(uint64_t count)
{
	struct ibv_wc wc;

	while (count--)
		if (endpoint_send(&endpoint, &(struct frame_desc){ .multicast = true }) ||
		    ibv_poll_cq(endpoint.cq, 1, &wc) != 1 || wc.status)
			errx(1, "cannot send");
}

static void receive_asleep(uint64_t count)
{
	struct ibv_cq *cq;
	struct ibv_wc wc;
	void *unused;

	for (uint64_t received = 0; received < count;) {
		if (ibv_get_cq_event(endpoint.channel, &cq, &unused) || ibv_req_notify_cq(cq, 0))
			err(1, "cannot wait for a completion");
		ibv_ack_cq_events(cq, 1);
		for (; ibv_poll_cq(cq, 1, &wc) == 1; received++)
			if (wc.status || endpoint_post(&endpoint, wc.wr_id, 1))
				errx(1, "cannot receive");
	}
}

static void outlive_slow_parent(void)
{
	pid_t parent = getpid();

	if (fork()) {
		usleep(LINGER_US);
		_exit(0);
	}
	while (getppid() == parent)
		usleep(1000);
}

static void be_daemon(uint64_t count, bool is_late)
{
	pid_t traffic;

	if (is_late)
		outlive_slow_parent();
	else if (daemon(1, 1))
		err(1, "cannot become a daemon");
	alarm(PATIENCE_S);
	traffic = start_traffic();
	if (is_late)
		await_success(traffic);
	receive_asleep(count);
	if (!is_late)
		await_success(traffic);
	while (read_packets(IBV_READ_COUNTERS_ATTR_PREFER_CACHED) < count)
		usleep(1000);
	report("daemon");
}

static void be_idle_daemon(void)
{
	sigset_t ends;

	sigemptyset(&ends);
	sigaddset(&ends, SIGINT);
	sigaddset(&ends, SIGTERM);
	sigprocmask(SIG_BLOCK, &ends, NULL);
	read_packets(0);
	if (daemon(1, 1) || sigtimedwait(&ends, NULL, &(struct timespec){ PATIENCE_S, 0 }) < 0)
		err(1, "no signal has come");
	report("daemon");
}

static void *keep_busy(void *unused)
{
	struct ibv_wc wc;

	while (!has_raced) {
		read_packets(0);
		ibv_poll_cq(endpoint.cq, 1, &wc);
		raw_qp_move(endpoint.qp, IBV_QPS_RTS);
	}
	return NULL;
}

static void race(void)
{
	uint64_t values[TRAFFIC_INDEXES], known = read_packets(0);
	pthread_t thread;
	struct ibv_wc wc;
	int error;

	pthread_create(&thread, NULL, keep_busy, NULL);
	for (int i = 0; i < RACES; i++) {
		pid_t child = fork();

		if (!child) {
			alarm(PATIENCE_S);
			close(STDERR_FILENO);
			error = ibv_read_counters(counters, values, TRAFFIC_INDEXES, 0);
			ibv_poll_cq(endpoint.cq, 1, &wc);
			close_all();
			_exit(error ? error != EIO : values[INDEX_PACKETS] != known);
		}
		await_success(child);
	}
	has_raced = true;
	pthread_join(thread, NULL);
}

static void check_untouched(const int *sockets)
{
	char byte;

	for (int i = 0; i < OTHER_FILES; i++)
		if (recv(sockets[i], &byte, 1, MSG_DONTWAIT) != -1 || errno != EAGAIN ||
		    send(sockets[i ^ 1], "", 1, MSG_NOSIGNAL) != 1 ||
		    recv(sockets[i], &byte, 1, MSG_DONTWAIT) != 1)
			_exit(1);
}

static void reuse_files(void)
{
	uint64_t values[TRAFFIC_INDEXES];
	int sockets[OTHER_FILES];
	pid_t child;

	closefrom(STDERR_FILENO + 1);
	if (!freopen("/dev/null", "w", stderr))
		_exit(1);
	for (int i = 0; i < OTHER_FILES; i += 2)
		if (socketpair(AF_UNIX, SOCK_STREAM, 0, sockets + i))
			_exit(1);
	child = fork();
	if (!child) {
		check_untouched(sockets);
		_exit(0);
	}
	await_success(child);
	ibv_read_counters(counters, values, TRAFFIC_INDEXES, 0);
	endpoint_send(&endpoint, &(struct frame_desc){ .tcp = true });
	check_untouched(sockets);
}

static void fork_once(const char *what)
{
	bool reads = !strcmp(what, "read");
	int gate[2];
	pid_t child;
	char none;

	if (pipe(gate))
		err(1, "cannot make a pipe");
	child = fork();
	if (!child) {
		close(gate[1]);
		if (!strcmp(what, "reuse"))
			reuse_files();
		if (reads && !read(gate[0], &none, 1))
			report("child");
		exit(!strcmp(what, "close") && close_all());
	}
	if (!reads)
		await_success(child);
	await_success(start_traffic());
	close(gate[1]);
	if (reads)
		await_success(child);
}

static int fork_after_failure(void)
{
	uint64_t values[TRAFFIC_INDEXES];
	pid_t child;

	if (ibv_read_counters(counters, values, TRAFFIC_INDEXES, 0) != EIO)
		errx(1, "the device has not failed");
	if (ibv_destroy_flow(flow) || ibv_destroy_counters(counters) || endpoint_close(&endpoint))
		errx(1, "cannot destroy the objects");
	child = fork();
	if (!child)
		_exit(ibv_close_device(context));
	await_success(child);
	return ibv_close_device(context);
}

int main(int argc, char **argv)
{
	const char *what = argv[1];
	uint64_t count = strtoull(argv[2], NULL, 10);
	bool is_late = !strcmp(what, "late");
	bool is_daemon = is_late || !strcmp(what, "daemon");
	struct flow_attr attr;

	alarm(PATIENCE_S);
	command = argc > 3 ? argv[3] : "true";
	context = device_open(NULL);
	if (!context)
		err(1, "no device");
	endpoint = endpoint_open(context, (struct endpoint_options){ DEPTH, .has_channel = true });
	if (!strcmp(what, "send")) {
		send_frames(count);
		return endpoint_close(&endpoint) || ibv_close_device(context);
	}
	counters = traffic_counters_create(context);
	flow_attr_parse(&attr, "udp");
	if (!counters || !flow_attr_add_count(&attr, counters) ||
	    (is_daemon &&
	     (endpoint_post(&endpoint, 0, DEPTH) || ibv_req_notify_cq(endpoint.cq, 0))) ||
	    !(flow = flow_attr_create(&attr, endpoint.qp)))
		err(1, "cannot start to count");

	await_success(start_traffic());
	if (is_daemon) {
		be_daemon(count, is_late);
		return close_all();
	}
	if (!strcmp(what, "failed"))
		return fork_after_failure();
	if (!strcmp(what, "idle")) {
		be_idle_daemon();
		return close_all();
	}
	if (!strcmp(what, "racing")) {
		race();
		await_success(start_traffic());
	} else {
		fork_once(what);
	}
	report("parent");
	return close_all();
}
