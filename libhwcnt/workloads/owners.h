/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Finds the workload that a thread belongs to. */
#ifndef HWCNT_WORKLOADS_OWNERS_H
#define HWCNT_WORKLOADS_OWNERS_H

#include "model/shares.h"

#define OWNER_KEY_SIZE 320

struct owner {
	uint32_t thread;
	UT_hash_handle hh;
	struct identity *identity; /* NULL if it is in no workload of this kind, or is hidden */
	char *key; /* the same for the threads of one workload */
	/* What shows that the workload goes on, once it has closed the device. */
	uint32_t pid;
	uint64_t start;
	char *cgroup; /* or NULL */
};

struct known_name;

/* Remembers threads until owners_forget(), and the names of users and jobs for longer. */
struct owners {
	enum hwcnt_by by;
	const char *pod_logs;
	bool sees_processes;
	struct owner *threads;
	struct known_name *names;
	bool has_listed_pods;
};

/* Returns NULL if memory runs out. */
const struct owner *owners_find(struct owners *owners, uint32_t thread);
/* Before each snapshot: pids are used again, and processes move. */
void owners_forget(struct owners *owners);
void owners_free(struct owners *owners);

#endif
