// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Stands in for /dev/infiniband/rdma_cm, to which librdmacm writes its commands. An event channel
 * is the read end of a pipe of the run's server. So the kernel polls, duplicates and closes it, and
 * refuses a write() with EBADF. Only then is the write looked at, and others cost no more.
 */
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <rdma/rdma_user_cm.h>

#include "embedded.h"
#include "hwcnt_run_request.h"
#include "hwcnt_sysfs.h"
#include "roce_cm_request.h"

static __typeof__(&write) _Atomic next_write;

static int fail(int error)
{
	errno = error;
	return -1;
}

int sysfs_open_cm(int flags)
{
	struct run_answer answer;
	int error = run_ask_server(RUN_OPEN_CM_CHANNEL, NULL, 0, &answer);

	if (error)
		return fail(error);
	if (!(flags & O_CLOEXEC))
		fcntl(answer.file, F_SETFD, 0);
	if (flags & O_NONBLOCK)
		fcntl(answer.file, F_SETFL, O_NONBLOCK);
	return answer.file;
}

/* Returns 0 if @fd is none. fstat() would give the disguise of a character device. */
static u64 name_channel(int fd)
{
	struct stat status;

	if (syscall(SYS_fstat, fd, &status) || status.st_mode != CM_CHANNEL_MODE)
		return 0;
	return status.st_ino;
}

bool sysfs_is_cm(int fd)
{
	return name_channel(fd);
}

/* Adds what the server cannot reach. */
static int follow_references(struct cm_request *request)
{
	struct rdma_ucm_set_option option;
	struct rdma_ucm_migrate_id migrate;

	if (request->command == RDMA_USER_CM_CMD_MIGRATE_ID) {
		memcpy(&migrate, request->arguments, sizeof(migrate));
		request->old_channel = name_channel((int)migrate.fd);
	} else if (request->command == RDMA_USER_CM_CMD_SET_OPTION) {
		memcpy(&option, request->arguments, sizeof(option));
		if (!option.optval)
			return EFAULT;
		memcpy(request->option, (void *)(uintptr_t)option.optval,
		       MIN(option.optlen, sizeof(request->option)));
	}
	return 0;
}

static int ask(const struct cm_request *request)
{
	struct cm_response response;
	struct run_answer answer;
	int error = run_ask_server(RUN_CM_COMMAND, request, sizeof(*request), &answer);

	if (error)
		return error;
	memcpy(&response, answer.bytes, sizeof(response));
	if (!response.size)
		return 0;
	if (!response.address)
		return EFAULT;
	memcpy((void *)(uintptr_t)response.address, response.bytes,
	       MIN(response.size, sizeof(response.bytes)));
	return 0;
}

static void close_pipe(void *pipe)
{
	const int *ends = pipe;

	syscall(SYS_close, ends[0]);
	syscall(SYS_close, ends[1]);
}

/* tee() leaves the byte where it is, as poll() would. Unlike poll(), it honours SA_RESTART. */
static int await_event(int fd)
{
	int ends[2], error;

	if (pipe2(ends, O_CLOEXEC))
		return errno;
	pthread_cleanup_push(close_pipe, ends);
	error = tee(fd, ends[1], 1, 0) < 0 ? errno : 0;
	pthread_cleanup_pop(true);
	return error;
}

/* Programs spin on a channel, so an empty one is left to the kernel. */
static int take_event(int fd, const struct cm_request *request)
{
	struct pollfd channel = { .fd = fd, .events = POLLIN };

	return poll(&channel, 1, 0) ? ask(request) : EAGAIN;
}

static void close_file(void *fd)
{
	syscall(SYS_close, *(int *)fd);
}

static int wait_and_take_event(int fd, const struct cm_request *request)
{
	int error;

	while ((error = take_event(fd, request)) == EAGAIN) {
		error = await_event(fd);
		if (error)
			break;
	}
	return error;
}

/* As in the kernel, a call that waits keeps its channel open, though another thread closes it. */
static int get_event(int fd, const struct cm_request *request)
{
	int flags = fcntl(fd, F_GETFL), held, error;

	if (flags >= 0 && flags & O_NONBLOCK)
		return take_event(fd, request);
	held = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	if (held < 0)
		return errno;
	pthread_cleanup_push(close_file, &held);
	error = wait_and_take_event(held, request);
	pthread_cleanup_pop(true);
	return error;
}

static int execute(int fd, struct cm_request *request, const u8 *bytes, size_t size)
{
	struct rdma_ucm_cmd_hdr header;

	if (size < sizeof(header))
		return EINVAL;
	memcpy(&header, bytes, sizeof(header));
	if (header.in > size - sizeof(header))
		return EINVAL;
	request->command = header.cmd;
	request->room = header.out;
	memcpy(request->arguments, bytes + sizeof(header),
	       MIN(header.in, sizeof(request->arguments)));
	if (header.cmd == RDMA_USER_CM_CMD_GET_EVENT)
		return get_event(fd, request);
	return follow_references(request) ?: ask(request);
}

/* Not inlined, so that other writes do not have its stack frame. */
__attribute__((noinline)) static ssize_t write_command(int fd, const void *bytes, size_t size)
{
	struct cm_request request = { .channel = name_channel(fd) };
	int error = request.channel ? execute(fd, &request, bytes, size) : EBADF;

	return error ? fail(error) : (ssize_t)size;
}

/* dlsym() must not be left to a signal handler. */
__attribute__((constructor)) static void find_write(void)
{
	next_write = NEXT(write);
}

EXPORT ssize_t write(int fd, const void *buf, size_t n)
{
	int saved = errno;
	ssize_t result;

	if (!next_write)
		find_write();
	result = next_write(fd, buf, n);
	if (result >= 0 || errno != EBADF)
		return result;
	result = write_command(fd, buf, n);
	if (result >= 0)
		errno = saved;
	return result;
}
