// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "common/ticker.h"
#include "fabric_metrics.h"
#include "health/verdict.h"
#include "sweeper.h"

#define PIECE_SIZE 8192

struct cached_metrics {
	char *text;
	size_t size;
	uint64_t swept_ns; /* when the last sweep that succeeded began */
	unsigned int users;
};

static void write_health(enum hwcnt_verdict verdict, FILE *out)
{
	write_fabric_gauge("health", "0 if healthy, 1 for a warning, 2 if critical, 3 if unknown",
			   verdict, out);
}

static void write_sweep(struct sweeper *sweeper, struct hwcnt_snapshot *sweep, FILE *out)
{
	struct hwcnt_findings *findings = monitor_judge(sweeper->monitor, sweep);

	if (!sweeper->latest)
		reading_check(sweeper->reading, sweep);
	write_cables(sweeper->reading, sweep, sweeper->has_times, out);
	write_fabric_findings(findings, out);
	write_health(hwcnt_findings_get_verdict(findings), out);
	hwcnt_findings_free(findings);
	monitor_keep(sweeper->monitor, sweep);
	*sweeper->failure = '\0';
}

/* The earlier counts are withdrawn, since they would read as a fabric that is idle and healthy. */
static void write_failure(struct sweeper *sweeper, const char *cause, FILE *out)
{
	if (!sweeper->latest)
		errx(EXIT_FAILURE, "%s", text_printable(cause).chars);
	if (strcmp(cause, sweeper->failure) != 0)
		warnx("%s", text_printable(cause).chars);
	snprintf(sweeper->failure, sizeof(sweeper->failure), "%s", cause);
	write_health(HWCNT_VERDICT_UNKNOWN, out);
}

uint64_t sweeper_sweep(void *argument)
{
	struct cached_metrics *cached = must(calloc(1, sizeof(*cached))), *earlier;
	FILE *out = must(open_memstream(&cached->text, &cached->size));
	struct sweeper *sweeper = argument;
	uint64_t start_ns = monotonic_ns();
	struct hwcnt_snapshot *sweep;
	char cause[HWCNT_CAUSE_SIZE];
	int error = hwcnt_fabric_sweep(sweeper->fabric, &sweep, cause);

	if (error)
		write_failure(sweeper, cause, out);
	else
		write_sweep(sweeper, sweep, out);
	write_fabric_gauge("sweep_interval_seconds", "The time from one sweep to the next",
			   (double)sweeper->interval_ns / NS_PER_SECOND, out);
	if (ferror(out) || fclose(out))
		errx(EXIT_FAILURE, "out of memory");
	cached->swept_ns = error ? sweeper->latest->swept_ns : start_ns;
	cached->users = 1;

	pthread_mutex_lock(&sweeper->lock);
	earlier = sweeper->latest;
	sweeper->latest = cached;
	pthread_mutex_unlock(&sweeper->lock);
	cached_metrics_put(sweeper, earlier);
	return start_ns + sweeper->interval_ns;
}

void sweeper_finish(struct sweeper *sweeper)
{
	cached_metrics_put(sweeper, sweeper->latest);
	hwcnt_fabric_free(sweeper->fabric);
}

struct cached_metrics *cached_metrics_get(struct sweeper *sweeper)
{
	struct cached_metrics *cached;

	pthread_mutex_lock(&sweeper->lock);
	cached = sweeper->latest;
	if (cached)
		cached->users++;
	pthread_mutex_unlock(&sweeper->lock);
	return cached;
}

bool cached_metrics_write_more(const struct cached_metrics *cached, size_t *offset, FILE *out)
{
	size_t size;

	if (!cached) {
		write_health(HWCNT_VERDICT_UNKNOWN, out);
		return false;
	}
	size = MIN(cached->size - *offset, PIECE_SIZE);
	fwrite(cached->text + *offset, 1, size, out);
	*offset += size;
	if (*offset < cached->size)
		return true;
	write_fabric_gauge("sweep_age_seconds",
			   "The time since the last sweep that succeeded began",
			   (double)(monotonic_ns() - cached->swept_ns) / NS_PER_SECOND, out);
	return false;
}

void cached_metrics_put(struct sweeper *sweeper, struct cached_metrics *cached)
{
	bool is_last;

	if (!cached)
		return;
	pthread_mutex_lock(&sweeper->lock);
	is_last = !--cached->users;
	pthread_mutex_unlock(&sweeper->lock);
	if (is_last) {
		free(cached->text);
		free(cached);
	}
}
