// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A process shows that it lives by a lock on a byte of the run's file. */
#include <fcntl.h>
#include <unistd.h>

#include "hwcnt_run.h"

bool run_byte_is_locked(u32 byte)
{
	struct flock range = { .l_type = F_WRLCK, .l_start = byte, .l_len = 1 };
	int file = run_file_open(HWCNT_ENV_RUN);
	bool is_locked;

	if (file < 0)
		return true;
	is_locked = fcntl(file, F_OFD_GETLK, &range) || range.l_type != F_UNLCK;
	close(file);
	return is_locked;
}
