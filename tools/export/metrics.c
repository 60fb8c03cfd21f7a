// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "attribute_metrics.h"
#include "common/array_size.h"
#include "common/output.h"
#include "common/ticker.h"
#include "health/verdict.h"
#include "metrics.h"
#include "node_exporter.h"
#include "reading/listing.h"
#include "workloads.h"

/* Most families have nothing to say of most scopes, so smaller pieces would mostly be empty. */
#define PLACES_PER_PIECE 16

struct family {
	const char *name;
	const char *suffix;
	const char *type;
	const char *help;
	void (*write)(struct scrape *scrape, const struct family *family, FILE *out);
};

/* A stuck counter would give a rate of 0, which is a wrong answer. */
static bool has_number(const struct scrape *scrape, const struct hwcnt_value *value)
{
	return value && !value->unavailable && !(value->flags & HWCNT_VALUE_SATURATED) &&
	       listing_wants(scrape->reading, value);
}

static void write_common(struct scrape *scrape, const struct family *family, FILE *out)
{
	const struct hwcnt_value *value = hwcnt_values_find(scrape->scope.values, family->name);

	if (!has_number(scrape, value))
		return;
	start_sample(&scrape->metric, &scrape->scope, out);
	end_sample(value->value, out);
}

static void write_raw(struct scrape *scrape, const struct family *family, FILE *out)
{
	uint32_t kind = HWCNT_VALUE_RAW | (strcmp(family->type, "gauge") ? 0 : HWCNT_VALUE_GAUGE);

	for_each_value(value, scrape->scope.values) {
		if ((value->flags & (HWCNT_VALUE_RAW | HWCNT_VALUE_GAUGE)) != kind ||
		    !has_number(scrape, value))
			continue;
		start_sample(&scrape->metric, &scrape->scope, out);
		write_label(",name=", value->name, out);
		end_sample(value->value, out);
	}
}

static void write_marked(struct scrape *scrape, const struct family *family, uint32_t mark,
			 FILE *out)
{
	for_each_value(value, scrape->scope.values) {
		if (!(value->flags & mark) || !listing_wants(scrape->reading, value))
			continue;
		start_sample(&scrape->metric, &scrape->scope, out);
		write_label(",name=", value->name, out);
		end_sample(1, out);
	}
}

static void write_saturated(struct scrape *scrape, const struct family *family, FILE *out)
{
	write_marked(scrape, family, HWCNT_VALUE_SATURATED, out);
}

static void write_approximate(struct scrape *scrape, const struct family *family, FILE *out)
{
	write_marked(scrape, family, HWCNT_VALUE_APPROXIMATE, out);
}

static void write_unavailable(struct scrape *scrape, const struct family *family, FILE *out)
{
	for_each_value(value, scrape->scope.values) {
		if (!value->unavailable || !(value->flags & HWCNT_VALUE_RAW) ||
		    value->flags & HWCNT_VALUE_ABSENT)
			continue;
		start_sample(&scrape->metric, &scrape->scope, out);
		write_label(",name=", value->name, out);
		write_label(",reason=", value->unavailable, out);
		end_sample(1, out);
	}
}

static void write_info(struct scrape *scrape, const struct family *family, FILE *out)
{
	const struct scope *scope = &scrape->scope;
	const struct hwcnt_hardware *hardware = hwcnt_device_get_hardware(scope->device);

	if (!scope->port)
		return;
	start_sample(&scrape->metric, &scrape->scope, out);
	write_label(",driver=", hwcnt_device_get_driver(scope->device), out);
	write_label(",link_layer=", hwcnt_port_get_link_layer(scope->port), out);
	write_label(",netdev=", hwcnt_port_get_netdev(scope->port), out);
	write_label(",firmware=", hardware->firmware, out);
	write_label(",board=", hardware->board, out);
	write_label(",pci_address=", hardware->pci_address, out);
	end_sample(1, out);
}

static void write_up(struct scrape *scrape, const struct family *family, FILE *out)
{
	const char *state = scrape->scope.port ? hwcnt_port_get_state(scrape->scope.port) : NULL;

	if (!state)
		return;
	start_sample(&scrape->metric, &scrape->scope, out);
	end_sample(!strcmp(state, "ACTIVE"), out);
}

static void write_rate(struct scrape *scrape, const struct family *family, FILE *out)
{
	uint64_t rate = scrape->scope.port ? hwcnt_port_get_rate_bps(scrape->scope.port) : 0;

	if (!rate)
		return;
	start_sample(&scrape->metric, &scrape->scope, out);
	end_sample(rate / 8, out);
}

static void write_shares(struct scrape *scrape, const struct family *family, FILE *out)
{
	write_workloads(&scrape->metric, &scrape->scope, out);
}

static void write_estimates(struct scrape *scrape, const struct family *family, FILE *out)
{
	write_workloads_approximate(&scrape->metric, &scrape->scope, out);
}

static void write_left_out(struct scrape *scrape, const struct family *family, FILE *out)
{
	write_workloads_left_out(&scrape->metric, &scrape->scope, out);
}

static const struct family families[] = {
	{ "port_info", "", "gauge", "What the port is", write_info },
	{ "port_up", "", "gauge", "Whether the port is active", write_up },
	{ "port_rate_bytes_per_second", "", "gauge", "The speed of the link", write_rate },
	{ "raw", "_total", "counter", "A counter, under the device's own name", write_raw },
	{ "raw_level", "", "gauge", "A level, under the device's own name", write_raw },
	{ "saturated", "", "gauge", "A counter that is stuck at its maximum, and so left out",
	  write_saturated },
	{ "approximate", "", "gauge",
	  "A common name whose source counts something only close to it", write_approximate },
	{ "unavailable", "", "gauge", "What could not be read", write_unavailable },
	{ "workload_approximate", "", "gauge", "A workload's counter that holds an estimate",
	  write_estimates },
	{ "workloads_left_out", "", "gauge", "QPs and open devices of workloads past the limit",
	  write_left_out },
};

/* The vocabulary follows the fixed families. With --by, each name is there for workloads too. */
static bool find_family(const struct reading *reading, size_t index, struct family *family)
{
	const struct hwcnt_definition *definition;
	size_t uses = reading->by ? 2 : 1;

	if (index < ARRAY_SIZE(families)) {
		*family = families[index];
		return true;
	}
	index -= ARRAY_SIZE(families);
	definition = hwcnt_definition_get(index / uses);
	if (definition)
		*family = (struct family){ definition->name, definition->is_gauge ? "" : "_total",
					   definition->is_gauge ? "gauge" : "counter",
					   definition->description,
					   index % uses ? write_shares : write_common };
	return definition;
}

static void write_own(const char *name, const char *type, const char *help, double number,
		      FILE *out)
{
	write_single(&(struct metric){ "hwcnt_", name, "", type, help, false }, number, out);
}

static bool are_one_series(const struct hwcnt_finding *a, const struct hwcnt_finding *b)
{
	return a->severity == b->severity && a->port == b->port && !strcmp(a->kind, b->kind) &&
	       !strcmp(a->device, b->device);
}

/* The figures are left out, since a label that changes would start a new series. */
static void write_findings(const struct hwcnt_findings *findings, FILE *out)
{
	struct metric metric = { "hwcnt_", "finding", "", "gauge", "What 'hwcnt check' would find",
				 false };
	const struct hwcnt_finding *finding, *previous = NULL;

	write_own("health", "gauge", "0 if healthy, 1 for a warning, 2 if critical, 3 if unknown",
		  hwcnt_findings_get_verdict(findings), out);
	for (size_t i = 0; (finding = hwcnt_findings_get(findings, i)); previous = finding, i++) {
		if (previous && are_one_series(previous, finding))
			continue;
		write_heading(&metric, out);
		write_label("hwcnt_finding{device=", finding->device, out);
		if (finding->port != HWCNT_NO_PORT)
			fprintf(out, ",port=\"%" PRIu32 "\"", finding->port);
		write_label(",kind=", finding->kind, out);
		write_label(",level=", hwcnt_severity_name(finding->severity), out);
		write_label(",cause=", finding->cause, out);
		end_sample(1, out);
	}
}

static void write_own_metrics(const struct scrape *scrape, FILE *out)
{
	size_t devices = 0;

	while (hwcnt_snapshot_get_device(scrape->snapshot, devices))
		devices++;
	write_own("devices", "gauge", "RDMA devices found", (double)devices, out);
	write_own("read_errors_total", "counter", "Reads that failed", (double)scrape->read_errors,
		  out);
	write_own("scrape_partial", "gauge", "Whether the deadline cut this scrape short",
		  hwcnt_snapshot_is_partial(scrape->snapshot), out);
	write_own("scrape_duration_seconds", "gauge", "The time that reading took", scrape->seconds,
		  out);
}

static void note_common_name(struct scrape *scrape, const char *name)
{
	for (size_t i = 0; i < scrape->common_count; i++)
		if (scrape->common_names[i] == name)
			return;
	scrape->common_names =
		must(reallocarray(scrape->common_names, scrape->common_count + 1, sizeof(name)));
	scrape->common_names[scrape->common_count++] = name;
}

static void note_values(struct scrape *scrape)
{
	for_each_scope(scope, scrape->snapshot) {
		for_each_value(value, scope.values) {
			scrape->exporter->read_errors += !!(value->flags & HWCNT_VALUE_FAILED);
			scrape->flags |= value->flags;
			if (!(value->flags & HWCNT_VALUE_RAW))
				note_common_name(scrape, value->name);
		}
	}
	scrape->read_errors = scrape->exporter->read_errors;
}

/* No port has anything for most families, and it takes long to search each port for each. */
static bool may_have_samples(const struct scrape *scrape, const struct family *family)
{
	if (family->write == write_saturated)
		return scrape->flags & HWCNT_VALUE_SATURATED;
	if (family->write == write_approximate)
		return scrape->flags & HWCNT_VALUE_APPROXIMATE;
	if (family->write == write_raw && !strcmp(family->type, "gauge"))
		return scrape->flags & HWCNT_VALUE_GAUGE;
	if (family->write != write_common)
		return true;
	for (size_t i = 0; i < scrape->common_count; i++)
		if (!strcmp(scrape->common_names[i], family->name))
			return true;
	return false;
}

int scrape_start(struct scrape *scrape, struct exporter *exporter)
{
	const struct reading *reading = exporter->reading;
	uint64_t start = monotonic_ns();
	struct hwcnt_snapshot *snapshot;
	int error;

	if (exporter->sweeper) {
		*scrape = (struct scrape){ exporter,
					   .cached = cached_metrics_get(exporter->sweeper) };
		return 0;
	}
	error = hwcnt_reader_take(reading->reader, &snapshot);
	if (error)
		return error;
	error = modules_follow(&exporter->last_kept, reading, snapshot, 0);
	if (error) {
		hwcnt_snapshot_free(snapshot);
		return error;
	}
	expectations_update(&exporter->expectations, reading, &exporter->monitor, snapshot);
	*scrape = (struct scrape){
		.exporter = exporter,
		.reading = reading,
		.snapshot = snapshot,
		.findings = monitor_judge(&exporter->monitor, snapshot),
		.seconds = (double)(monotonic_ns() - start) / NS_PER_SECOND,
		.scope.snapshot = snapshot,
	};
	note_values(scrape);
	return 0;
}

bool scrape_write_more(struct scrape *scrape, FILE *out)
{
	size_t borrowed = scrape->exporter->has_node_series ? node_exporter_count() : 0;
	bool is_own = scrape->family >= borrowed;
	int places = PLACES_PER_PIECE;
	struct family family;

	if (scrape->exporter->sweeper)
		return cached_metrics_write_more(scrape->cached, &scrape->offset, out);
	if (is_own && !find_family(scrape->reading, scrape->family - borrowed, &family)) {
		write_attribute_metrics(scrape->snapshot, out);
		write_findings(scrape->findings, out);
		write_own_metrics(scrape, out);
		return false;
	}
	if (is_own && !may_have_samples(scrape, &family)) {
		scrape->family++;
		return true;
	}
	/* These have many samples for a place, and each slow client holds a piece. */
	if (is_own && (family.write == write_raw || family.write == write_unavailable ||
		       family.write == write_shares || family.write == write_estimates))
		places = 1;
	if (!scrape->metric.name && is_own)
		scrape->metric = (struct metric){ family.write == write_shares ? "hwcnt_workload_" :
										 "hwcnt_",
						  family.name,
						  family.suffix,
						  family.type,
						  family.help,
						  false };
	else if (!scrape->metric.name)
		scrape->metric = node_exporter_metric(scrape->family);
	for (int i = 0; i < places; i++) {
		if (!scope_advance(&scrape->scope)) {
			scrape->family++;
			scrape->scope = (struct scope){ .snapshot = scrape->snapshot };
			scrape->metric = (struct metric){};
			break;
		}
		if (is_own)
			family.write(scrape, &family, out);
		else
			node_exporter_write(scrape->family, &scrape->metric, &scrape->scope, out);
	}
	return true;
}

void scrape_finish(struct scrape *scrape)
{
	if (scrape->exporter->sweeper) {
		cached_metrics_put(scrape->exporter->sweeper, scrape->cached);
		return;
	}
	free(scrape->common_names);
	hwcnt_findings_free(scrape->findings);
	monitor_keep(&scrape->exporter->monitor, scrape->snapshot);
}
