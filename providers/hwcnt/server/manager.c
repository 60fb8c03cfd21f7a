// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The connection manager's place in the server. A program has the read end of a channel's pipe,
 * which holds one byte while an event waits. The write end reports when the last descriptor of the
 * other has been closed, however that came about.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <unistd.h>

#include "server.h"

struct pipe_end {
	int fd;
	struct cm_channel *channel;
};

static struct cm *cm;
static struct loop_timer timer;
static u64 timer_due_ns;
/* An epoll of its own, so that closed channels can be found at any time. */
static struct watch closings;

static void follow_timers(void)
{
	u64 due_ns = cm_run_timers(cm);

	if (due_ns != timer_due_ns)
		loop_set_timer(&timer, due_ns);
	timer_due_ns = due_ns;
}

static void fire(struct loop_timer *unused)
{
	follow_timers();
}

/* The server keeps no read end, which would keep the pipe open. */
static void set_readable(void *owner, bool is_readable)
{
	const struct pipe_end *end = owner;
	char path[32], byte = 0;
	int reader;

	if (is_readable) {
		(void)!write(end->fd, &byte, 1);
		return;
	}
	snprintf(path, sizeof(path), "/proc/self/fd/%d", end->fd);
	reader = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (reader < 0)
		return;
	while (read(reader, &byte, 1) > 0)
		continue;
	close(reader);
}

/* What a program has closed must be gone before its next command, or the next MAD. */
static void reap_channels(void)
{
	struct epoll_event event;

	while (epoll_wait(closings.fd, &event, 1, 0) == 1) {
		struct pipe_end *end = event.data.ptr;

		cm_close_channel(end->channel);
		close(end->fd);
		free(end);
	}
}

static void take_closings(struct watch *unused)
{
	reap_channels();
	follow_timers();
}

static void take_mad(const struct roce_address *reply, const u8 mad[CM_MAD_SIZE])
{
	reap_channels();
	cm_receive(cm, reply, mad);
	follow_timers();
}

static void remove_device(struct loop_timer *unused)
{
	cm_remove_device(cm);
}

/* The connection manager is for the main thread, so this only sets a timer. */
static void *await_failure(void *removal)
{
	struct run_fault_watch watch = {};
	struct run *run = run_get();

	while (!run_device_has_failed(run))
		run_await_fault_change(run, &watch);
	loop_set_timer(removal, run_clock_ns());
	return NULL;
}

/* Linux unregisters a card that has had a fatal error, and programs wait to hear of that. */
static int watch_device(void)
{
	static struct loop_timer removal = { .fire = remove_device };

	return loop_add_timer(&removal) ?: run_start_thread(await_failure, &removal);
}

static int prepare(void)
{
	static bool is_prepared;
	int error = uplink_open() ?: gsi_serve(take_mad);

	if (error || is_prepared)
		return error;
	is_prepared = true;
	/* Peers on other hosts must hear of the last process's end, before the uplink's own. */
	atexit(reap_channels);
	return watch_device();
}

static int add_channel(int writer)
{
	struct epoll_event event = {};
	struct pipe_end *end;
	struct stat status;

	/* Each user has a quota for the sizes of pipes. */
	fcntl(writer, F_SETPIPE_SZ, 1);
	if (fcntl(writer, F_SETFL, O_NONBLOCK) || fchmod(writer, CM_CHANNEL_MODE & ~S_IFMT) ||
	    fstat(writer, &status))
		return errno;
	event.data.ptr = end = malloc(sizeof(*end));
	if (!end)
		return ENOMEM;
	end->fd = writer;
	end->channel = cm_open_channel(cm, status.st_ino, end);
	if (end->channel && !epoll_ctl(closings.fd, EPOLL_CTL_ADD, writer, &event))
		return 0;
	if (end->channel)
		cm_close_channel(end->channel);
	free(end);
	return ENOMEM;
}

static int open_channel(const void *request, size_t size, struct run_answer *answer)
{
	int ends[2], error;

	if (pipe2(ends, O_CLOEXEC))
		return errno;
	error = add_channel(ends[1]);
	if (error) {
		close(ends[0]);
		close(ends[1]);
		return error;
	}
	answer->file = ends[0];
	return 0;
}

static int execute(const void *request, size_t size, struct run_answer *answer)
{
	struct cm_response response = {};
	int error;

	if (size != sizeof(struct cm_request))
		return EINVAL;
	reap_channels();
	error = cm_execute(cm, request, &response);
	follow_timers();
	memcpy(answer->bytes, &response, sizeof(response));
	answer->size = sizeof(response);
	return error;
}

int manager_start(void)
{
	static struct cm_host host = {
		.now_ns = run_clock_ns,
		.claim_address = host_claim_address,
		.find_source = host_find_source,
		.path_mtu = host_path_mtu,
		.prepare = prepare,
		.send = gsi_send,
		.set_readable = set_readable,
	};
	u64 seed;

	closings = (struct watch){ .fd = epoll_create1(EPOLL_CLOEXEC), .ready = take_closings };
	if (closings.fd < 0 || getrandom(&seed, sizeof(seed), 0) < 0)
		return errno;
	host.run = run_get();
	cm = cm_create(&host, seed);
	if (!cm)
		return ENOMEM;
	requests_serve(RUN_OPEN_CM_CHANNEL, open_channel);
	requests_serve(RUN_CM_COMMAND, execute);
	timer.fire = fire;
	return loop_add(&closings) ?: loop_add_timer(&timer);
}
