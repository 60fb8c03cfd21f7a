// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The run's server does for the processes of a run what the kernel does for those of a host.
 * "hwcnt run" starts it with the run's memory files, and with a listening socket as standard input.
 * It ends with exit(), so atexit() arranges for what is to be cleaned up.
 */
#include <err.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "hwcnt_sysfs.h"
#include "server.h"

/* It has a descriptor for each event channel of every process. */
static void allow_many_files(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

static void mend_recording(void)
{
	run_mend_recording(run_get());
}

int main(void)
{
	if (!run_get())
		errx(EXIT_FAILURE, "only 'hwcnt run' can start this program");
	atexit(sysfs_remove_tree);
	atexit(mend_recording);
	signal(SIGPIPE, SIG_IGN);
	allow_many_files();
	settings_serve();
	if (loop_open() || lifetime_watch() || requests_listen(STDIN_FILENO) || manager_start())
		return EXIT_FAILURE;
	requests_serve(RUN_OPEN_UPLINK, uplink_take_request);
	loop_run();
}
