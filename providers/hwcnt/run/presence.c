// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Each process of a run shares an OFD lock, by which the server knows that the run goes on. */
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "hwcnt_run.h"

/* The bytes before it are those of the slots. */
#define PRESENCE_BYTE RUN_SLOTS

static int lock(int file, int command, short type)
{
	struct flock byte = { .l_type = type, .l_start = PRESENCE_BYTE, .l_len = 1 };

	return fcntl(file, command, &byte) ? errno : 0;
}

int run_mark_presence(int file)
{
	return lock(file, F_OFD_SETLKW, F_RDLCK);
}

/* A mapping keeps the open file description, whatever is closed, and a forked child shares it. */
void run_join(void)
{
	int file = run_file_open(HWCNT_ENV_RUN);

	if (file < 0)
		return;
	if (!run_mark_presence(file))
		(void)mmap(NULL, 1, PROT_NONE, MAP_SHARED, file, 0);
	close(file);
}

bool run_is_deserted(int file, bool waits)
{
	if (lock(file, waits ? F_OFD_SETLKW : F_OFD_SETLK, F_WRLCK))
		return false;
	lock(file, F_OFD_SETLK, F_UNLCK);
	return true;
}
