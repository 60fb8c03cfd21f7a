// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A process counts as one of the run from its start, since it may use the device at any time. */
#include <errno.h>

#include "hwcnt_run.h"

__attribute__((constructor)) static void join(void)
{
	int saved = errno;

	run_keep_variable(HWCNT_ENV_RUN);
	run_keep_variable(HWCNT_ENV_WRITE);
	run_join();
	errno = saved;
}
