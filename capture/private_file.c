// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A forked child shares its parent's file offsets, so each process keeps its own. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "hwcnt_capture.h"
#include "hwcnt_own_file.h"

struct private_place {
	struct own_file file;
	off_t offset;
};

static ssize_t read_at_place(void *cookie, void *buffer, size_t size)
{
	struct private_place *place = cookie;
	ssize_t length = pread(own_fd(&place->file), buffer, size, place->offset);

	place->offset += MAX(length, 0);
	return length;
}

static void close_place(void *cookie)
{
	own_file_close(&((struct private_place *)cookie)->file);
	free(cookie);
}

struct capture *capture_open(const char *path, char error[CAPTURE_ERROR_SIZE])
{
	struct private_place *place = calloc(1, sizeof(*place));

	if (place)
		place->file = own_file_adopt(open(path, O_RDONLY | O_CLOEXEC));
	if (!place || place->file.number < 0) {
		snprintf(error, CAPTURE_ERROR_SIZE, "%m");
		free(place);
		return NULL;
	}
	return capture_open_input((struct capture_input){ read_at_place, close_place, place },
				  error);
}
