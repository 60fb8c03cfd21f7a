// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The document of "hwcnt stat --verbs --json". docs/verbs.md has the format. */
#include <err.h>
#include <stdlib.h>

#include "health/verdict.h"
#include "reading/reading.h"
#include "report/notes.h"
#include "stat_verbs.h"
#include "statuses/statuses.h"

static void add_number_or_null(json_object *object, const char *key, bool is_known, uint64_t number)
{
	if (is_known)
		json_add_number(object, key, number);
	else
		json_add_null(object, key);
}

static void add_text_or_null(json_object *object, const char *key, const char *text)
{
	if (text)
		json_add_text(object, key, text);
	else
		json_add_null(object, key);
}

static void add_flag(json_object *object, const char *key, bool flag)
{
	json_add(object, key, json_object_new_boolean(flag));
}

/* From the start of the run. */
static void add_time(json_object *object, const char *key, const struct verbs_report *report,
		     uint64_t ticks)
{
	add_number_or_null(object, key, ticks, report_ns_between(report, report->start, ticks));
}

static void add_peer(json_object *object, const struct qp_identity *identity)
{
	char address[ADDRESS_SIZE];
	bool has_address = format_gid_or_lid(identity->peer_address, identity->peer_lid, address);
	json_object *peer;

	if (!has_address && !identity->peer_qp) {
		json_add_null(object, "peer");
		return;
	}
	peer = json_add_object(object, "peer");
	add_text_or_null(peer, "address", has_address ? address : NULL);
	add_number_or_null(peer, "qp", identity->peer_qp, identity->peer_qp);
}

static void add_counters(json_object *object, const struct qp_record *record)
{
	json_object *counters = json_add_object(object, "counters");
	json_object *unseen = json_add_array(object, "unseen");
	uint64_t value;

	for (size_t i = 0; i < QP_COUNTERS; i++)
		if (report_counter(record, &qp_counters[i], &value))
			json_add_number(counters, qp_counters[i].name, value);
	for (const struct gap_kind *kind = gap_kinds; kind->gap; kind++)
		if (record->gaps & kind->gap)
			json_add_text(unseen, NULL, kind->name);
	json_add_number(object, "unmatched", record->unmatched);
}

static void add_buckets(json_object *sizes, const char *key, const uint64_t *buckets)
{
	json_object *list = json_add_array(sizes, key);

	for (unsigned int i = 0; i < SIZE_BUCKETS; i++) {
		json_object *bucket;

		if (!buckets[i])
			continue;
		bucket = json_add_object(list, NULL);
		json_add_number(bucket, "from", size_bucket_start(i));
		json_add_number(bucket, "to", size_bucket_start(i + 1) - 1);
		json_add_number(bucket, "messages", buckets[i]);
	}
}

static void add_sizes(json_object *object, const struct qp_record *record)
{
	json_object *sizes = json_add_object(object, "sizes");

	if (are_requests_seen(record))
		add_buckets(sizes, "posted", record->sent_sizes);
	if (!record->gaps)
		add_buckets(sizes, "received", record->received_sizes);
}

static void add_latency(json_object *object, const struct verbs_report *report,
			const struct qp_record *record)
{
	static const struct {
		const char *key;
		double quantile;
	} quantiles[] = { { "p50", 0.5 }, { "p99", 0.99 }, { "max", 1 }, {} };
	json_object *latency;
	uint64_t ns;

	if (!latency_quantile_ns(report, record, 1, &ns)) {
		json_add_null(object, "latency_ns");
		return;
	}
	latency = json_add_object(object, "latency_ns");
	for (size_t i = 0; quantiles[i].key; i++)
		if (latency_quantile_ns(report, record, quantiles[i].quantile, &ns))
			json_add_number(latency, quantiles[i].key, ns);
}

static void add_first_error(json_object *object, const struct verbs_report *report,
			    const struct failure *failure)
{
	const struct wc_status *status = wc_status_get(failure->status);
	const struct request *request = &failure->request;
	json_object *error;

	if (!failure->status) {
		json_add_null(object, "first_error");
		return;
	}
	error = json_add_object(object, "first_error");
	json_add_number(error, "status", failure->status);
	add_text_or_null(error, "name", status ? status->name : NULL);
	add_text_or_null(error, "text", status ? status->words : NULL);
	json_add_number(error, "vendor_error", failure->vendor_error);
	add_time(error, "at_ns", report, failure->time);
	json_add_number(error, "wr_id", request->wr_id);
	add_text_or_null(error, "operation",
			 failure->is_request_known ? operation_name(request->operation) : NULL);
	add_number_or_null(error, "bytes",
			   failure->is_request_known && request->operation != OPERATION_RECEIVE,
			   request->length);
}

/* What a QP and a sum both have. */
static void add_figures(json_object *object, const struct verbs_report *report,
			const struct qp_record *record)
{
	add_peer(object, &record->identity);
	add_counters(object, record);
	add_sizes(object, record);
	add_latency(object, report, record);
	add_first_error(object, report, &record->first_error);
	add_number_or_null(object, "outstanding", are_requests_seen(record),
			   queue_outstanding(&record->send));
	add_number_or_null(object, "unconfirmed", are_requests_seen(record),
			   queue_unconfirmed(&record->send));
}

static void add_identity(json_object *object, const struct reported_qp *qp)
{
	const struct qp_identity *identity = &qp->record.identity;
	char address[ADDRESS_SIZE];
	bool has_address = format_gid_or_lid(identity->address, identity->lid, address);

	json_add_number(object, "pid", qp->pid);
	json_add_text(object, "command", qp->command);
	json_add_text(object, "device", identity->device);
	add_number_or_null(object, "port", identity->port, identity->port);
	json_add_number(object, "qp", identity->number);
	json_add_text(object, "type", qp_type_name(identity));
	add_text_or_null(object, "address", has_address ? address : NULL);
}

static json_object *qp_as_json(const struct verbs_report *report, const struct reported_qp *qp)
{
	json_object *object = must(json_object_new_object());
	const struct qp_record *record = &qp->record;
	bool is_seen = are_requests_seen(record);
	uint64_t oldest_ns = 0;
	bool has_oldest = oldest_request_ns(report, qp, &oldest_ns);

	add_identity(object, qp);
	add_figures(object, report, record);
	add_number_or_null(object, "oldest_ns", has_oldest, oldest_ns);
	add_number_or_null(object, "posted_receives", is_seen && !record->identity.has_srq,
			   queue_outstanding(&record->receive));
	add_time(object, "created_ns", report, record->created);
	add_time(object, "last_sent_ns", report, record->send.last_completed);
	add_time(object, "last_received_ns", report, record->receive.last_completed);
	add_time(object, "ended_ns", report, qp->has_ended ? qp->end : 0);
	add_flag(object, "destroyed", record->destroyed);
	return object;
}

/* Sums stand among the QPs, so that whoever adds the list up gets the true totals. */
static json_object *sum_as_json(const struct verbs_report *report, const struct qp_sum *sum)
{
	static const char *const keys[] = { "pid",  "command", "device",    "port", "qp",
					    "type", "address", "oldest_ns", NULL };
	json_object *object = must(json_object_new_object());

	json_add_number(object, "summed_qps", sum->qps);
	for (const char *const *key = keys; *key; key++)
		json_add_null(object, *key);
	add_figures(object, report, &sum->record);
	return object;
}

static void add_notes(json_object *document, const struct verbs_report *report)
{
	json_object *list = json_add_array(document, "verbs_notes");
	struct report_notes notes;

	find_notes(report, &notes);
	for (size_t i = 0; i < notes.count; i++) {
		json_object *object = json_add_object(list, NULL);

		json_add_text(object, "kind", notes.notes[i].kind);
		if (notes.notes[i].count)
			json_add_number(object, "count", notes.notes[i].count);
		json_add_text(object, "text", notes.notes[i].text);
	}
}

static json_object *snapshot_as_json(const struct hwcnt_snapshot *snapshot)
{
	json_object *document;
	char *text = NULL;
	size_t size;
	FILE *stream = must(open_memstream(&text, &size));

	print_snapshot(snapshot, stream, 0);
	if (fclose(stream))
		errx(EXIT_FAILURE, "out of memory");
	document = must(json_tokener_parse(text));
	free(text);
	return document;
}

void print_verbs_json(const struct verbs_result *result, FILE *stream)
{
	json_object *document = snapshot_as_json(result->difference);
	const struct verbs_report *report = result->report;

	add_flag(document, "running", result->is_running);
	json_add_findings(document, result->findings);
	add_notes(document, report);
	json_begin(stream, document, true);
	json_begin_list(stream, "verbs", true);
	for (size_t i = 0; i < report->qp_count; i++)
		json_print_element(stream, qp_as_json(report, &report->qps[i]), !i, true);
	for (size_t i = 0; i < report->summed.count; i++)
		json_print_element(stream, sum_as_json(report, report->summed.sums[i]),
				   !i && !report->qp_count, true);
	json_end_list(stream, true);
	json_end(stream, true);
}
