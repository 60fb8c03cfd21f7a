// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Stands in for the calls that ask about a file. */
#include <errno.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "stand_ins.h"

static int stat_in_kernel(int at, const char *path, struct stat *status, int flags)
{
	return (int)syscall(SYS_newfstatat, at, path, status, flags);
}

static int disguise(int result, int fd, struct stat *status)
{
	int error = errno;

	if (result)
		return result;
	disguise_value(status);
	/* librdmacm wants a character device, with the number of the kernel's if there is one. */
	if (S_ISFIFO(status->st_mode) && sysfs_is_cm(fd) &&
	    stat_in_kernel(AT_FDCWD, CM_NODE, status, 0))
		stat_in_kernel(AT_FDCWD, NODE_TARGET, status, 0);
	errno = error;
	return result;
}

/*
 * Programs that were built before glibc 2.33 call the names with an x, and newer ones the others.
 * dlsym() finds only one kind. On 64-bit machines all take the kernel's structure.
 */
#define STAT(name, at, flags, call, ...)                                                       \
	STAND_IN(int, name, __VA_ARGS__)                                                       \
	{                                                                                      \
		path = REDIRECT_AT(at, path);                                                  \
		return LIBC(name) ? LIBC(name) call : stat_in_kernel(at, path, status, flags); \
	}

#define FSTAT(name, call, ...)                                                                   \
	STAND_IN(int, name, __VA_ARGS__)                                                         \
	{                                                                                        \
		int result = LIBC(name) ? LIBC(name) call : (int)syscall(SYS_fstat, fd, status); \
                                                                                                 \
		return disguise(result, fd, status);                                             \
	}

STAND_IN(int, access, const char *path, int mode)
{
	path = REDIRECT(path);
	if (!KNOWN_LIBC(access))
		return (int)syscall(SYS_faccessat, AT_FDCWD, path, mode);
	return KNOWN_LIBC(access)(path, mode);
}

STAND_IN(ssize_t, readlink, const char *path, char *text, size_t size)
{
	path = REDIRECT(path);
	if (!KNOWN_LIBC(readlink))
		return syscall(SYS_readlinkat, AT_FDCWD, path, text, size);
	return KNOWN_LIBC(readlink)(path, text, size);
}

#define FORWARD(type, name, call, ...)    \
	STAND_IN(type, name, __VA_ARGS__) \
	{                                 \
		return LIBC(name) call;   \
	}

/* clang-format off */
#define STAT_FAMILY(bits) \
STAT(stat##bits, AT_FDCWD, 0, (path, status), const char *path, struct stat *status) \
STAT(lstat##bits, AT_FDCWD, AT_SYMLINK_NOFOLLOW, (path, status), \
     const char *path, struct stat *status) \
STAT(fstatat##bits, at, flags, (at, path, status, flags), \
     int at, const char *path, struct stat *status, int flags) \
FSTAT(fstat##bits, (fd, status), int fd, struct stat *status) \
STAT(__xstat##bits, AT_FDCWD, 0, (version, path, status), \
     int version, const char *path, struct stat *status) \
STAT(__lxstat##bits, AT_FDCWD, AT_SYMLINK_NOFOLLOW, (version, path, status), \
     int version, const char *path, struct stat *status) \
STAT(__fxstatat##bits, at, flags, (version, at, path, status, flags), \
     int version, int at, const char *path, struct stat *status, int flags) \
FSTAT(__fxstat##bits, (version, fd, status), int version, int fd, struct stat *status) \
FORWARD(int, statfs##bits, (REDIRECT(path), status), const char *path, void *status)

STAT_FAMILY()
STAT_FAMILY(64)
FORWARD(int, statx, (at, REDIRECT_AT(at, path), flags, mask, status),
	int at, const char *path, int flags, unsigned int mask, struct statx *status)

FORWARD(int, eaccess, (REDIRECT(path), mode), const char *path, int mode)
FORWARD(int, euidaccess, (REDIRECT(path), mode), const char *path, int mode)
FORWARD(int, faccessat, (at, REDIRECT_AT(at, path), mode, flags),
	int at, const char *path, int mode, int flags)

FORWARD(ssize_t, readlinkat, (at, REDIRECT_AT(at, path), text, size),
	int at, const char *path, char *text, size_t size)
FORWARD(ssize_t, __readlink_chk, (REDIRECT(path), text, size, room),
	const char *path, char *text, size_t size, size_t room)
FORWARD(ssize_t, __readlinkat_chk, (at, REDIRECT_AT(at, path), text, size, room),
	int at, const char *path, char *text, size_t size, size_t room)

/* "ls -l" complains if these fail with ENOENT. */
FORWARD(ssize_t, getxattr, (REDIRECT(path), name, value, size),
	const char *path, const char *name, void *value, size_t size)
FORWARD(ssize_t, lgetxattr, (REDIRECT(path), name, value, size),
	const char *path, const char *name, void *value, size_t size)
FORWARD(ssize_t, listxattr, (REDIRECT(path), list, size), const char *path, char *list, size_t size)
FORWARD(ssize_t, llistxattr, (REDIRECT(path), list, size), const char *path, char *list, size_t size)
/* clang-format on */
