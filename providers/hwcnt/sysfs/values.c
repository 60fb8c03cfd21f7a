// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Gives a file whose value changes its present value, each time that it is opened. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <hwcnt/rates.h>

#include "stand_ins.h"

#define VALUE_SIZE 64

static bool is_port_file(int directory_fd, const char *path, const char *directory,
			 const char *name)
{
	const char *root = tree_root();
	struct stat opened, ours;
	char own[PLACE_SIZE];
	int error = errno;
	bool is_same;

	if (!root)
		return false;
	stpcpy(stpcpy(stpcpy(stpcpy(stpcpy(own, root), PORT_LINK "/"), directory), "/"), name);
	is_same = !syscall(SYS_newfstatat, directory_fd, path, &opened, 0) && !opened.st_size &&
		  !syscall(SYS_newfstatat, AT_FDCWD, own, &ours, 0) &&
		  opened.st_dev == ours.st_dev && opened.st_ino == ours.st_ino;
	errno = error;
	return is_same;
}

static void format_rate(const struct hwcnt_rate *rate, char text[VALUE_SIZE])
{
	/* By the bit of enum hwcnt_lane_speed, and of enum hwcnt_link_width. */
	static const char *const speeds[] = { "SDR", "DDR", "QDR", "FDR10",
					      "FDR", "EDR", "HDR", "NDR" };
	static const int lanes[] = { 1, 4, 8 };

	snprintf(text, VALUE_SIZE, "%u%s Gb/sec (%dX %s)\n", rate->mbps / 1000,
		 rate->mbps % 1000 ? ".5" : "", lanes[__builtin_ctz(rate->width)],
		 speeds[__builtin_ctz(rate->speed)]);
}

static int format_link(const char *name, char text[VALUE_SIZE])
{
	struct hwcnt_link link;
	int error = sysfs_query_link(&link);

	if (error)
		return error;
	if (!strcmp(name, "rate"))
		format_rate(hwcnt_find_rate(link.speed_mbps), text);
	else if (!strcmp(name, "state"))
		stpcpy(text, link.running ? "4: ACTIVE\n" : "1: DOWN\n");
	else if (link.running)
		stpcpy(text, "5: LinkUp\n");
	else
		stpcpy(text, link.enabled ? "2: Polling\n" : "3: Disabled\n");
	return 0;
}

static int format_counter(unsigned int index, char text[VALUE_SIZE])
{
	const struct run *run = run_get();

	if (!run)
		return EIO;
	snprintf(text, VALUE_SIZE, "%llu\n", (unsigned long long)counter_file_read(run, index));
	return 0;
}

/* Returns ENOENT for any other file. */
static int format_value(int directory_fd, const char *path, char text[VALUE_SIZE])
{
	const char *name = basename(path);
	struct counter_file file;

	for (const char *const *each = link_files; *each; each++)
		if (!strcmp(name, *each) && is_port_file(directory_fd, path, ".", name))
			return format_link(name, text);
	/* Every counter's name has one, and most files' names end in an extension. */
	if (!strchr(name, '_') || strchr(name, '.'))
		return ENOENT;
	for (unsigned int i = 0; counter_file_get(i, &file); i++)
		if (!strcmp(name, file.name) &&
		    is_port_file(directory_fd, path, file.directory, name))
			return format_counter(i, text);
	return ENOENT;
}

static int make_file(const char *text, int flags)
{
	int fd = memfd_create("hwcnt-sysfs",
			      MFD_ALLOW_SEALING | (flags & O_CLOEXEC ? MFD_CLOEXEC : 0));

	if (fd < 0)
		return -1;
	if (pwrite(fd, text, strlen(text), 0) < 0) {
		close(fd);
		return -1;
	}
	fcntl(fd, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK);
	return fd;
}

bool open_value(int directory_fd, const char *path, int flags, int *fd)
{
	char text[VALUE_SIZE];
	int error;

	if (!path || flags & (O_PATH | O_DIRECTORY))
		return false;
	error = format_value(directory_fd, path, text);
	if (error == ENOENT)
		return false;
	if (!error && (flags & O_ACCMODE) != O_RDONLY)
		error = EACCES;
	*fd = error ? -1 : make_file(text, flags);
	if (error)
		errno = error;
	return true;
}
