// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/output.h"
#include "common/ticker.h"
#include "reading/workloads.h"
#include "workloads.h"

#define STOP_WITHIN_NS 300000000

struct follower {
	struct reading *reading;
	pthread_t thread;
	sem_t stop;
};

static void write_known(const char *prefix, const char *text, FILE *out)
{
	if (text)
		write_label(prefix, text, out);
}

/* Prometheus has its own "job". */
static void write_labels(const struct hwcnt_workload *workload, FILE *out)
{
	write_known(",slurm_job=", workload->job, out);
	write_known(",pod=", workload->pod, out);
	write_known(",namespace=", workload->pod_namespace, out);
	write_known(",unit=", workload->unit, out);
	write_known(",user=", workload->user, out);
	write_known(",command=", workload->command, out);
	if (workload->pid)
		fprintf(out, ",pid=\"%" PRIu32 "\"", workload->pid);
	if (workload->qp)
		fprintf(out, ",qp=\"%" PRIu32 "\"", workload->qp);
	write_known(",unattributed=", workload->is_unattributed ? "true" : NULL, out);
}

void write_workloads(struct metric *metric, const struct scope *scope, FILE *out)
{
	const struct hwcnt_workload *workload;

	for (size_t i = 0; scope->port && (workload = hwcnt_port_get_workload(scope->port, i));
	     i++) {
		const struct hwcnt_value *value = hwcnt_values_find(workload->values, metric->name);

		if (!value || value->unavailable || workload->has_ended)
			continue;
		start_sample(metric, scope, out);
		write_labels(workload, out);
		end_sample(value->value, out);
	}
}

/* A label on the counter itself would start a new series whenever the mark came. */
void write_workloads_approximate(struct metric *metric, const struct scope *scope, FILE *out)
{
	const struct hwcnt_workload *workload;

	for (size_t i = 0; scope->port && (workload = hwcnt_port_get_workload(scope->port, i));
	     i++) {
		for_each_value(value, workload->values) {
			if (!(value->flags & HWCNT_VALUE_APPROXIMATE) || value->unavailable ||
			    workload->has_ended)
				continue;
			start_sample(metric, scope, out);
			write_labels(workload, out);
			write_label(",name=", value->name, out);
			end_sample(1, out);
		}
	}
}

void write_workloads_left_out(struct metric *metric, const struct scope *scope, FILE *out)
{
	const struct hwcnt_workload *workload;

	for (size_t i = 0; scope->port && (workload = hwcnt_port_get_workload(scope->port, i));
	     i++) {
		if (!workload->is_unattributed || workload->failure)
			continue;
		start_sample(metric, scope, out);
		end_sample(workload->left_out, out);
	}
}

static struct timespec as_timespec(uint64_t ns)
{
	return (struct timespec){ (time_t)(ns / NS_PER_SECOND), (long)(ns % NS_PER_SECOND) };
}

static void *follow(void *argument)
{
	struct follower *follower = argument;
	struct timespec due;

	do
		due = as_timespec(take_in_passing(follower->reading, NS_PER_SECOND));
	while (sem_clockwait(&follower->stop, CLOCK_MONOTONIC, &due));
	return NULL;
}

struct follower *follower_start(struct reading *reading)
{
	struct follower *follower = must(calloc(1, sizeof(*follower)));
	sigset_t all, original;

	follower->reading = reading;
	sem_init(&follower->stop, 0, 0);
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &original);
	errno = pthread_create(&follower->thread, NULL, follow, follower);
	if (errno)
		err(EXIT_FAILURE, "cannot start a thread");
	pthread_sigmask(SIG_SETMASK, &original, NULL);
	return follower;
}

void follower_stop(struct follower *follower)
{
	const struct timespec limit = as_timespec(monotonic_ns() + STOP_WITHIN_NS);

	sem_post(&follower->stop);
	if (pthread_clockjoin_np(follower->thread, NULL, CLOCK_MONOTONIC, &limit))
		_exit(EXIT_SUCCESS);
	free(follower);
}
