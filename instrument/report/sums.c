// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "sums.h"
#include "util/array.h"

#define MOST_PEERS 1024

/* A LID counts only without a GID. On RoCE, UCX puts each path's UDP source port there. */
static bool has_same_peer(const struct qp_identity *a, const struct qp_identity *b)
{
	static const uint8_t no_gid[sizeof(a->peer_address)];

	if (memcmp(a->peer_address, b->peer_address, sizeof(no_gid)) != 0)
		return false;
	return a->peer_lid == b->peer_lid || memcmp(a->peer_address, no_gid, sizeof(no_gid)) != 0;
}

static struct qp_sum *find_sum(const struct qp_sums *sums, const struct qp_record *record,
			       bool is_of_other_peers)
{
	for (size_t i = 0; i < sums->count; i++) {
		struct qp_sum *sum = sums->sums[i];

		if (sum->record.gaps != record->gaps || sum->is_of_other_peers != is_of_other_peers)
			continue;
		if (is_of_other_peers || has_same_peer(&sum->record.identity, &record->identity))
			return sum;
	}
	return NULL;
}

static struct qp_sum *start_sum(struct qp_sums *sums, const struct qp_record *record,
				bool is_of_other_peers)
{
	struct qp_sum *sum = aligned_alloc(alignof(struct qp_sum), sizeof(*sum));

	if (!sum || !array_make_room((void **)&sums->sums, sums->count, sizeof(void *))) {
		free(sum);
		return NULL;
	}
	*sum = (struct qp_sum){ .record.gaps = record->gaps,
				.is_of_other_peers = is_of_other_peers };
	if (!is_of_other_peers) {
		memcpy(sum->record.identity.peer_address, record->identity.peer_address,
		       sizeof(record->identity.peer_address));
		sum->record.identity.peer_lid = record->identity.peer_lid;
	}
	sums->sums[sums->count++] = sum;
	return sum;
}

static void add_each(uint64_t *sums, const uint64_t *values, size_t count)
{
	for (size_t i = 0; i < count; i++)
		sums[i] += values[i];
}

static void add_record(struct qp_record *sum, const struct qp_record *record)
{
	for (enum operation operation = 0; operation < OPERATIONS; operation++) {
		sum->tallies[operation].messages += record->tallies[operation].messages;
		sum->tallies[operation].bytes += record->tallies[operation].bytes;
	}
	sum->errors += record->errors;
	sum->flushed += record->flushed;
	sum->unmatched += record->unmatched;
	sum->send.posted += queue_outstanding(&record->send);
	sum->send.signalled_end +=
		queue_outstanding(&record->send) - queue_unconfirmed(&record->send);
	add_each(sum->latencies, record->latencies, (size_t)LATENCY_BUCKETS);
	add_each(sum->sent_sizes, record->sent_sizes, SIZE_BUCKETS);
	add_each(sum->received_sizes, record->received_sizes, SIZE_BUCKETS);
	if (!record->first_error.status)
		return;
	if (!sum->first_error.status || record->first_error.time < sum->first_error.time)
		sum->first_error = record->first_error;
}

static bool add(struct qp_sums *sums, const struct qp_record *record, uint64_t qps,
		bool is_of_other_peers)
{
	struct qp_sum *sum = find_sum(sums, record, is_of_other_peers);

	if (!sum && sums->count >= MOST_PEERS) {
		is_of_other_peers = true;
		sum = find_sum(sums, record, true);
	}
	if (!sum)
		sum = start_sum(sums, record, is_of_other_peers);
	if (!sum)
		return false;
	add_record(&sum->record, record);
	sum->qps += qps;
	return true;
}

bool sums_add_qp(struct qp_sums *sums, const struct qp_record *record)
{
	return add(sums, record, 1, false);
}

bool sums_add_sums(struct qp_sums *sums, const struct qp_sums *more)
{
	for (size_t i = 0; i < more->count; i++) {
		const struct qp_sum *sum = more->sums[i];

		if (!add(sums, &sum->record, sum->qps, sum->is_of_other_peers))
			return false;
	}
	return true;
}

bool sums_add_report(struct qp_sums *sums, const struct verbs_report *report)
{
	for (size_t i = 0; i < report->qp_count; i++)
		if (!sums_add_qp(sums, &report->qps[i].record))
			return false;
	return sums_add_sums(sums, &report->summed);
}

void sums_free(struct qp_sums *sums)
{
	for (size_t i = 0; i < sums->count; i++)
		free(sums->sums[i]);
	free((void *)sums->sums);
}

bool total_messages(const struct qp_record *record, uint64_t *messages)
{
	*messages = 0;
	for (enum operation operation = 0; operation < OPERATION_OTHER; operation++)
		*messages += record->tallies[operation].messages;
	return are_requests_seen(record) && (*messages || !record->unmatched);
}

bool total_bytes(const struct qp_record *record, uint64_t *bytes)
{
	*bytes = 0;
	for (enum operation operation = 0; operation < OPERATION_OTHER; operation++)
		*bytes += record->tallies[operation].bytes;
	return !record->gaps && (*bytes || !record->unmatched);
}
