// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <hwcnt.h>

#include "common/output.h"
#include "common/text.h"
#include "connections.h"
#include "remarks.h"
#include "report.h"

/* So that the report on thousands of QPs still fits a screen. */
#define FEW_FINDINGS 4
#define FEW_ROWS 6
#define SEQUENCE_COUNTERS "@(out_of_sequence|duplicate_requests)"
#define MOST_READINGS (HWCNT_COUNTERS + HWCNT_DIRECTIONS * PAUSE_CLASSES)

static const char *const kind_names[HWCNT_ROCE_KINDS] = {
	[HWCNT_ROCE_RC] = "RC",	  [HWCNT_ROCE_UC] = "UC",   [HWCNT_ROCE_UD] = "UD",
	[HWCNT_ROCE_XRC] = "XRC", [HWCNT_ROCE_CNP] = "CNP", [HWCNT_ROCE_OTHER] = "other",
};

static const struct column {
	enum hwcnt_roce_event event;
	const char *key;
	const char *heading; /* or NULL if only JSON has it */
} columns[] = {
	{ HWCNT_EVENT_WRITE, "write_requests", NULL },
	{ HWCNT_EVENT_READ, "read_requests", NULL },
	{ HWCNT_EVENT_ATOMIC, "atomic_requests", NULL },
	{ HWCNT_EVENT_CE, "ce_marks", ">CE" },
	{ HWCNT_EVENT_GAP, "out_of_sequence", ">GAPS" },
	{ HWCNT_EVENT_DUPLICATE, "duplicate_requests", ">DUPS" },
	{ HWCNT_EVENT_SEQUENCE_NAK, "seq_naks", ">SEQ-NAK" },
	{ HWCNT_EVENT_RNR_NAK, "rnr_naks", ">RNR-NAK" },
	{ HWCNT_EVENT_ACCESS_NAK, "access_naks", ">ACC-NAK" },
	{},
};

static bool was_counted(const struct replay_result *result, enum hwcnt_counter counter)
{
	return result->port.values[counter] != HWCNT_COUNTER_INVALID &&
	       (counter != HWCNT_COUNTER_rx_icrc_errors || result->checked_icrc);
}

static struct hwcnt_snapshot *snapshot_of(const struct replay_result *result)
{
	struct hwcnt_reading readings[MOST_READINGS];
	struct text names[MOST_READINGS];
	struct hwcnt_snapshot *snapshot;
	size_t count = 0;
	int error;

	for (int counter = 0; counter < HWCNT_COUNTERS; counter++) {
		if (!was_counted(result, counter))
			continue;
		names[count] = text_format("hw_counters/%s", hwcnt_counter_info[counter].name);
		readings[count] =
			(struct hwcnt_reading){ names[count].chars, result->port.values[counter] };
		count++;
	}
	for (u32 i = 0; result->evidence.rate_bps && i < HWCNT_DIRECTIONS * PAUSE_CLASSES;
	     i++, count++) {
		u32 direction = i / PAUSE_CLASSES, priority = i % PAUSE_CLASSES;
		u64 ns = result->evidence.traffic->pauses.ns[direction][priority];

		names[count] = text_format("hw_counters/%s",
					   pause_name(direction, priority, "_time").chars);
		readings[count] = (struct hwcnt_reading){ names[count].chars, (ns + 500) / 1000 };
	}
	error = hwcnt_snapshot_from_readings("hwcnt0", "hwcnt", readings, count, &snapshot);
	if (error)
		errx(EXIT_FAILURE, "cannot report the counters: %s", strerror(-error));
	return snapshot;
}

static bool is_named(const char *name, const char *pattern)
{
	return !fnmatch(pattern, basename(name), FNM_EXTMATCH);
}

/* For what the input lacked. libhwcnt knows what the counters themselves lack. */
static bool is_approximate(const struct replay_result *result, const char *name)
{
	const struct traffic_totals *traffic = result->evidence.traffic;

	if (traffic->samples || result->has_overflowed || traffic->possible_copies ||
	    traffic->may_be_joined || has_unaligned_files(result) ||
	    (!has_steady_clock(&result->evidence) && traffic->copies))
		return true;
	if (result->evidence.totals->cut_headers &&
	    !is_named(name, "?x_@(packets|bytes|pause*|pfc*)"))
		return true;
	if (is_named(name, SEQUENCE_COUNTERS))
		return result->evidence.totals->unlisted_packets || traffic->mirror_losses ||
		       result->evidence.totals->are_gaps_in_doubt;
	if (is_named(name, "*ecn_marked*"))
		return result->evidence.totals->are_marks_in_doubt;
	if (is_named(name, "?x_@(pause|pfc)_time*"))
		return traffic->pauses.has_untimed || !has_steady_clock(&result->evidence);
	return traffic->iwarp.breaks && is_named(name, "?x_@(packets|bytes|*_requests)");
}

/* Those that only repeat another under some vendor's name are left to JSON. */
static bool is_worth_showing(const struct replay_result *result, const struct hwcnt_value *value)
{
	/* To leave these out would say that there were none. */
	bool is_in_doubt = (result->evidence.totals->unlisted_packets ||
			    result->evidence.totals->cut_headers) &&
			   is_named(value->name, SEQUENCE_COUNTERS);

	return (value->value || is_in_doubt) && !(value->flags & HWCNT_VALUE_SOURCE) &&
	       fnmatch("*/@(trp_*|np_*|cc_*)", value->name, FNM_EXTMATCH);
}

static void print_counters(const struct replay_result *result)
{
	struct table table = table_create((const char *[]){ "COUNTER", ">VALUE", NULL });
	struct hwcnt_snapshot *snapshot = snapshot_of(result);
	const struct hwcnt_values *values = hwcnt_port_get_values(
		hwcnt_device_get_port(hwcnt_snapshot_get_device(snapshot, 0), 0));
	const struct hwcnt_value *value;

	for (size_t i = 0; (value = hwcnt_values_get(values, i)); i++) {
		if (!is_worth_showing(result, value))
			continue;
		table_add(&table, "%s", basename(value->name));
		if (is_approximate(result, value->name))
			table_add(&table, "~%" PRIu64, value->value);
		else
			table_add_number(&table, value->value);
	}
	if (table.cells)
		putchar('\n');
	table_print(&table);
	hwcnt_snapshot_free(snapshot);
}

static void print_qps(const struct replay_result *result, size_t most)
{
	const char *headings[16] = { "SOURCE", "DESTINATION", ">QP", "TYPE", ">PACKETS", ">BYTES" };
	const struct column *column;
	struct table table;
	size_t count = 0;

	while (headings[count])
		count++;
	for (column = columns; column->key; column++)
		if (column->heading)
			headings[count++] = column->heading;
	table = table_create(headings);

	for (size_t i = 0; i < result->evidence.totals->rows && i < most; i++) {
		const struct qp_row *row = analysis_row(result->evidence.analysis, i);

		table_add(&table, "%s", format_address(&row->source).chars);
		table_add(&table, "%s", format_address(&row->destination).chars);
		table_add_number(&table, row->dest_qp);
		table_add(&table, "%s", kind_names[row->kind]);
		table_add_number(&table, row->packets);
		table_add_number(&table, row->bytes);
		for (column = columns; column->key; column++)
			if (column->heading)
				table_add_number(&table, row->events[column->event]);
	}
	if (table.cells)
		putchar('\n');
	table_print(&table);
	if (result->evidence.totals->rows > most)
		printf("and %zu more\n", result->evidence.totals->rows - most);
}

void report_as_tables(const struct replay_result *result)
{
	size_t most = result->lists_all ? SIZE_MAX : FEW_ROWS;
	struct connection connection;

	puts(result->diagnosis.summary.chars);
	if (*result->diagnosis.vantage.chars)
		puts(result->diagnosis.vantage.chars);
	hwcnt_findings_write_text(result->diagnosis.findings, stdout,
				  result->lists_all || result->choice.qp ? SIZE_MAX : FEW_FINDINGS);
	if (result->choice.qp) {
		for_each_connection(&result->evidence, index, &connection)
			print_connection(&connection);
		remarks_print(result);
		return;
	}
	print_connections(result, most);
	printf("\n%llu frame%s, of which %llu %s RDMA\n", result->frames, plural(result->frames),
	       result->evidence.traffic->rdma_frames,
	       result->evidence.traffic->rdma_frames == 1 ? "is" : "are");
	remarks_print(result);
	print_counters(result);
	print_qps(result, most);
}

static json_object *row_as_json(const struct qp_row *row)
{
	json_object *qp = must(json_object_new_object());

	json_add_text(qp, "source", format_address(&row->source).chars);
	json_add_text(qp, "destination", format_address(&row->destination).chars);
	json_add_number(qp, "dest_qp", row->dest_qp);
	if (row->vlan)
		json_add_number(qp, "vlan", row->vlan);
	if (row->vni)
		json_add_number(qp, "vni", row->vni);
	if (row->source_qp)
		json_add_number(qp, "source_qp", row->source_qp);
	json_add_text(qp, "type", kind_names[row->kind]);
	json_add_text(qp, "direction", row->direction == HWCNT_TX ? "tx" : "rx");
	json_add_number(qp, "packets", row->packets);
	json_add_number(qp, "bytes", row->bytes);
	for (const struct column *column = columns; column->key; column++)
		json_add_number(qp, column->key, row->events[column->event]);
	return qp;
}

static void mark_approximate(const struct replay_result *result, json_object *document,
			     const struct hwcnt_snapshot *snapshot)
{
	const struct hwcnt_values *values = hwcnt_port_get_values(
		hwcnt_device_get_port(hwcnt_snapshot_get_device(snapshot, 0), 0));
	const struct hwcnt_value *value;
	json_object *port, *names = NULL;

	if (json_pointer_get(document, "/devices/0/ports/0", &port))
		errx(EXIT_FAILURE, "out of memory");
	for (size_t i = 0; (value = hwcnt_values_get(values, i)); i++) {
		if (value->flags & HWCNT_VALUE_RAW || !(value->flags & HWCNT_VALUE_APPROXIMATE ||
							is_approximate(result, value->name)))
			continue;
		names = names ?: json_add_array(port, "approximate");
		json_add_text(names, NULL, value->name);
	}
}

/* The port's counters as libhwcnt writes them, in a document that can take more keys. */
static json_object *counters_as_json(const struct replay_result *result)
{
	struct hwcnt_snapshot *snapshot = snapshot_of(result);
	json_object *document;
	size_t size;
	char *text;
	FILE *stream = must(open_memstream(&text, &size));

	if (hwcnt_snapshot_save(snapshot, stream, HWCNT_SAVE_BRIEF) || fclose(stream))
		errx(EXIT_FAILURE, "out of memory");
	document = must(json_tokener_parse(text));
	free(text);
	mark_approximate(result, document, snapshot);
	hwcnt_snapshot_free(snapshot);
	return document;
}

void report_as_json(const struct replay_result *result, bool indent)
{
	const struct analysis_totals *totals = result->evidence.totals;
	json_object *document = counters_as_json(result);
	struct connection connection;
	size_t count = 0;

	json_add_number(document, "frames", result->frames);
	json_add(document, "truncated", json_object_new_boolean(result->truncated));
	json_add_number(document, "unlisted_packets", totals->unlisted_packets);
	remarks_add_to_json(result, document);
	json_add_diagnosis(document, &result->diagnosis);
	json_begin(stdout, document, indent);

	json_begin_list(stdout, "connections", indent);
	for_each_connection(&result->evidence, index, &connection)
		json_print_element(stdout, connection_as_json(result, &connection), !count++,
				   indent);
	json_end_list(stdout, indent);
	json_begin_list(stdout, "setups", indent);
	for (size_t i = 0; i < totals->setups; i++)
		json_print_element(stdout,
				   setup_as_json(analysis_setup(result->evidence.analysis, i)), !i,
				   indent);
	json_end_list(stdout, indent);
	json_begin_list(stdout, "qps", indent);
	for (size_t i = 0; i < totals->rows; i++)
		json_print_element(stdout, row_as_json(analysis_row(result->evidence.analysis, i)),
				   !i, indent);
	json_end_list(stdout, indent);
	json_end(stdout, indent);
}
