/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Finds a Slurm job, a pod and a systemd unit in the text of /proc/PID/cgroup. */
#ifndef HWCNT_WORKLOADS_CGROUP_H
#define HWCNT_WORKLOADS_CGROUP_H

#include <stdbool.h>

#define CGROUP_NAME_SIZE 256
#define CGROUP_PATH_SIZE 512

struct group {
	char name[CGROUP_NAME_SIZE]; /* "" if the process is in none */
	char path[CGROUP_PATH_SIZE]; /* "" unless it is in the unified hierarchy */
};

struct groups {
	struct group job; /* its number, or Slurm's unique id, which starts with 's' */
	char step[16];
	struct group pod; /* its UID */
	struct group unit;
};

/* Overwrites @text. */
void cgroup_parse(char *text, struct groups *groups);
/* Whether a process is in the group at @path, or below it. */
bool cgroup_is_populated(const char *path);

#endif
