// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdio.h>
#include <unistd.h>

#include "progress.h"

static const char full_bar[] = "########################################";

void progress_show(u64 position, u64 size, u64 frames)
{
	const int width = sizeof(full_bar) - 1;

	if (!isatty(STDERR_FILENO))
		return;
	fputc('\r', stderr);
	if (size && position <= size)
		fprintf(stderr, "[%-*.*s] %3d%%  ", width, (int)(width * position / size), full_bar,
			(int)(100 * position / size));
	fprintf(stderr, "%llu frames", frames);
}

void progress_clear(void)
{
	if (isatty(STDERR_FILENO))
		fputs("\r\033[K", stderr);
}
