// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "fabric_metrics.h"
#include "health/verdict.h"

#define PREFIX "hwcnt_fabric_"
#define GAUGE(name, help) ((struct metric){ PREFIX, name, "", "gauge", help, false })
#define NS_PER_MS 1000000

struct writer {
	const struct reading *reading;
	const struct hwcnt_snapshot *sweep;
	bool has_times;
	FILE *out;
	struct metric metric;
};

/* LIDs move, and so are in no label. */
static void write_end(const char *side, const char *node, const char *guid, uint32_t port,
		      FILE *out)
{
	fputs_unlocked(side, out);
	write_label("node=", node, out);
	fprintf(out, ",%sguid=\"%s\"", side, guid);
	if (port != HWCNT_NO_PORT)
		fprintf(out, ",%sport=\"%" PRIu32 "\"", side, port);
}

static void write_port(const char *side, const struct hwcnt_port *port, FILE *out)
{
	const struct hwcnt_device *device = hwcnt_port_get_device(port);

	write_end(side, hwcnt_device_get_node(device)->name, hwcnt_device_get_name(device),
		  hwcnt_port_get_number(port), out);
}

static void start_port(struct writer *writer, const struct hwcnt_port *port, const char *name)
{
	const struct hwcnt_port *peer = hwcnt_port_get_peer(port);

	start_labels(&writer->metric, writer->out);
	write_port("", port, writer->out);
	if (peer) {
		putc_unlocked(',', writer->out);
		write_port("peer_", peer, writer->out);
	}
	if (name)
		write_label(",name=", name, writer->out);
}

static bool is_selected(const struct reading *reading, const struct hwcnt_value *value)
{
	for (const char **glob = reading->counter_globs; *glob; glob++)
		if (name_matches(*glob, value->name))
			return true;
	return !*reading->counter_globs && (reading->raw || !(value->flags & HWCNT_VALUE_RAW));
}

/*
 * A stuck counter would give a rate of 0. And if a sample had the time of the scrape, a sweep that
 * is scraped twice would give a rate of 0, and then one that is too high.
 */
static void write_count(struct writer *writer, const struct hwcnt_port *port,
			const struct hwcnt_value *value)
{
	if (!value || value->unavailable || value->flags & HWCNT_VALUE_SATURATED ||
	    !is_selected(writer->reading, value))
		return;
	start_port(writer, port, value->flags & HWCNT_VALUE_RAW ? value->name : NULL);
	if (writer->has_times)
		fprintf(writer->out, "} %" PRIu64 " %" PRIu64 "\n", value->value,
			hwcnt_snapshot_get_time_ns(writer->sweep) / NS_PER_MS);
	else
		end_sample(value->value, writer->out);
}

static void write_counters(struct writer *writer)
{
	const struct hwcnt_definition *definition;

	for (size_t i = 0; (definition = hwcnt_definition_get(i)); i++) {
		writer->metric = (struct metric){ PREFIX,    definition->name,	      "_total",
						  "counter", definition->description, false };
		for_each_scope(scope, writer->sweep)
			if (scope.port)
				write_count(writer, scope.port,
					    scope_find(&scope, definition->name));
	}

	writer->metric = (struct metric){
		PREFIX, "raw", "_total", "counter", "A counter, under its own name", false
	};
	for_each_scope(scope, writer->sweep)
		for_each_value(value, scope.values)
			if (scope.port && value->flags & HWCNT_VALUE_RAW)
				write_count(writer, scope.port, value);

	writer->metric =
		GAUGE("saturated", "A counter that is stuck at its maximum, and so left out");
	for_each_scope(scope, writer->sweep) {
		for_each_value(value, scope.values) {
			if (!scope.port || !(value->flags & HWCNT_VALUE_SATURATED) ||
			    !is_selected(writer->reading, value))
				continue;
			start_port(writer, scope.port, value->name);
			end_sample(1, writer->out);
		}
	}
}

static void write_rates(struct writer *writer)
{
	writer->metric = GAUGE("rate_bytes_per_second", "The speed of the link");
	for_each_scope(scope, writer->sweep) {
		if (!scope.port || !hwcnt_port_get_rate_bps(scope.port))
			continue;
		start_port(writer, scope.port, NULL);
		end_sample(hwcnt_port_get_rate_bps(scope.port) / 8, writer->out);
	}
}

static void write_silent(const struct hwcnt_snapshot *sweep, FILE *out)
{
	struct metric metric = GAUGE("silent", "A node that did not answer");
	const struct hwcnt_device *device;

	for (size_t i = 0; (device = hwcnt_snapshot_get_device(sweep, i)); i++) {
		const struct hwcnt_node *node = hwcnt_device_get_node(device);

		if (!node->silence)
			continue;
		start_labels(&metric, out);
		write_end("", node->name, hwcnt_device_get_name(device), HWCNT_NO_PORT, out);
		end_sample(1, out);
	}
}

void write_fabric_gauge(const char *name, const char *help, double number, FILE *out)
{
	write_single(&GAUGE(name, help), number, out);
}

void write_cables(const struct reading *reading, const struct hwcnt_snapshot *sweep, bool has_times,
		  FILE *out)
{
	const struct hwcnt_sweep *size = hwcnt_snapshot_get_sweep(sweep);
	struct writer writer = { reading, sweep, has_times, out, {} };

	write_counters(&writer);
	write_rates(&writer);
	write_silent(sweep, out);
	write_fabric_gauge("nodes", "Switches and adapters", (double)size->nodes, out);
	write_fabric_gauge("links", "Cables that have a link", (double)size->links, out);
	write_fabric_gauge("sweep_duration_seconds", "The time that the last sweep took",
			   (double)size->duration_ns / NS_PER_SECOND, out);
}

static int compare_series(const void *first, const void *second)
{
	const struct hwcnt_finding *a = first, *b = second;

	if (a->severity != b->severity)
		return a->severity < b->severity ? -1 : 1;
	if (a->port != b->port)
		return a->port < b->port ? -1 : 1;
	return strcmp(a->kind, b->kind) ?: strcmp(a->device, b->device);
}

static void keep(void *finding)
{
}

/* The figures are left out, and so two findings may be one series. */
void write_fabric_findings(const struct hwcnt_findings *findings, FILE *out)
{
	struct metric metric = GAUGE("finding", "What 'hwcnt fabric' would find");
	const struct hwcnt_finding *finding;
	void *written = NULL;

	for (size_t i = 0; (finding = hwcnt_findings_get(findings, i)); i++) {
		if (*(void **)must(tsearch(finding, &written, compare_series)) != finding)
			continue;
		start_labels(&metric, out);
		write_end("", finding->node, finding->device, finding->port, out);
		if (finding->peer_device) {
			putc_unlocked(',', out);
			write_end("peer_", finding->peer_node, finding->peer_device,
				  finding->peer_port, out);
		}
		write_label(",kind=", finding->kind, out);
		write_label(",level=", hwcnt_severity_name(finding->severity), out);
		write_label(",cause=", finding->cause, out);
		end_sample(1, out);
	}
	tdestroy(written, keep);
}
