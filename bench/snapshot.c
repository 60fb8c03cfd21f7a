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
#define RUNS_PER_TURN 4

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

static struct hwcnt_reader *reader_of(unsigned int origins)
{
	struct hwcnt_reader *reader = hwcnt_reader_new();

	if (!reader || hwcnt_reader_set_origins(reader, origins))
		errx(1, "cannot make a reader");
	return reader;
}

static double time_turn(void (*repeat)(void *argument, size_t count), void *argument)
{
	double start = timing_now_ns();

	repeat(argument, RUNS_PER_TURN);
	return (timing_now_ns() - start) / RUNS_PER_TURN;
}

int main(void)
{
	struct hwcnt_reader *netlink = reader_of(HWCNT_FROM_NETLINK);
	struct hwcnt_reader *every =
		reader_of(HWCNT_FROM_NETLINK | HWCNT_FROM_SYSFS | HWCNT_FROM_ETHTOOL);
	double peer[TIMING_SAMPLES], same[TIMING_SAMPLES], all[TIMING_SAMPLES];

	for (int i = 0; i < TIMING_SAMPLES; i++) {
		peer[i] = time_turn(run, (const char *[]){ "rdma", "statistic", "show", NULL });
		same[i] = time_turn(take, netlink);
		all[i] = time_turn(take, every);
	}
	timing_compare("a snapshot of the same counters", same, "rdma statistic show", peer,
		       MIN_RATIO);
	timing_compare("with PMA and ethtool too", all, "rdma statistic show", peer, 0);
	hwcnt_reader_free(netlink);
	hwcnt_reader_free(every);
	return timing_status();
}
