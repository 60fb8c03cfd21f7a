/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A file that is kept open in someone else's process. A daemon closes every file, and what it
 * opens next gets the same numbers.
 */
#ifndef HWCNT_OWN_FILE_H
#define HWCNT_OWN_FILE_H

#include <sys/stat.h>
#include <unistd.h>

struct own_file {
	int number;
	dev_t device;
	ino_t inode;
};

/* Takes the result of a call such as open(). If that has failed, errno is kept. */
static inline struct own_file own_file_adopt(int number)
{
	struct stat status;

	if (number < 0 || fstat(number, &status))
		return (struct own_file){ .number = -1 };
	return (struct own_file){ number, status.st_dev, status.st_ino };
}

/* Once the number is not this file's, it is -1, on which a system call fails with EBADF. */
static inline int own_fd(const struct own_file *file)
{
	struct own_file present = own_file_adopt(file->number);

	return present.device == file->device && present.inode == file->inode ? present.number : -1;
}

static inline void own_file_close(struct own_file *file)
{
	int fd = own_fd(file);

	if (fd >= 0)
		close(fd);
	file->number = -1;
}

#endif
