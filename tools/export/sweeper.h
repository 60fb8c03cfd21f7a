/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Sweeps a fabric on a clock of its own, so that no number of scrapes adds to the fabric's load. */
#ifndef HWCNT_SWEEPER_H
#define HWCNT_SWEEPER_H

#include <pthread.h>

#include "health/monitor.h"

#define DEFAULT_SWEEP_INTERVAL_NS (30 * NS_PER_SECOND)

/* The series of one sweep, which are written once and shared by the scrapes. */
struct cached_metrics;

struct sweeper {
	struct hwcnt_fabric *fabric;
	const struct reading *reading;
	struct monitor *monitor;
	uint64_t interval_ns;
	bool has_times; /* in the samples, which only a server may give */

	pthread_mutex_t lock; /* of @latest, and of the users of each cached_metrics */
	struct cached_metrics *latest;

	char failure[HWCNT_CAUSE_SIZE]; /* that was last reported */
};

/* A worker's work: one sweep by the sweeper at @argument. Exits if the first sweep fails. */
uint64_t sweeper_sweep(void *argument);
void sweeper_finish(struct sweeper *sweeper);

/* NULL until the first sweep has ended. */
struct cached_metrics *cached_metrics_get(struct sweeper *sweeper);
/* Writes the piece at *@offset. Returns false after the last. */
bool cached_metrics_write_more(const struct cached_metrics *cached, size_t *offset, FILE *out);
void cached_metrics_put(struct sweeper *sweeper, struct cached_metrics *cached);

#endif
