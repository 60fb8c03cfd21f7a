// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The QPs of "hwcnt stat --verbs", as text. */
#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "common/text.h"
#include "report/notes.h"
#include "report/sums.h"
#include "stat_verbs.h"
#include "statuses/statuses.h"
#include "util/phrase.h"

#define MOST_QPS 8
#define MOST_PEERS 16
#define SIZES_IN_LINE 3

static void print_label(FILE *stream, const char *label)
{
	fprintf(stream, "  %-15s", label);
}

static struct text name_peer(const struct qp_identity *identity)
{
	char address[ADDRESS_SIZE];

	if (!format_gid_or_lid(identity->peer_address, identity->peer_lid, address))
		return (struct text){};
	return text_format("%s", address);
}

static void print_identity(const struct reported_qp *qp, FILE *stream)
{
	const struct qp_identity *identity = &qp->record.identity;
	struct text peer = name_peer(identity);

	fprintf(stream, "QP %u (%s) of %s[%u] on %s", identity->number, qp_type_name(identity),
		text_printable(qp->command).chars, qp->pid, text_printable(identity->device).chars);
	if (identity->port)
		fprintf(stream, "/%u", identity->port);
	if (identity->peer_qp)
		fprintf(stream, ", to QP %u", identity->peer_qp);
	if (*peer.chars)
		fprintf(stream, identity->peer_qp ? " at %s" : ", to %s", peer.chars);
	putc('\n', stream);
}

static void print_operations(const struct qp_record *record, FILE *stream)
{
	bool has_any = false;

	for (enum operation operation = 0; operation < OPERATION_OTHER; operation++) {
		const struct tally *tally = &record->tallies[operation];
		bool has_bytes = operation != OPERATION_ATOMIC &&
				 !(operation == OPERATION_RECEIVE && record->gaps);

		if (!tally->messages)
			continue;
		has_any = true;
		print_label(stream, operation_name(operation));
		fputs(count_of(tally->messages, "message").chars, stream);
		if (has_bytes)
			fprintf(stream, ", %s", count_of(tally->bytes, "byte").chars);
		putc('\n', stream);
	}
	if (!has_any && !record->unmatched)
		fputs("  no request of its own is known to have succeeded\n", stream);
}

static struct text name_sizes(unsigned int bucket)
{
	uint64_t start = size_bucket_start(bucket), end = size_bucket_start(bucket + 1);

	if (bucket <= 1)
		return text_format("%" PRIu64 " B", start);
	return text_format("%" PRIu64 "-%" PRIu64 " B", start, end - 1);
}

static void print_sizes(const char *label, const uint64_t *buckets, FILE *stream)
{
	unsigned int shown = 0;

	for (unsigned int i = 0; i < SIZE_BUCKETS; i++) {
		if (!buckets[i])
			continue;
		if (shown)
			fputs(shown % SIZES_IN_LINE ? ", " : ",\n", stream);
		if (shown % SIZES_IN_LINE == 0)
			print_label(stream, shown ? "" : label);
		fprintf(stream, "%" PRIu64 " of %s", buckets[i], name_sizes(i).chars);
		shown++;
	}
	if (shown)
		putc('\n', stream);
}

static struct text name_latency(const struct verbs_report *report, const struct qp_record *record,
				double quantile)
{
	uint64_t ns;

	if (!latency_quantile_ns(report, record, quantile, &ns))
		return text_format("-");
	return text_format("~%s", format_time(ns).chars);
}

static void print_latency(const struct verbs_report *report, const struct qp_record *record,
			  FILE *stream)
{
	uint64_t unused;

	if (!latency_quantile_ns(report, record, 1, &unused))
		return;
	print_label(stream, "latency");
	fprintf(stream, "median %s, 99%% %s, longest %s\n", name_latency(report, record, 0.5).chars,
		name_latency(report, record, 0.99).chars, name_latency(report, record, 1).chars);
}

static void print_outstanding(const struct verbs_report *report, const struct reported_qp *qp,
			      FILE *stream)
{
	const struct queue_record *send = &qp->record.send;
	uint64_t receives = queue_outstanding(&qp->record.receive), ns;

	if (queue_outstanding(send)) {
		print_label(stream, "outstanding");
		fputs(count_of(queue_outstanding(send), "request").chars, stream);
		if (qp->has_ended)
			fputs(" at its end", stream);
		if (oldest_request_ns(report, qp, &ns))
			fprintf(stream, ", the oldest for %s", format_time(ns).chars);
		if (queue_unconfirmed(send))
			fprintf(stream, ", the last %" PRIu64 " unsignalled",
				queue_unconfirmed(send));
		putc('\n', stream);
	}
	if (receives && !qp->has_ended) {
		print_label(stream, "posted");
		fprintf(stream, "%s\n", count_of(receives, "receive").chars);
	}
}

static struct text name_status(uint32_t number)
{
	const struct wc_status *status = wc_status_get(number);

	return text_format("%s (%u)", status ? status->name : "unknown status", number);
}

static void print_errors(const struct verbs_report *report, const struct qp_record *record,
			 FILE *stream)
{
	const struct failure *failure = &record->first_error;

	if (failure->status) {
		print_label(stream, "first error");
		fprintf(stream, "%s, vendor code %#x, after %s", name_status(failure->status).chars,
			failure->vendor_error,
			format_time(report_ns_between(report, report->start, failure->time)).chars);
		if (failure->is_request_known)
			fprintf(stream, ", %s", operation_name(failure->request.operation));
		fprintf(stream, ", wr_id %#" PRIx64 "\n", failure->request.wr_id);
	}
	if (record->errors || record->flushed) {
		print_label(stream, "failed");
		fprintf(stream, "%" PRIu64 " with an error, %" PRIu64 " flushed\n", record->errors,
			record->flushed);
	}
}

static void print_qp(const struct verbs_report *report, const struct reported_qp *qp, FILE *stream)
{
	const struct qp_record *record = &qp->record;

	print_identity(qp, stream);
	if (are_requests_seen(record)) {
		print_operations(record, stream);
		print_sizes("request sizes", record->sent_sizes, stream);
		if (!record->gaps)
			print_sizes("receive sizes", record->received_sizes, stream);
		print_latency(report, record, stream);
		print_outstanding(report, qp, stream);
		print_errors(report, record, stream);
	} else if (record->first_error.status) {
		print_label(stream, "an error");
		fprintf(stream, "%s\n", name_status(record->first_error.status).chars);
	}
	for (const struct gap_kind *kind = gap_kinds; kind->gap; kind++)
		if (record->gaps & kind->gap)
			fprintf(stream, "  %s\n", kind->reason);
	if (record->unmatched) {
		print_label(stream, "not counted");
		fprintf(stream, "%s with no post\n",
			count_of(record->unmatched, "completion").chars);
	}
	putc('\n', stream);
}

static void add_if_known(struct table *table, bool is_known, const uint64_t *number)
{
	if (is_known)
		table_add_number(table, *number);
	else
		table_add(table, "unseen");
}

static void add_sum(struct table *table, const struct verbs_report *report,
		    const struct qp_sum *sum)
{
	const struct qp_record *record = &sum->record;
	uint64_t number, outstanding = queue_outstanding(&record->send);
	struct text peer = name_peer(&record->identity);

	if (sum->is_of_other_peers)
		table_add(table, "(others)");
	else
		table_add(table, "%s", *peer.chars ? peer.chars : "(none)");
	table_add_number(table, sum->qps);
	add_if_known(table, total_messages(record, &number), &number);
	add_if_known(table, total_bytes(record, &number), &number);
	table_add(table, "%s", name_latency(report, record, 0.99).chars);
	add_if_known(table, are_requests_seen(record), &outstanding);
	add_if_known(table, are_requests_seen(record), &record->errors);
	table_add(table, "%s",
		  record->first_error.status ? name_status(record->first_error.status).chars : "-");
	if (record->errors)
		table_highlight(table);
}

static void print_peers(const struct verbs_report *report, bool all, FILE *stream)
{
	struct table table = table_create((const char *[]){ "PEER", ">QPS", ">MESSAGES", ">BYTES",
							    ">99% LATENCY", ">OUTSTANDING",
							    ">ERRORS", "FIRST ERROR", NULL });
	struct qp_sums sums = {};
	size_t shown;

	if (!sums_add_report(&sums, report))
		errx(EXIT_FAILURE, "out of memory");
	shown = all ? sums.count : MIN(sums.count, MOST_PEERS);
	for (size_t i = 0; i < shown; i++)
		add_sum(&table, report, sums.sums[i]);
	table_print_to(&table, stream);
	if (shown < sums.count)
		fprintf(stream, "and %zu more; --all lists them\n", sums.count - shown);
	putc('\n', stream);
	sums_free(&sums);
}

void print_verbs(const struct verbs_report *report, bool all, FILE *stream)
{
	size_t shown = all ? report->qp_count : MIN(report->qp_count, MOST_QPS);
	struct report_notes notes;

	for (size_t i = 0; i < shown; i++)
		print_qp(report, &report->qps[i], stream);
	if (shown < report->qp_count)
		fprintf(stream, "Those are the worst, and then the busiest; --all lists %s.\n\n",
			count_of(report->qp_count - shown, "more QP").chars);
	if (report->qp_count > MOST_QPS)
		print_peers(report, all, stream);
	find_notes(report, &notes);
	for (size_t i = 0; i < notes.count; i++)
		fprintf(stream, "%s\n", notes.notes[i].text);
}
