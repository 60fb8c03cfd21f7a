// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "common/exit_status.h"
#include "common/output.h"
#include "common/ticker.h"
#include "listing.h"
#include "workloads.h"

#define MAX_REASONS 8

/* The last has no counter of its own: it adds the errors up. */
static const struct figure {
	const char *heading;
	const char *counter;
} figures[WORKLOAD_FIGURES] = {
	{ "TX PKT", "tx_packets" },
	{ "RX PKT", "rx_packets" },
	{ "TX B", "tx_bytes" },
	{ "RX B", "rx_bytes" },
	{ "RESENT", "retransmitted_packets" },
	{ "ERRORS", NULL },
};

void workloads_start(struct reading *reading, unsigned int flags, size_t limit)
{
	int error;

	if (!reading->by)
		return;
	if (reading->by == HWCNT_BY_PROGRAM && !(flags & HWCNT_KEEP_ENDED))
		errx(EXIT_USAGE, "--by program is for 'hwcnt stat', which runs one");
	if (reading->sysfs || !(reading->origins & HWCNT_FROM_NETLINK))
		errx(EXIT_USAGE, "--by needs netlink, which %s leaves out",
		     reading->sysfs ? "--sysfs" : "--from");
	/* The port's packets bound how far a PSN can have gone. */
	error = *reading->counter_globs ?
			hwcnt_reader_select_counter(reading->reader, "[rt]x_packets") :
			0;
	error = error ?: hwcnt_reader_set_workloads(reading->reader, reading->by, flags, limit);
	if (error)
		errx(EXIT_FAILURE, "--by: %s", strerror(-error));
}

uint64_t shorten_pause(const struct hwcnt_snapshot *snapshot, uint64_t pause_ns)
{
	for_each_scope(scope, snapshot) {
		const struct hwcnt_workload *workload;

		for (size_t i = 0;
		     scope.port && (workload = hwcnt_port_get_workload(scope.port, i)); i++)
			if (workload->read_within_ns)
				pause_ns = MIN(pause_ns, workload->read_within_ns);
	}
	return pause_ns;
}

uint64_t take_in_passing(struct reading *reading, uint64_t pause_ns)
{
	uint64_t start = monotonic_ns(), spent;
	struct hwcnt_snapshot *snapshot = reading_take(reading);

	pause_ns = shorten_pause(snapshot, pause_ns);
	hwcnt_snapshot_free(snapshot);
	spent = monotonic_ns() - start;
	return start + spent + MAX(pause_ns, MIN(9 * spent, NS_PER_SECOND));
}

/* Adds to @text if @detail is known. */
static void append(struct text *text, const char *prefix, const char *detail)
{
	if (detail)
		*text = text_format("%s%s%s%s", text->chars, *text->chars ? " " : "", prefix,
				    detail);
}

struct text workload_name(const struct hwcnt_workload *workload)
{
	struct text name = {};

	if (workload->failure)
		return text_format("(unattributed: %s)", workload->failure);
	if (workload->is_unattributed || workload->is_program)
		return text_format(workload->is_program ? "the program" : "(unattributed)");
	append(&name, "", workload->qp ? text_format("%" PRIu32, workload->qp).chars : NULL);
	append(&name, "to ", workload->peer);
	append(&name, workload->qp ? "pid " : "",
	       workload->pid ? text_format("%" PRIu32, workload->pid).chars : NULL);
	append(&name, workload->is_kernel ? "kernel " : "", workload->command);
	append(&name, workload->pid ? "job " : "", workload->job);
	if (workload->pod)
		append(&name, workload->pid ? "pod " : "",
		       text_format("%s%s%s", workload->pod_namespace ?: "",
				   workload->pod_namespace ? "/" : "", workload->pod)
			       .chars);
	append(&name, "", workload->pid ? NULL : workload->unit);
	append(&name, *name.chars ? "of " : "", workload->user);
	return name;
}

struct text workload_heading(size_t figure, bool is_rate)
{
	return text_format("%s%s", figures[figure].heading, is_rate ? "/s" : "");
}

static struct text sum_errors(const struct scope *port, const struct hwcnt_workload *workload,
			      bool is_rate)
{
	struct hwcnt_sum sum;

	if (!hwcnt_port_sum(port->port, workload, HWCNT_SUM_ERRORS, &sum))
		return text_format("-");
	return marked(is_rate ? sum.rate : (double)sum.value, sum.flags);
}

struct text workload_figure(const struct scope *port, const struct hwcnt_workload *workload,
			    size_t figure, bool is_rate)
{
	const struct hwcnt_value *value;

	if (!figures[figure].counter)
		return sum_errors(port, workload, is_rate);
	value = hwcnt_values_find(workload->values, figures[figure].counter);
	if (!value || value->unavailable || (is_rate && !(value->flags & HWCNT_VALUE_HAS_RATE)))
		return text_format("-");
	if (is_rate)
		return marked(value->rate, value->flags);
	return text_format("%s%" PRIu64, value->flags & HWCNT_VALUE_APPROXIMATE ? "~" : "",
			   value->value);
}

static uint64_t packets_of(const struct hwcnt_workload *workload)
{
	const struct hwcnt_value *tx = hwcnt_values_find(workload->values, "tx_packets");
	const struct hwcnt_value *rx = hwcnt_values_find(workload->values, "rx_packets");

	return (tx ? tx->value : 0) + (rx ? rx->value : 0);
}

static int compare_workloads(const void *first, const void *second)
{
	const struct hwcnt_workload *a = *(const struct hwcnt_workload *const *)first;
	const struct hwcnt_workload *b = *(const struct hwcnt_workload *const *)second;
	uint64_t x = packets_of(a), y = packets_of(b);

	return x != y ? (x < y) - (x > y) : (a > b) - (a < b);
}

const struct hwcnt_workload **rank_workloads(const struct hwcnt_port *port)
{
	const struct hwcnt_workload **list;
	size_t count = 0;

	while (hwcnt_port_get_workload(port, count))
		count++;
	list = must(calloc(count + 1, sizeof(const struct hwcnt_workload *)));
	for (size_t i = 0; i < count; i++)
		list[i] = hwcnt_port_get_workload(port, i);
	if (count)
		qsort(list, count - 1, sizeof(const struct hwcnt_workload *), compare_workloads);
	return list;
}

/* Why some figures are left out. The library has one text for each reason. */
struct reasons {
	const char *texts[MAX_REASONS];
	size_t count;
};

static void note_reason(struct reasons *reasons, const char *text)
{
	for (size_t i = 0; i < reasons->count; i++)
		if (reasons->texts[i] == text)
			return;
	if (text && reasons->count < MAX_REASONS)
		reasons->texts[reasons->count++] = text;
}

static void add_workload(struct table *table, const struct scope *scope,
			 const struct hwcnt_workload *workload, bool is_rate,
			 struct reasons *reasons)
{
	const struct hwcnt_value *packets = hwcnt_values_find(workload->values, "tx_packets");
	const struct hwcnt_value *resent =
		hwcnt_values_find(workload->values, "retransmitted_packets");

	table_add(table, "%s", scope_name(scope).chars);
	for (size_t i = 0; i < WORKLOAD_FIGURES; i++)
		table_add(table, "%s", workload_figure(scope, workload, i, is_rate).chars);
	table_add(table, "%s", workload_name(workload).chars);
	if (resent && resent->value)
		table_highlight(table);
	if (packets)
		note_reason(reasons, packets->unavailable);
	else if (!workload->is_unattributed && !hwcnt_snapshot_get_interval_ns(scope->snapshot))
		note_reason(reasons, "this port keeps no totals for them; try 'hwcnt watch --by'");
}

void list_workloads(const struct reading *reading, const struct hwcnt_snapshot *snapshot,
		    bool is_rate, FILE *stream)
{
	struct table table = table_create((const char *[]){ "PORT", NULL });
	struct reasons reasons = {};

	for (size_t i = 0; i < WORKLOAD_FIGURES; i++)
		table_add_column(&table,
				 text_format(">%s", workload_heading(i, is_rate).chars).chars);
	table_add_column(&table, by_heading(reading->by));
	for_each_scope(scope, snapshot) {
		const struct hwcnt_workload **workloads =
			scope.port ? rank_workloads(scope.port) : NULL;

		for (size_t i = 0; workloads && workloads[i]; i++)
			add_workload(&table, &scope, workloads[i], is_rate, &reasons);
		free(workloads);
	}
	table_print_to(&table, stream);
	for (size_t i = 0; i < reasons.count; i++)
		fprintf(stream, "Some have no figure: %s.\n", reasons.texts[i]);
}

struct text qp_pid(const struct hwcnt_qp *qp)
{
	return qp->pid ? text_format("%" PRIu32, qp->pid) :
			 text_format(qp->owner ? "kernel" : "unseen");
}

struct text sets_failure(int error)
{
	const char *cause = strerror(-error);

	if (error == -EPERM)
		cause = "that needs CAP_NET_ADMIN";
	else if (error == -EBUSY)
		cause = "the kernel refuses while a QP has one; end those programs";
	else if (error == -EOPNOTSUPP)
		cause = "its driver has none";
	return text_format("cannot switch the counter sets: %s", cause);
}
