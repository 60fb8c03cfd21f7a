// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <net/ethernet.h>

#include "wire.h"

#define MANAGEMENT_QP 1

struct watched_stream {
	struct stream_counts stream;
	uint64_t growth[STREAM_COUNTS]; /* in this pass */
	bool is_doubtful;
	bool has_qp;
	struct account *claimant; /* in this pass, or NULL */
};

static const struct meaning {
	enum definition_id definition;
	enum stream_count count;
	bool is_sent;
} meanings[] = {
	{ DEFINITION_tx_bytes, STREAM_BYTES, true },
	{ DEFINITION_rx_bytes, STREAM_BYTES, false },
	{ DEFINITION_tx_packets, STREAM_PACKETS, true },
	{ DEFINITION_rx_packets, STREAM_PACKETS, false },
	{ DEFINITION_cnp_sent, STREAM_CNPS, true },
	{ DEFINITION_cnp_received, STREAM_CNPS, false },
	{ DEFINITION_ecn_marked, STREAM_MARKS, false },
	{ DEFINITION_out_of_sequence, STREAM_GAPS, false },
	{ DEFINITION_seq_nak_received, STREAM_SEQUENCE_NAKS, false },
	{ DEFINITION_duplicate_requests, STREAM_REPEATS, false },
	{ DEFINITION_retransmitted_packets, STREAM_REPEATS, true },
	{ DEFINITION_rnr_nak_received, STREAM_RNR_NAKS, false },
};

definition_set wire_definitions(void)
{
	definition_set set = 0;

	FOR_EACH(meaning, meanings, ARRAY_SIZE(meanings))
		set |= definition_bit(&definitions[meaning->definition]);
	return set;
}

static uint64_t kind_of(const struct stream_counts *stream)
{
	return (uint64_t)stream->qp << 2 | stream->is_sent << 1 | stream->is_datagram;
}

static int compare_streams(const struct stream_counts *a, const struct stream_counts *b)
{
	if (kind_of(a) != kind_of(b))
		return kind_of(a) < kind_of(b) ? -1 : 1;
	return memcmp(a->peer, b->peer, sizeof(a->peer));
}

static int compare_watched(const void *a, const void *b)
{
	return compare_streams(&((const struct watched_stream *)a)->stream,
			       &((const struct watched_stream *)b)->stream);
}

static size_t first_from(const struct wire_streams *wire, const struct stream_counts *key)
{
	size_t low = 0, high = wire->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (compare_streams(&wire->streams[middle].stream, key) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Those like @key. If its peer is zero, those of any peer. */
static struct wire_streams matches_of(const struct wire_streams *wire,
				      const struct stream_counts *key)
{
	bool has_peer = memcmp(key->peer, (const uint8_t[sizeof(key->peer)]){}, sizeof(key->peer));
	size_t first = first_from(wire, key), end = first;

	while (end < wire->count && kind_of(&wire->streams[end].stream) == kind_of(key) &&
	       (!has_peer || !compare_streams(&wire->streams[end].stream, key)))
		end++;
	return (struct wire_streams){ end > first ? wire->streams + first : NULL, end - first };
}

/* @peer may be NULL. */
static struct wire_streams streams_of(const struct wire_streams *wire, const struct listed_qp *qp,
				      bool is_sent, const uint8_t *peer)
{
	struct stream_counts key = { .qp = is_sent && qp->type != QP_UD ? qp->remote : qp->number,
				     .is_sent = is_sent,
				     .is_datagram = qp->type == QP_UD };

	if (peer)
		memcpy(key.peer, peer, sizeof(key.peer));
	return matches_of(wire, &key);
}

static void measure(const struct wire_streams *before, struct watched_stream *now)
{
	const struct wire_streams like = matches_of(before, &now->stream);

	memcpy(now->growth, now->stream.counts, sizeof(now->growth));
	FOR_EACH(earlier, like.streams, like.count) {
		if (earlier->stream.serial != now->stream.serial)
			continue;
		for (int i = 0; i < STREAM_COUNTS; i++)
			now->growth[i] -= earlier->stream.counts[i];
		return;
	}
	/* It was evicted, with what it had counted since the last pass. */
	now->is_doubtful |= like.count != 0;
}

bool wire_update(struct wire_streams *wire, const struct stream_counts *streams, size_t count,
		 bool is_first)
{
	struct wire_streams now = { calloc(count + 1, sizeof(*now.streams)), count };

	if (!now.streams)
		return false;
	for (size_t i = 0; i < count; i++) {
		now.streams[i].stream = streams[i];
		now.streams[i].is_doubtful = is_first && streams[i].is_reused;
		measure(wire, &now.streams[i]);
	}
	qsort(now.streams, count, sizeof(*now.streams), compare_watched);
	wire_free(wire);
	*wire = now;
	return true;
}

void wire_omit_link_headers(struct wire_streams *wire)
{
	FOR_EACH(each, wire->streams, wire->count)
		each->growth[STREAM_BYTES] -= each->growth[STREAM_PACKETS] * ETHER_HDR_LEN +
					      each->growth[STREAM_TAG_BYTES];
}

uint64_t wire_total(const struct wire_streams *wire, bool is_sent, enum stream_count count)
{
	uint64_t total = 0;

	FOR_EACH(each, wire->streams, wire->count)
		if (each->stream.is_sent == is_sent)
			total += each->growth[count];
	return total;
}

/* Returns NULL unless just one of the QP's @candidates has had packets in this pass. */
static const uint8_t *only_peer(const struct wire_streams *wire, const struct listed_qp *qp,
				struct wire_streams candidates, bool needs_answer)
{
	const uint8_t *peer = NULL;

	FOR_EACH(each, candidates.streams, candidates.count) {
		if (!each->growth[STREAM_PACKETS] ||
		    (needs_answer && !streams_of(wire, qp, true, each->stream.peer).count))
			continue;
		if (peer && memcmp(peer, each->stream.peer, sizeof(each->stream.peer)) != 0)
			return NULL;
		peer = each->stream.peer;
	}
	return peer;
}

static bool shares_remote_qpn(const struct followed_qp *qp, const struct followed_qp *qps,
			      size_t count)
{
	FOR_EACH(other, qps, count)
		if (other != qp && other->listed.remote == qp->listed.remote)
			return true;
	return false;
}

void wire_find_peers(const struct wire_streams *wire, struct followed_qp *qps, size_t count)
{
	FOR_EACH(qp, qps, count) {
		struct listed_qp *listed = &qp->listed;
		const uint8_t *peer;

		if (listed->has_peer || listed->type == QP_UD || !qp_has_worked(qp))
			continue;
		peer = only_peer(wire, listed, streams_of(wire, listed, false, NULL),
				 listed->type == QP_RC);
		if (!peer) {
			peer = only_peer(wire, listed, streams_of(wire, listed, true, NULL), false);
			if (!peer || !qp->has_moved || shares_remote_qpn(qp, qps, count))
				continue;
		}
		memcpy(listed->peer, peer, sizeof(listed->peer));
		listed->has_peer = true;
	}
}

static void claim_direction(struct accounts *accounts, struct account *account, bool is_sent,
			    const uint64_t growth[STREAM_COUNTS], uint32_t qps, bool is_estimate)
{
	FOR_EACH(meaning, meanings, ARRAY_SIZE(meanings))
		if (meaning->is_sent == is_sent)
			account_claim(accounts, account, meaning->definition,
				      growth[meaning->count], qps, is_estimate);
}

static bool claim_streams(struct wire_streams *wire, struct accounts *accounts,
			  struct followed_qp *qp, bool is_sent)
{
	const struct listed_qp *listed = &qp->listed;
	const struct wire_streams own =
		streams_of(wire, listed, is_sent, listed->has_peer ? listed->peer : NULL);
	bool is_sure = listed->has_peer || listed->type == QP_UD, is_estimate = false;
	uint64_t growth[STREAM_COUNTS] = {};

	FOR_EACH(each, own.streams, own.count)
		each->has_qp = true;
	if (!qp->account)
		return false;
	FOR_EACH(each, own.streams, own.count) {
		if (!each->growth[STREAM_PACKETS] || each->claimant == qp->account)
			continue;
		/* A QP number was reused. The first account keeps the stream, as an estimate. */
		if (is_sure && each->claimant)
			claim_direction(accounts, each->claimant, is_sent,
					(uint64_t[STREAM_COUNTS]){}, 0, true);
		/* Until a QP has had an answer, what goes to its peer's number may be another's. */
		if (is_sure)
			is_estimate |= each->is_doubtful || each->claimant;
		else
			is_estimate |=
				!is_sent || qp->has_moved || qp->changed_at == accounts->pass;
		if (!is_sure || each->claimant)
			continue;
		each->claimant = qp->account;
		qp->has_old_stream |= !qp->has_been_seen && each->stream.counts[STREAM_PACKETS] >
								    each->growth[STREAM_PACKETS];
		for (int i = 0; i < STREAM_COUNTS; i++)
			growth[i] += each->growth[i];
	}
	/* It was evicted, and has not come back. */
	is_estimate |= qp->had_stream[is_sent] && !own.count;
	qp->had_stream[is_sent] = is_sure && own.count;
	claim_direction(accounts, qp->account, is_sent, growth, 1, is_estimate);
	if (qp->has_old_stream && growth[STREAM_REPEATS])
		account_claim(accounts, qp->account,
			      is_sent ? DEFINITION_retransmitted_packets :
					DEFINITION_duplicate_requests,
			      0, 0, true);
	return is_sure && growth[STREAM_PACKETS];
}

bool wire_claim(struct wire_streams *wire, struct accounts *accounts, struct followed_qp *qps,
		size_t count)
{
	FOR_EACH(qp, qps, count) {
		if (!qp_has_worked(qp))
			continue;
		qp->has_been_seen |= claim_streams(wire, accounts, qp, true);
		qp->has_been_seen |= claim_streams(wire, accounts, qp, false);
	}
	FOR_EACH(each, wire->streams, wire->count)
		if (each->growth[STREAM_PACKETS] && !each->has_qp &&
		    each->stream.qp > MANAGEMENT_QP)
			return false;
	return true;
}

void wire_free(struct wire_streams *wire)
{
	free(wire->streams);
	*wire = (struct wire_streams){};
}
