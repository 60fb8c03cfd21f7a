// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "rdma_cm.h"

/* A module that lacks the file never offers its devices. */
static bool is_on(const char *file)
{
	int fd = open(file, O_RDONLY | O_CLOEXEC);
	char digit;
	bool on;

	if (fd < 0)
		return false;
	on = read(fd, &digit, 1) == 1 && digit == '1';
	close(fd);
	return on;
}

/* Returns 0 or an errno. */
static int turn(const char *file, bool on)
{
	int fd = open(file, O_WRONLY | O_CLOEXEC), error;

	if (fd < 0)
		return errno;
	error = write(fd, on ? "1" : "0", 1) < 0 ? errno : 0;
	close(fd);
	return error;
}

static const char *explain(int error)
{
	switch (error) {
	case EACCES:
	case EPERM:
		return "that needs root, with CAP_NET_ADMIN";
	case ENOENT:
		return "the loaded module is too old for that";
	case EOPNOTSUPP:
		return "the device was made with agent=0";
	default:
		return strerror(error);
	}
}

bool rdma_cm_apply(const char *path, const struct section *section, const struct scope *scope)
{
	const char *device = hwcnt_device_get_name(scope->device);
	struct text file = text_format("/sys/class/infiniband/%s/rdma_cm", device);
	int error;

	if (!section->rdma_cm_line || is_on(file.chars) == section->rdma_cm)
		return true;
	error = turn(file.chars, section->rdma_cm);
	if (error)
		warnx("%s:%d: %s: cannot switch rdma_cm: %s", path, section->rdma_cm_line,
		      text_printable(device).chars, explain(error));
	return !error;
}
