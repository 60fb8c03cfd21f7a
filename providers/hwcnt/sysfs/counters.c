// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The port's files whose values change. */
#include "tree.h"

const char *const link_files[] = { "state", "phys_state", "rate", NULL };

bool counter_file_get(unsigned int index, struct counter_file *file)
{
	return false;
}

u64 counter_file_read(const struct run *run, unsigned int index)
{
	return HWCNT_COUNTER_INVALID;
}
