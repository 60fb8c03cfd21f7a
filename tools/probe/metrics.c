// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* One run's metrics, for node_exporter's textfile collector. A sound link or port has no series. */
#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "common/text.h"
#include "page/whole_file.h"
#include "reading/exposition.h"
#include "report.h"

#define GAUGE(name, help) ((struct metric){ "hwcnt_probe_", name, "", "gauge", help, false })
#define MOST_SERIES 1000
/* So that one finding on all hosts leaves room for the others. */
#define MOST_SERIES_OF_FINDING 64

/* The samples of one metric. The collector refuses a file in which two have the same labels. */
struct series {
	struct metric metric;
	FILE *out;
	char *labels[MOST_SERIES + 1];
	size_t size;
	size_t count;
	size_t left_out;
};

/* Returns the stream for the labels, which end_series() closes. */
static FILE *start_series(struct series *series)
{
	return must(open_memstream(&series->labels[series->count], &series->size));
}

static void end_series(struct series *series, FILE *stream, double value)
{
	bool is_new = true;
	char *labels;

	if (fclose(stream))
		errx(EXIT_FAILURE, "out of memory");
	labels = series->labels[series->count];
	for (size_t i = 0; i < series->count && is_new; i++)
		is_new = strcmp(series->labels[i], labels) != 0;
	if (!is_new || series->count == MOST_SERIES) {
		series->left_out += is_new;
		free(labels);
		return;
	}
	series->count++;
	start_labels(&series->metric, series->out);
	fprintf(series->out, "%s} %.3g\n", labels, value);
}

/* Returns how many were left out. */
static size_t finish_series(struct series *series)
{
	for (size_t i = 0; i < series->count; i++)
		free(series->labels[i]);
	return series->left_out;
}

/* Returns its index, or the count of nodes. */
static size_t find_node(const struct probe_result *result, const char *address)
{
	for (size_t i = 0; address && i < result->node_count; i++)
		for (const char **own = result->nodes[i].addresses; *own; own++)
			if (!strcmp(*own, address))
				return i;
	return result->node_count;
}

/* A switch's or a host's bare name, as their own exporters have it. An unknown end has none. */
static void write_end(const struct probe_report *report, const char *side, const char *address,
		      size_t node, FILE *out)
{
	const char *name = address && node < report->result->node_count ?
				   report->result->nodes[node].name :
				   address;
	bool is_port = node < report->port_count && node < report->result->node_count;

	write_label(text_format("%s=", side).chars, is_port ? report->ports[node].host : name, out);
	write_label(text_format(",%s_address=", side).chars, address, out);
	if (!is_port)
		return;
	write_label(text_format(",%s_device=", side).chars, report->ports[node].device, out);
	fprintf(out, ",%s_port=\"%" PRIu32 "\"", side, report->ports[node].number);
}

static FILE *start_finding(struct series *series, const struct hwcnt_finding *finding)
{
	FILE *labels = start_series(series);

	write_label("kind=", finding->kind, labels);
	write_label(",level=", hwcnt_severity_name(finding->severity), labels);
	write_label(",cause=", finding->cause, labels);
	write_label(",place=", finding->place, labels);
	return labels;
}

static void write_finding_link(const struct probe_report *report, struct series *series,
			       const struct hwcnt_finding *finding, const struct hwcnt_hop *link)
{
	FILE *labels = start_finding(series, finding);

	putc(',', labels);
	write_end(report, "from", link->from[0], find_node(report->result, link->from[0]), labels);
	putc(',', labels);
	write_end(report, "to", link->to[0], find_node(report->result, link->to[0]), labels);
	end_series(series, labels, 1);
}

static void write_finding_host(struct series *series, const struct hwcnt_finding *finding,
			       const char *host)
{
	FILE *labels = start_finding(series, finding);

	write_label(",host=", host, labels);
	if (finding->device)
		write_label(",device=", finding->device, labels);
	if (finding->device && finding->port != HWCNT_NO_PORT)
		fprintf(labels, ",port=\"%" PRIu32 "\"", finding->port);
	end_series(series, labels, 1);
}

static void write_finding(const struct probe_report *report, struct series *series,
			  const struct hwcnt_finding *finding)
{
	size_t count = 0;

	for (const struct hwcnt_hop *link = finding->links; link && link->from; link++)
		if (count++ < MOST_SERIES_OF_FINDING)
			write_finding_link(report, series, finding, link);
	for (const char *const *host = finding->hosts; host && *host; host++)
		if (count++ < MOST_SERIES_OF_FINDING)
			write_finding_host(series, finding, *host);
	if (count > MOST_SERIES_OF_FINDING)
		series->left_out += count - MOST_SERIES_OF_FINDING;
	if (!count)
		end_series(series, start_finding(series, finding), 1);
}

static size_t write_findings(const struct probe_report *report, FILE *out)
{
	struct series series = {
		.metric = GAUGE("finding", "A link or a host that a finding of the probes names"),
		.out = out,
	};
	const struct hwcnt_finding *finding;

	for (size_t i = 0; (finding = hwcnt_findings_get(report->findings, i)); i++)
		write_finding(report, &series, finding);
	return finish_series(&series);
}

static size_t write_losses(const struct probe_report *report, FILE *out)
{
	const struct probe_result *result = report->result;
	struct series series = {
		.metric = GAUGE("link_loss_ratio", "The loss of a link that is blamed, one way"),
		.out = out,
	};

	for (size_t i = 0; i < result->link_count; i++) {
		const struct probe_link *link = &result->links[i];
		FILE *labels;

		if (!link->is_blamed)
			continue;
		labels = start_series(&series);
		write_end(report, "from", result->nodes[link->from].addresses[0], link->from,
			  labels);
		putc(',', labels);
		write_end(report, "to", result->nodes[link->to].addresses[0], link->to, labels);
		end_series(&series, labels, link->loss);
	}
	return finish_series(&series);
}

static void write_coverage(const struct probe_coverage *coverage, FILE *out)
{
	write_single(&GAUGE("ports", "Ports that were judged"), (double)coverage->ports, out);
	write_single(&GAUGE("unjudged_ports", "Ports that were silent, failed or busy"),
		     (double)coverage->unjudged_ports, out);
	write_single(&GAUGE("untraced_ports", "Judged ports whose paths are not known"),
		     (double)coverage->untraced_ports, out);
	if (coverage->has_router_count)
		write_single(&GAUGE("routers", "Routers that answered traces"),
			     (double)coverage->routers, out);
	if (coverage->has_link_count)
		write_single(&GAUGE("links", "One-way links between routers that probes crossed"),
			     (double)coverage->links, out);
	if (coverage->least_loss > 0 && coverage->least_loss < 1)
		write_single(
			&GAUGE("least_loss_ratio", "The least loss that would show on any link"),
			coverage->least_loss, out);
}

void probe_write_metrics(const struct probe_report *report, const char *path)
{
	char *text;
	size_t size, left_out;
	FILE *out = must(open_memstream(&text, &size));
	int error;

	write_single(&GAUGE("health", "0 if OK, 1 for a warning, 2 if critical, 3 if unknown"),
		     report->verdict, out);
	write_single(&GAUGE("timestamp_seconds", "When the probing ended"), (double)time(NULL),
		     out);
	write_coverage(&report->result->coverage, out);
	left_out = write_findings(report, out);
	left_out += write_losses(report, out);
	write_single(&GAUGE("series_left_out", "Series of links and hosts that were too many"),
		     (double)left_out, out);
	if (ferror(out) || fclose(out))
		errx(EXIT_FAILURE, "out of memory");
	error = write_whole_file(path, text, size);
	free(text);
	if (error)
		errx(EXIT_FAILURE, "--output %s: %s", text_printable(path).chars, strerror(error));
}
