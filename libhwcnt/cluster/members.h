/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What is known of each of many hosts. */
#ifndef HWCNT_CLUSTER_MEMBERS_H
#define HWCNT_CLUSTER_MEMBERS_H

#include "model/snapshot.h"
#include "ranks.h"

struct member {
	char *key;
	char *name;
	size_t index;
	struct hwcnt_snapshot **snapshots; /* in the order of their times */
	size_t snapshot_count;
	const struct hwcnt_snapshot *first; /* NULL unless it is earlier than @last */
	const struct hwcnt_snapshot *last; /* NULL if there are only reports */
	struct hwcnt_findings *verdict; /* its own, which replaces that of the snapshots; or NULL */
	struct ranks ranks;
};

struct expected_host {
	char *name;
	char *reason; /* or NULL */
};

struct hwcnt_cluster {
	struct member **members;
	size_t count;
	void *by_key; /* for tsearch() */
	struct expected_host *expected;
	size_t expected_count;
};

#define FOR_EACH_HOST(member, cluster)                                                             \
	for (size_t member##_index = 0; member##_index < (cluster)->count; member##_index++)       \
		for (const struct member *(member) = (cluster)->members[member##_index]; (member); \
		     (member) = NULL)

#endif
