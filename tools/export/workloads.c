// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <inttypes.h>

#include "reading/workloads.h"
#include "workloads.h"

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

uint64_t follow_workloads(void *reading)
{
	return take_in_passing(reading, NS_PER_SECOND);
}
