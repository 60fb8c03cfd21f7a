// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Preloaded, it makes a write to np_cnp_prio or np_cnp_prio_mode zero the other, as mlx5 does. */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static void zero_the_other(int fd)
{
	char link[32], path[PATH_MAX] = "", *name;
	int other;

	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	if (readlink(link, path, sizeof(path) - sizeof("_mode")) < 0)
		return;
	name = strstr(path, "/np_cnp_prio");
	if (!name)
		return;
	snprintf(name, path + sizeof(path) - name, "%s",
		 strstr(name, "_mode") ? "/np_cnp_prio" : "/np_cnp_prio_mode");
	other = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);
	dprintf(other, "0\n");
	syscall(SYS_close, other);
}

int close(int fd)
{
	if ((fcntl(fd, F_GETFL) & O_ACCMODE) == O_WRONLY)
		zero_the_other(fd);
	return (int)syscall(SYS_close, fd);
}
