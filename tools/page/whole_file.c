// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "whole_file.h"

static int write_and_close(int file, const char *bytes, size_t size)
{
	int error = 0;

	while (size && !error) {
		ssize_t written = write(file, bytes, size);

		if (written >= 0) {
			bytes += written;
			size -= written;
		} else if (errno != EINTR) {
			error = errno;
		}
	}
	return close(file) && !error ? errno : error;
}

static int replace(const char *path, mode_t mode, const char *bytes, size_t size)
{
	char draft[PATH_MAX];
	int file, error;

	if (snprintf(draft, sizeof(draft), "%s.XXXXXX", path) >= (int)sizeof(draft))
		return ENAMETOOLONG;
	file = mkostemp(draft, O_CLOEXEC);
	if (file < 0)
		return errno;
	/* Some file systems have no modes, and the file is of use all the same. */
	fchmod(file, mode);
	error = write_and_close(file, bytes, size);
	if (!error && rename(draft, path))
		error = errno;
	if (error)
		unlink(draft);
	return error;
}

static mode_t mode_of_new_files(void)
{
	mode_t mask = umask(0);

	umask(mask);
	return DEFFILEMODE & ~mask;
}

int replace_whole_file(const char *path, const char *bytes, size_t size)
{
	return replace(path, mode_of_new_files(), bytes, size);
}

int write_whole_file(const char *path, const char *bytes, size_t size)
{
	char target[PATH_MAX];
	struct stat status;
	int file;

	if (stat(path, &status))
		return errno == ENOENT ? replace_whole_file(path, bytes, size) : errno;
	if (S_ISREG(status.st_mode)) {
		/* A rename would replace a link itself, and a file that is read-only. */
		if (!realpath(path, target) || access(target, W_OK))
			return errno;
		return replace(target, status.st_mode & ACCESSPERMS, bytes, size);
	}
	file = open(path, O_WRONLY | O_CLOEXEC);
	return file < 0 ? errno : write_and_close(file, bytes, size);
}
