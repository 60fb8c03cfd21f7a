// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Carries out writes to the device's files under /sys. The writer gets a pipe, since stdio's writes
 * pass by any stand-in. So it cannot be told that a value is refused, and must read the file again.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <utlist.h>

#include "hwcnt_sysfs.h"
#include "server.h"
#include "util/container.h"

struct setting {
	struct watch watch;
	u32 file;
	struct setting *prev, *next;
};

static struct setting *settings;

static void take_writes(struct watch *watch)
{
	struct setting *setting = CONTAINER_OF(watch, struct setting, watch);
	char text[64];
	ssize_t length;

	while ((length = read(watch->fd, text, sizeof(text) - 1)) > 0) {
		text[length] = '\0';
		sysfs_store(run_get(), setting->file, text);
	}
	if (length && errno == EAGAIN)
		return;
	loop_remove(watch);
	DL_DELETE(settings, setting);
	free(setting);
}

static void take_all_writes(void)
{
	struct setting *setting, *next;

	DL_FOREACH_SAFE(settings, setting, next)
		take_writes(&setting->watch);
}

static int await_settings(const void *request, size_t size, struct run_answer *answer)
{
	take_all_writes();
	return 0;
}

static int open_setting(const void *request, size_t size, struct run_answer *answer)
{
	struct setting *setting;
	int ends[2], error;

	if (size != sizeof(setting->file))
		return EINVAL;
	/* Writes to different files keep their order. */
	take_all_writes();
	/* With O_DIRECT, each write is read by itself. */
	if (pipe2(ends, O_CLOEXEC | O_DIRECT))
		return errno;
	fcntl(ends[0], F_SETFL, O_NONBLOCK);
	setting = malloc(sizeof(*setting));
	if (setting)
		*setting = (struct setting){ .watch = { .fd = ends[0], .ready = take_writes } };
	error = setting ? loop_add(&setting->watch) : ENOMEM;
	if (error) {
		close(ends[0]);
		close(ends[1]);
		free(setting);
		return error;
	}
	memcpy(&setting->file, request, size);
	DL_APPEND(settings, setting);
	answer->file = ends[1];
	return 0;
}

void settings_serve(void)
{
	requests_serve(RUN_OPEN_SETTING, open_setting);
	requests_serve(RUN_AWAIT_SETTINGS, await_settings);
}
