// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Appends sent frames to a capture. A record is one write, so that processes can share the file. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <time.h>

#include "embedded.h"
#include "hwcnt_environment.h"

struct record_header {
	u32 seconds;
	u32 nanoseconds;
	u32 captured;
	u32 length;
};

int embedded_open_recording(struct embedded_device *device)
{
	const char *path = getenv(HWCNT_ENV_WRITE);

	device->recording = own_file_adopt(path ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1);
	if (!path || device->recording.number >= 0)
		return 0;
	run_complain("%s: %m", path);
	return EIO;
}

static int append(int fd, const struct iovec *frame)
{
	struct record_header header = { .captured = frame->iov_len, .length = frame->iov_len };
	const struct iovec parts[] = { { &header, sizeof(header) }, *frame };
	struct timespec now;
	ssize_t written;

	clock_gettime(CLOCK_REALTIME, &now);
	header.seconds = now.tv_sec;
	header.nanoseconds = now.tv_nsec;
	written = writev(fd, parts, 2);
	if (written < 0)
		return errno;
	return (size_t)written == sizeof(header) + frame->iov_len ? 0 : ENOSPC;
}

void embedded_record(struct embedded_device *device, const struct mmsghdr *messages, u32 count)
{
	int fd = own_fd(&device->recording), error = 0;

	for (u32 i = 0; device->recording.number >= 0 && i < count && !error; i++)
		if (messages[i].msg_len)
			error = append(fd, messages[i].msg_hdr.msg_iov);
	if (!error)
		return;
	embedded_device_lose(device, "a sent frame cannot be saved: %s", strerror(error));
	embedded_tell_failure(device);
}
