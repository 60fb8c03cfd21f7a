// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "directory.h"

/* Some file systems keep whole seconds, so a second change may leave the time as it is. */
#define SETTLING_NS (NS_PER_S + 100 * NS_PER_MS)

bool directory_is_unchanged(int fd, struct directory_version *version)
{
	const struct directory_version known = *version;
	struct stat status;
	uint64_t changed_ns;

	*version = (struct directory_version){};
	if (fstat(fd, &status))
		return false;
	changed_ns = status.st_ctim.tv_sec * NS_PER_S + status.st_ctim.tv_nsec;
	if (clock_ns(CLOCK_REALTIME) < changed_ns + SETTLING_NS)
		return false;
	*version = (struct directory_version){ status.st_ino, changed_ns, status.st_nlink };
	return known.changed_ns && known.changed_ns == changed_ns && known.inode == status.st_ino &&
	       known.links == status.st_nlink;
}

static int list(int fd, struct listing *listing)
{
	_Alignas(struct dirent64) char buffer[4096];
	const struct dirent64 *entry;
	ssize_t size;

	free(listing->names);
	listing->names = NULL;
	listing->size = 0;
	while ((size = getdents64(fd, buffer, sizeof(buffer))) > 0) {
		for (ssize_t offset = 0; offset < size; offset += entry->d_reclen) {
			entry = (const void *)&buffer[offset];
			if (*entry->d_name != '.' &&
			    argz_add(&listing->names, &listing->size, entry->d_name))
				return -ENOMEM;
		}
	}
	return size < 0 ? -errno : 0;
}

int directory_open(int parent_fd, const char *path, struct listing *listing)
{
	int fd = openat(parent_fd, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	int error;

	if (fd < 0)
		return -errno;
	if (directory_is_unchanged(fd, &listing->version))
		return fd;
	error = list(fd, listing);
	if (!error)
		return fd;
	listing->version = (struct directory_version){};
	close(fd);
	return error;
}
