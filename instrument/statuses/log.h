/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The failures of verbs that NCCL, RCCL, UCX and perftest write into their logs. */
#ifndef HWCNT_STATUSES_LOG_H
#define HWCNT_STATUSES_LOG_H

#include <stdbool.h>
#include <stdio.h>

#include "logged_error.h"

#define LOG_MAX_ERRORS 100000

/* In the log's order. The caller frees @errors. */
struct error_log {
	struct logged_error *errors;
	size_t count;
	bool is_mention; /* no line has a known format, but one names a status */
};

/* log.c. Reads to the end. Returns 0 or an errno, which is E2BIG past LOG_MAX_ERRORS. */
int log_read(FILE *stream, struct error_log *log);

/* groups.c */

struct peer_count {
	const char *peer;
	size_t count;
};

/* The errors that differ only in where they happened. */
struct error_group {
	const struct logged_error *first;
	size_t count;
	struct peer_count *peers; /* the one that is named most comes first */
	size_t peer_count;
	bool is_consequence; /* flushes, in a log that has other errors */
};

/* In the order in which they first appear, with consequences last. They point into @log. */
int log_group(const struct error_log *log, struct error_group **groups, size_t *count);
void log_free_groups(struct error_group *groups, size_t count);
/* What to try with the library that wrote @error, as a clause, or NULL. */
const char *log_writer_advice(const struct logged_error *error);

#endif
