/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What one check has found on single hosts and ports, before that is folded. */
#ifndef HWCNT_CLUSTER_SURVEY_H
#define HWCNT_CLUSTER_SURVEY_H

#include "findings/findings.h"
#include "members.h"

/* How surely a fault makes the QPs of other hosts time out. */
enum reach {
	REACH_NONE,
	REACH_RAIL, /* it may be old, so only trouble on its own rail points to it */
	REACH_ALL, /* it arose between the snapshots, and a job that dies fails on all rails */
};

/* Whom the reports of a job's ranks point to. */
enum blame {
	BLAME_NONE, /* the item is not of that sort */
	BLAME_THIS_HOST,
	BLAME_STRANGER, /* an address that no known host has */
	BLAME_UNDECIDED,
};

struct item {
	const char *host;
	const struct member *member; /* NULL for a host that is silent */
	const char *device; /* or NULL */
	uint32_t port; /* or HWCNT_NO_PORT */
	enum kind kind;
	enum hwcnt_severity severity;
	const char *cause;
	const char *advice;
	const char *text;
	enum reach reach;
	bool folds_by_text; /* other figures would make it another fault */
	bool is_of_mtu;
	bool is_reboot; /* a note, until it explains the failures of other hosts */
	enum blame blame;
};

struct survey {
	const struct hwcnt_cluster *cluster;
	const struct hwcnt_policy *policy;
	struct hwcnt_findings **own; /* of each member, or NULL if it has no snapshot */
	struct item *items;
	size_t count;
	char **texts;
	size_t text_count;
	bool out_of_memory;
};

/* Does nothing if the policy has that kind off. */
void survey_add(struct survey *survey, const struct item *item);
/* The texts of these last as long as the survey. They are empty if memory runs out. */
const char *survey_format(struct survey *survey, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
const char *survey_fold_hosts(struct survey *survey, const char *const *names);
/* Such as "gpu17 mlx5_0/1". */
const char *survey_place(struct survey *survey, const char *hosts, const char *device,
			 uint32_t port);
/* As calloc(), with one element to spare. The caller frees it. */
void *survey_allocate(struct survey *survey, size_t count, size_t size);
void survey_free(struct survey *survey);

/* As strcmp(), in natural order, and NULL comes first. */
int compare_texts(const char *a, const char *b);

#endif
