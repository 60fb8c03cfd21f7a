// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A memory file that the processes of a run find through the environment. The variable holds
 * "PID FD INODE". A program may have closed or reused that descriptor, so the inode is checked, and
 * the process that the variable names is asked next.
 */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "hwcnt_run_file.h"

/* Above those that shell scripts use by number. */
#define LOWEST_FD 100

int run_file_create(const char *variable, off_t size)
{
	int created = memfd_create("hwcnt-run", MFD_CLOEXEC | MFD_ALLOW_SEALING), fd;
	struct stat status;
	char place[64];

	if (created < 0)
		return -1;
	fd = fcntl(created, F_DUPFD, LOWEST_FD);
	close(created);
	if (fd < 0)
		return -1;
	if (!ftruncate(fd, size) && !fstat(fd, &status)) {
		snprintf(place, sizeof(place), "%d %d %ju", getpid(), fd, (uintmax_t)status.st_ino);
		if (!setenv(variable, place, 1))
			return fd;
	}
	close(fd);
	return -1;
}

static int open_if_same(const char *path, unsigned long long inode)
{
	struct stat status;

	if (stat(path, &status) || !S_ISREG(status.st_mode) || status.st_nlink ||
	    status.st_ino != inode)
		return -1;
	return open(path, O_RDWR | O_CLOEXEC);
}

int run_file_open(const char *variable)
{
	char *next, path[64];
	unsigned long holder = strtoul(run_variable(variable) ?: "", &next, 10);
	unsigned long number = strtoul(next, &next, 10);
	unsigned long long inode = strtoull(next, NULL, 10);
	int file;

	snprintf(path, sizeof(path), OWN_DESCRIPTORS "%lu", number);
	file = open_if_same(path, inode);
	if (file >= 0)
		return file;
	snprintf(path, sizeof(path), "/proc/%lu/fd/%lu", holder, number);
	return open_if_same(path, inode);
}

int run_file_number(const char *variable)
{
	const char *rest = strchr(getenv(variable) ?: "", ' ');

	return rest ? (int)strtol(rest, NULL, 10) : -1;
}

int run_file_set_holder(const char *variable, pid_t holder)
{
	const char *rest = strchr(getenv(variable) ?: "", ' ');
	char place[64];

	if (!rest)
		return 0;
	snprintf(place, sizeof(place), "%d%s", holder, rest);
	return setenv(variable, place, 1);
}
