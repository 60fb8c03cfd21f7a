/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Writes a snapshot in Prometheus's text format, piece by piece, so that it is never held whole. */
#ifndef HWCNT_METRICS_H
#define HWCNT_METRICS_H

#include "expectations.h"
#include "reading/exposition.h"
#include "health/monitor.h"
#include "sweeper.h"
#include "store/modules.h"

/* What lasts from one scrape to the next. */
struct exporter {
	const struct reading *reading;
	struct monitor monitor;
	struct expectations expectations;
	struct last_kept last_kept;
	uint64_t read_errors;
	bool has_node_series;
	struct sweeper *sweeper; /* with --fabric, whose series replace those of this host */
};

/* Several copies of one may be written at once, and then only the original is finished. */
struct scrape {
	struct exporter *exporter;
	const struct reading *reading;
	struct hwcnt_snapshot *snapshot;
	struct hwcnt_findings *findings;
	double seconds;
	uint32_t flags; /* that any value has */
	const char **common_names; /* that any port has */
	size_t common_count;
	uint64_t read_errors;
	struct cached_metrics *cached;

	/* How far it has been written. */
	size_t family;
	struct scope scope;
	struct metric metric;
	size_t offset; /* in @cached */
};

/* Takes the snapshot. Returns 0 or a negative errno. */
int scrape_start(struct scrape *scrape, struct exporter *exporter);
/* Returns false after the last piece. */
bool scrape_write_more(struct scrape *scrape, FILE *out);
void scrape_finish(struct scrape *scrape);

#endif
