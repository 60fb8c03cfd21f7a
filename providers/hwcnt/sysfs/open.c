// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Stands in for the calls that open a file. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "stand_ins.h"

/* True if @fd has the result. Otherwise libc is to open @path, which may have changed. */
static bool serve(int directory_fd, const char **path, int flags, struct place *place, int *fd)
{
	*path = redirect(directory_fd, *path, place);
	if (place->kind == PLACE_CM_NODE && !(flags & (O_PATH | O_DIRECTORY))) {
		*fd = sysfs_open_cm(flags);
		return true;
	}
	if (open_value(directory_fd, *path, flags, fd))
		return true;
	/* The tree's modes would not stop root, nor a new file. */
	if (place->kind == PLACE_IN_TREE && flags & (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC)) {
		*fd = -1;
		errno = EACCES;
		return true;
	}
	return false;
}

static bool takes_mode(int flags)
{
	return flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE;
}

#define OPEN(name, directory_fd, call, ...)                                               \
	STAND_IN(int, name, __VA_ARGS__, int flags, ...)                                  \
	{                                                                                 \
		struct place place;                                                       \
		va_list arguments;                                                        \
		mode_t mode;                                                              \
		int fd;                                                                   \
                                                                                          \
		va_start(arguments, flags);                                               \
		mode = takes_mode(flags) ? va_arg(arguments, mode_t) : 0;                 \
		va_end(arguments);                                                        \
		if (serve(directory_fd, &path, flags, &place, &fd))                       \
			return fd;                                                        \
		if (!KNOWN_LIBC(name))                                                    \
			return (int)syscall(SYS_openat, directory_fd, path, flags, mode); \
		return KNOWN_LIBC(name) call;                                             \
	}

/* What _FORTIFY_SOURCE makes of a call without a mode. */
#define CHECKED_OPEN(name, directory_fd, call, ...)                                           \
	STAND_IN(int, name, __VA_ARGS__, int flags)                                           \
	{                                                                                     \
		struct place place;                                                           \
		int fd;                                                                       \
                                                                                              \
		return serve(directory_fd, &path, flags, &place, &fd) ? fd : LIBC(name) call; \
	}

static int flags_of(const char *mode)
{
	int flags = strchr(mode, 'e') ? O_CLOEXEC : 0;

	if (strchr(mode, '+'))
		return flags | O_RDWR;
	return flags | (*mode == 'r' ? O_RDONLY : O_WRONLY);
}

static FILE *stream_of(int fd, const char *mode)
{
	FILE *stream = fd < 0 ? NULL : fdopen(fd, mode);

	if (!stream && fd >= 0)
		close(fd);
	return stream;
}

#define FOPEN(name)                                                      \
	STAND_IN(FILE *, name, const char *path, const char *mode)       \
	{                                                                \
		struct place place;                                      \
		int fd;                                                  \
                                                                         \
		if (serve(AT_FDCWD, &path, flags_of(mode), &place, &fd)) \
			return stream_of(fd, mode);                      \
		return LIBC(name)(path, mode);                           \
	}

static FILE *reopen(__typeof__(&freopen) next, const char *path, const char *mode, FILE *stream)
{
	struct place place;
	int fd;

	if (!serve(AT_FDCWD, &path, flags_of(mode), &place, &fd))
		return next(path, mode, stream);
	if (fd < 0)
		return NULL;
	snprintf(place.path, sizeof(place.path), OWN_DESCRIPTORS "%d", fd);
	stream = next(place.path, mode, stream);
	close(fd);
	return stream;
}

#define FREOPEN(name)                                                            \
	STAND_IN(FILE *, name, const char *path, const char *mode, FILE *stream) \
	{                                                                        \
		return reopen(LIBC(name), path, mode, stream);                   \
	}

/* clang-format off */
OPEN(open, AT_FDCWD, (path, flags, mode), const char *path)
OPEN(open64, AT_FDCWD, (path, flags, mode), const char *path)
OPEN(openat, at, (at, path, flags, mode), int at, const char *path)
OPEN(openat64, at, (at, path, flags, mode), int at, const char *path)
CHECKED_OPEN(__open_2, AT_FDCWD, (path, flags), const char *path)
CHECKED_OPEN(__open64_2, AT_FDCWD, (path, flags), const char *path)
CHECKED_OPEN(__openat_2, at, (at, path, flags), int at, const char *path)
CHECKED_OPEN(__openat64_2, at, (at, path, flags), int at, const char *path)
FOPEN(fopen)
FOPEN(fopen64)
FREOPEN(freopen)
FREOPEN(freopen64)
/* clang-format on */
