// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A snapshot of every device through libhwcnt, against "rdma statistic show". */
#include <err.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include <hwcnt.h>

#include "timing.h"

#define MIN_RATIO 2

static void take(void *reader, size_t count)
{
	struct hwcnt_snapshot *snapshot;

	while (count--) {
		if (hwcnt_reader_take(reader, &snapshot) || !hwcnt_snapshot_get_device(snapshot, 0))
			errx(1, "cannot take a snapshot");
		hwcnt_snapshot_free(snapshot);
	}
}

static void run(void *command, size_t count)
{
	posix_spawn_file_actions_t actions;
	char **argv = command;
	int status;
	pid_t pid;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
	while (count--)
		if (posix_spawnp(&pid, argv[0], &actions, NULL, argv, environ) ||
		    waitpid(pid, &status, 0) < 0 || status)
			errx(1, "%s failed", argv[0]);
	posix_spawn_file_actions_destroy(&actions);
}

static struct timing time_snapshot(const char *label, unsigned int origins)
{
	struct hwcnt_reader *reader = hwcnt_reader_new();
	struct timing timing;

	if (!reader || hwcnt_reader_set_origins(reader, origins))
		errx(1, "cannot make a reader");
	timing = timing_measure(take, reader);
	timing_print(timing, "%s", label);
	hwcnt_reader_free(reader);
	return timing;
}

int main(void)
{
	struct timing peer =
		timing_measure(run, (const char *[]){ "rdma", "statistic", "show", NULL });
	struct timing same, all;

	timing_print(peer, "rdma statistic show");
	same = time_snapshot("snapshot of the same counters", HWCNT_FROM_NETLINK);
	all = time_snapshot("snapshot with PMA and ethtool too",
			    HWCNT_FROM_NETLINK | HWCNT_FROM_SYSFS | HWCNT_FROM_ETHTOOL);
	timing_print_ratio("rdma / snapshot with all", peer, all);
	return timing_print_ratio("rdma / snapshot of the same", peer, same) < MIN_RATIO;
}
