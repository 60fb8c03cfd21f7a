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

#include "attributes.h"
#include "hwcnt_run_request.h"
#include "stand_ins.h"

#define VALUE_SIZE 64
/* A value's file has these nanoseconds in its time, and the number of its attribute as seconds. */
#define MARK_NS 686377636

static bool stat_in_tree(const struct attribute *attribute, struct stat *status)
{
	const char *root = tree_root();
	char path[PLACE_SIZE], *end;

	if (!root)
		return false;
	end = stpcpy(stpcpy(path, root), PORT_LINK "/");
	stpcpy(stpcpy(stpcpy(end, attribute->directory), "/"), attribute->name);
	return !syscall(SYS_newfstatat, AT_FDCWD, path, status, 0);
}

void disguise_value(struct stat *status)
{
	struct stat ours;

	if (status->st_nlink || status->st_mtim.tv_nsec != MARK_NS)
		return;
	for (const struct attribute *each = attributes; each->name; each++) {
		if (each - attributes != status->st_mtim.tv_sec || !stat_in_tree(each, &ours))
			continue;
		ours.st_size = status->st_size;
		ours.st_blocks = status->st_blocks;
		*status = ours;
		return;
	}
}

static bool is_file_of(const struct attribute *attribute, int directory_fd, const char *path)
{
	struct stat opened, ours;
	int error = errno;
	bool is_same = !syscall(SYS_newfstatat, directory_fd, path, &opened, 0) &&
		       !opened.st_size && stat_in_tree(attribute, &ours) &&
		       opened.st_dev == ours.st_dev && opened.st_ino == ours.st_ino;

	errno = error;
	return is_same;
}

static const struct attribute *find_attribute(int directory_fd, const char *path)
{
	const char *name = basename(path);

	/* That spares most files the search. */
	if (strchr(name, '.'))
		return NULL;
	for (const struct attribute *each = attributes; each->name; each++)
		if (*name == *each->name && !strcmp(name, each->name) &&
		    is_file_of(each, directory_fd, path))
			return each;
	return NULL;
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

static int format_link(enum attribute_kind kind, char text[VALUE_SIZE])
{
	struct hwcnt_link link;
	int error = sysfs_query_link(&link);

	if (error)
		return error;
	if (kind == ATTRIBUTE_RATE)
		format_rate(hwcnt_find_rate(link.speed_mbps), text);
	else if (kind == ATTRIBUTE_STATE)
		stpcpy(text, link.running ? "4: ACTIVE\n" : "1: DOWN\n");
	else if (link.running)
		stpcpy(text, "5: LinkUp\n");
	else
		stpcpy(text, link.enabled ? "2: Polling\n" : "3: Disabled\n");
	return 0;
}

static int write_flows(struct run *run, int fd)
{
	struct hwcnt_cmd_cc_flows cmd;

	for (u32 first = 0; first < HWCNT_CC_FLOW_SLOTS; first += HWCNT_CC_SLOTS_PER_QUERY) {
		cmd = (struct hwcnt_cmd_cc_flows){ .first = first };
		run_execute_cc(run, HWCNT_OP_QUERY_CC_FLOWS, &cmd, sizeof(cmd));
		if (pwrite(fd, cmd.slots, sizeof(cmd.slots), (off_t)(first * sizeof(*cmd.slots))) <
		    0)
			return errno;
	}
	return 0;
}

/* The server carries out the writes, and answers once it has done all that came before. */
static void await_settings(void)
{
	struct run_answer answer;

	run_ask_server(RUN_AWAIT_SETTINGS, NULL, 0, &answer);
}

static int write_value(const struct attribute *attribute, int fd)
{
	struct run *run = run_get();
	char text[VALUE_SIZE];
	int error = 0;

	if (!run)
		return EIO;
	if (attribute->kind >= ATTRIBUTE_CC_PARAMETER)
		await_settings();
	if (attribute->kind == ATTRIBUTE_CC_FLOWS)
		return write_flows(run, fd);
	if (attribute->kind <= ATTRIBUTE_RATE)
		error = format_link(attribute->kind, text);
	else
		snprintf(text, sizeof(text), "%llu\n",
			 (unsigned long long)attribute_read(run, attribute));
	if (!error && pwrite(fd, text, strlen(text), 0) < 0)
		return errno;
	return error;
}

static int open_to_read(const struct attribute *attribute, int *fd)
{
	int error;

	if (attribute->kind == ATTRIBUTE_CC_CLEAR)
		return EACCES;
	*fd = memfd_create("hwcnt-sysfs", MFD_ALLOW_SEALING | MFD_CLOEXEC);
	if (*fd < 0)
		return errno;
	error = write_value(attribute, *fd);
	if (error) {
		close(*fd);
		return error;
	}
	futimens(*fd,
		 (struct timespec[]){ { 0, UTIME_OMIT }, { attribute - attributes, MARK_NS } });
	fcntl(*fd, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK);
	return 0;
}

static int open_to_write(const struct attribute *attribute, int *fd)
{
	u32 file = attribute - attributes;
	struct run_answer answer;
	int error;

	if (!attribute_is_writable(attribute))
		return EACCES;
	error = run_ask_server(RUN_OPEN_SETTING, &file, sizeof(file), &answer);
	if (!error)
		*fd = answer.file;
	return error;
}

bool open_value(int directory_fd, const char *path, int flags, int *fd)
{
	const struct attribute *attribute;
	int old_error = errno, error = EACCES;

	if (!path || flags & (O_PATH | O_DIRECTORY))
		return false;
	attribute = find_attribute(directory_fd, path);
	if (!attribute)
		return false;
	if ((flags & O_ACCMODE) == O_RDONLY)
		error = open_to_read(attribute, fd);
	else if ((flags & O_ACCMODE) == O_WRONLY)
		error = open_to_write(attribute, fd);
	if (error)
		*fd = -1;
	else if (!(flags & O_CLOEXEC))
		fcntl(*fd, F_SETFD, 0);
	errno = error ?: old_error;
	return true;
}
