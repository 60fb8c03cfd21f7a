// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Keeps the host's own devices in view. This runs inside open(), so it makes system calls directly
 * and allocates nothing.
 */
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "layout.h"

#define HOST_PATH_SIZE (sizeof(SYSFS_VERBS_DEVICES "/") + NAME_MAX)

const char *const shared_directories[] = { SYSFS_DEVICES, SYSFS_VERBS_DEVICES, NODES, NULL };

/* The other models may allocate at the first use. */
static __thread bool shows_host_only __attribute__((tls_model("initial-exec")));

bool sysfs_show_host_only(bool is_on)
{
	bool was_on = shows_host_only;

	shows_host_only = is_on;
	return was_on;
}

bool is_host_only(void)
{
	return shows_host_only;
}

static int open_directory(const char *path)
{
	return (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

/* Our own entry stays if the host has one of the same name. */
static void add_link(int copy_fd, const char *name, const char *host_path)
{
	syscall(SYS_symlinkat, host_path, copy_fd, name);
}

static void drop_if_gone(int copy_fd, const char *name, const char *host_path)
{
	char target[HOST_PATH_SIZE] = "";

	syscall(SYS_readlinkat, copy_fd, name, target, sizeof(target) - 1);
	if (!strcmp(target, host_path) && syscall(SYS_faccessat, AT_FDCWD, host_path, F_OK))
		unlinkat(copy_fd, name, 0);
}

static void visit_entries(int listed_fd, const char *directory, int copy_fd,
			  void (*visit)(int copy_fd, const char *name, const char *host_path))
{
	_Alignas(struct dirent64) char buffer[512];
	const struct dirent64 *entry;
	char host_path[HOST_PATH_SIZE];
	ssize_t size;

	while ((size = getdents64(listed_fd, buffer, sizeof(buffer))) > 0) {
		for (ssize_t offset = 0; offset < size; offset += entry->d_reclen) {
			entry = (const void *)&buffer[offset];
			stpcpy(stpcpy(stpcpy(host_path, directory), "/"), entry->d_name);
			if (*entry->d_name != '.')
				visit(copy_fd, entry->d_name, host_path);
		}
	}
}

void link_host_entries(const char *directory, const char *copy)
{
	int copy_fd = open_directory(copy), host_fd;

	if (copy_fd < 0)
		return;
	visit_entries(copy_fd, directory, copy_fd, drop_if_gone);
	host_fd = open_directory(directory);
	if (host_fd >= 0) {
		visit_entries(host_fd, directory, copy_fd, add_link);
		syscall(SYS_close, host_fd);
	}
	syscall(SYS_close, copy_fd);
}
