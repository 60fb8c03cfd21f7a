// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "tracker.h"
#include "packet/roce.h"

#define QP_MASK 0xffffff
#define AMBIGUOUS_QP QP_MASK
#define CHOICES 2
#define MOST_LOST_AT_FIRST 15

/* Above a QP's number, these keep apart the streams that would have one name. */
#define NAME_DATAGRAM (1u << 24)
#define NAME_SENT (1u << 25)
#define NAME_FORWARDED (1u << 26)

struct fw_tracker *fw_tracker_create(void)
{
	struct fw_tracker *tracker = fw_alloc(sizeof(*tracker));

	if (!tracker)
		return NULL;
	tracker->ledger = fw_ledger_create();
	if (!tracker->ledger) {
		fw_free(tracker);
		return NULL;
	}
	for (size_t i = 0; i < FW_ARRAY_SIZE(tracker->seeds); i++)
		tracker->seeds[i] = fw_random();
	for (size_t i = 0; i < FW_TRACKER_GROUPS; i++)
		fw_spin_init(&tracker->groups[i].lock);
	return tracker;
}

void fw_tracker_destroy(struct fw_tracker *tracker)
{
	if (tracker)
		fw_ledger_destroy(tracker->ledger);
	fw_free(tracker);
}

static u64 hash_path(const struct fw_tracker *tracker, const struct fw_packet *packet,
		     bool opposite)
{
	const struct hwcnt_roce_packet *roce = &packet->roce;
	const u64 *from = opposite ? roce->destination.words : roce->source.words;
	const u64 *to = opposite ? roce->source.words : roce->destination.words;
	const u64 *seeds = tracker->seeds;

	return fw_mix(from[0] ^ seeds[0], from[1] ^ seeds[1]) +
	       fw_mix(to[0] ^ seeds[2], to[1] ^ seeds[3]);
}

/* After one round, some seeds leave consecutive numbers in a part of the buckets. */
static u64 hash_on_path(const struct fw_tracker *tracker, u64 path, u64 number)
{
	u64 mixed = fw_mix(path ^ tracker->seeds[0], number ^ tracker->seeds[4]);

	return fw_mix(mixed, FW_GOLDEN_RATIO) | 1ull << 63;
}

static struct fw_stream_group *find_group(struct fw_tracker *tracker, u64 name)
{
	return &tracker->groups[name % FW_TRACKER_GROUPS];
}

static struct fw_stream_bucket *find_bucket(struct fw_stream_group *group, u64 name, u32 choice)
{
	return &group->buckets[(name >> (16 + 16 * choice)) % FW_TRACKER_BUCKETS];
}

static struct fw_stream *find_stream(struct fw_stream_group *group, u64 name)
{
	for (u32 choice = 0; choice < CHOICES; choice++) {
		struct fw_stream_bucket *bucket = find_bucket(group, name, choice);

		for (u32 way = 0; way < FW_TRACKER_WAYS; way++)
			if (bucket->names[way] == name)
				return &bucket->streams[way];
	}
	return NULL;
}

static struct fw_account *account_of(struct fw_tracker *tracker, const struct fw_stream *stream)
{
	return &tracker->ledger->accounts[stream->account];
}

/* No stream ever leaves, so a bucket fills from its first way on. */
static struct fw_stream *add_stream(struct fw_tracker *tracker, u64 name, struct fw_packet *packet)
{
	struct fw_stream_group *group = find_group(tracker, name);
	struct fw_stream *stream = NULL;
	u64 *place = NULL;
	u32 account;

	for (u32 i = 0; i < CHOICES * FW_TRACKER_WAYS && (!place || *place); i++) {
		struct fw_stream_bucket *bucket = find_bucket(group, name, i % CHOICES);
		u32 way = i / CHOICES;

		if (!stream || !bucket->names[way] ||
		    (s32)(bucket->streams[way].last_use - stream->last_use) < 0) {
			stream = &bucket->streams[way];
			place = &bucket->names[way];
		}
	}
	if (*place)
		packet->roce.events |= 1u << HWCNT_EVENT_EVICTION;
	account = *place ? stream->account : fw_ledger_open(tracker->ledger, &group->lock);
	*place = name;
	*stream = (struct fw_stream){ .direction = packet->frame->direction, .account = account };
	fw_account_assign(account_of(tracker, stream), packet);
	return stream;
}

/* With the lock of the name's group. */
static fw_inline struct fw_stream *use_stream(struct fw_tracker *tracker, u64 name,
					      struct fw_packet *packet)
{
	struct fw_stream_group *group = find_group(tracker, name);
	struct fw_stream *stream = find_stream(group, name);

	if (!stream)
		stream = add_stream(tracker, name, packet);
	stream->last_use = ++group->uses;
	return stream;
}

/* For a packet whose PSN is not followed. */
static void count_only(struct fw_tracker *tracker, u64 path, u32 kind, struct fw_packet *packet)
{
	u32 sent = packet->frame->direction == HWCNT_TX ? NAME_SENT : 0;
	u64 name = hash_on_path(tracker, path, kind | sent | fw_account_qp(packet));
	struct fw_stream_group *group = find_group(tracker, name);

	fw_spin_lock(&group->lock);
	fw_account_count(account_of(tracker, use_stream(tracker, name, packet)), packet);
	fw_spin_unlock(&group->lock);
}

/*
 * What follows a NAK is no duplicate to the responder, so the furthest PSN tells most resends. A
 * read that is asked for again from within can lie beyond that PSN, but is a duplicate.
 */
static bool note_sent(struct fw_stream *stream, u32 psn, enum hwcnt_sequence sequence)
{
	if (sequence == HWCNT_SEQUENCE_DUPLICATE)
		return true;
	if (stream->has_sent && sequence != HWCNT_SEQUENCE_RESTART &&
	    hwcnt_psn_distance(psn, stream->furthest_psn) <= 0)
		return true;
	stream->furthest_psn = psn;
	stream->has_sent = true;
	return false;
}

static void follow_request(struct fw_stream *stream, struct hwcnt_stream_record *record,
			   struct hwcnt_roce_packet *roce)
{
	enum hwcnt_sequence sequence = hwcnt_responder_take(&stream->responder, roce);

	if (sequence == HWCNT_SEQUENCE_RESTART) {
		stream->source_qp = 0;
		record->flags |= HWCNT_STREAM_REUSED;
	} else if (sequence == HWCNT_SEQUENCE_DUPLICATE) {
		roce->events |= 1u << HWCNT_EVENT_DUPLICATE;
	} else if (sequence == HWCNT_SEQUENCE_GAP) {
		roce->events |= 1u << HWCNT_EVENT_GAP;
	}
	if (stream->direction == HWCNT_TX && note_sent(stream, roce->psn, sequence))
		record->counts[HWCNT_STREAM_REPEATS]++;
}

/*
 * Many connections use one UDP source port both ways, which tells apart those whose PSNs coincide.
 * So a request leaves one clue with its port, and one without.
 */
static u64 clue_name(const struct fw_tracker *tracker, const struct fw_packet *packet, u64 path,
		     bool with_port, u32 ahead)
{
	u64 psn = (packet->roce.psn + ahead) & HWCNT_PSN_MASK;
	u64 port = with_port ? 0x10000 | packet->key.outer.src_port : 0;

	return hash_on_path(tracker, path, 1ull << 63 | port << 24 | psn);
}

static void leave_clues(struct fw_tracker *tracker, const struct fw_packet *packet, u64 path)
{
	for (int with_port = 0; with_port < 2; with_port++) {
		u64 name = clue_name(tracker, packet, path, with_port, 0);
		u64 *slot = &tracker->clues[name % FW_TRACKER_CLUES];
		u64 clue = (name & ~(u64)QP_MASK) | packet->roce.dest_qp;
		u64 difference = hwcnt_load(slot) ^ clue;

		hwcnt_store(slot, difference && difference <= QP_MASK ? clue | AMBIGUOUS_QP : clue);
	}
}

/* Returns the one QP that was sent the packet's PSN or one of the @reach after it, or else 0. */
static u32 read_clues(const struct fw_tracker *tracker, const struct fw_packet *packet, u64 path,
		      bool with_port, u32 reach)
{
	u32 found = 0;

	for (u32 ahead = 0; ahead <= reach; ahead++) {
		u64 name = clue_name(tracker, packet, path, with_port, ahead);
		u64 clue = hwcnt_load(&tracker->clues[name % FW_TRACKER_CLUES]);
		u32 qp = clue & QP_MASK;

		if ((clue ^ name) > QP_MASK)
			continue;
		if (qp == AMBIGUOUS_QP || (found && found != qp))
			return 0;
		found = qp;
	}
	return found;
}

/*
 * Returns the QP that has responded, or 0. A PSN alone could be another connection's, so it never
 * replaces a pairing. A sequence NAK may name a PSN that never came by. One after it did, but that
 * is too weak a clue to make a pairing.
 */
static u32 pair_response(const struct fw_tracker *tracker, const struct fw_packet *packet,
			 struct fw_stream *responses)
{
	u64 path = hash_path(tracker, packet, true);

	if (!responses->source_qp && packet->roce.events & 1u << HWCNT_EVENT_SEQUENCE_NAK)
		return read_clues(tracker, packet, path, true, MOST_LOST_AT_FIRST) ?:
			       read_clues(tracker, packet, path, false, MOST_LOST_AT_FIRST);
	responses->source_qp = read_clues(tracker, packet, path, true, 0) ?: responses->source_qp;
	if (!responses->source_qp)
		responses->source_qp = read_clues(tracker, packet, path, false, 0);
	return responses->source_qp;
}

/* Returns what struct fw_tracking has as opposite_gap. */
static int tell_requests(struct fw_tracker *tracker, const struct fw_packet *packet, u32 responder,
			 bool is_paired)
{
	u64 name = hash_on_path(tracker, hash_path(tracker, packet, true), responder);
	struct fw_stream_group *group = find_group(tracker, name);
	struct fw_stream *requests;
	int gap = -1;

	fw_spin_lock(&group->lock);
	requests = find_stream(group, name);
	if (requests) {
		if (is_paired)
			requests->source_qp = packet->roce.dest_qp;
		if (hwcnt_responder_answer(&requests->responder, &packet->roce) ==
		    HWCNT_SEQUENCE_GAP)
			gap = requests->direction;
		if (gap == HWCNT_RX)
			account_of(tracker, requests)->record.counts[HWCNT_STREAM_GAPS]++;
	}
	fw_spin_unlock(&group->lock);
	return gap;
}

static struct fw_tracking follow_connected(struct fw_tracker *tracker, struct fw_packet *packet)
{
	struct hwcnt_roce_packet *roce = &packet->roce;
	u64 path = hash_path(tracker, packet, false);
	u64 name = hash_on_path(tracker, path, roce->dest_qp);
	struct fw_stream_group *group = find_group(tracker, name);
	struct fw_tracking tracking = { .opposite_gap = -1 };
	struct fw_account *account;
	struct fw_stream *stream;
	u32 responder = 0;

	fw_spin_lock(&group->lock);
	stream = use_stream(tracker, name, packet);

	/* An interface that sends on what it received shows each packet twice. */
	if (stream->direction != packet->frame->direction) {
		tracking.source_qp = stream->source_qp;
		fw_spin_unlock(&group->lock);
		count_only(tracker, path, NAME_FORWARDED, packet);
		return tracking;
	}

	account = account_of(tracker, stream);
	if (roce->role == HWCNT_ROLE_REQUEST) {
		follow_request(stream, &account->record, roce);
		if (!stream->source_qp)
			leave_clues(tracker, packet, path);
	} else if (roce->role == HWCNT_ROLE_RESPONSE) {
		responder = pair_response(tracker, packet, stream);
	}
	fw_account_count(account, packet);
	tracking.source_qp = stream->source_qp;
	fw_spin_unlock(&group->lock);

	if (responder)
		tracking.opposite_gap =
			tell_requests(tracker, packet, responder, tracking.source_qp != 0);
	return tracking;
}

struct fw_tracking fw_tracker_follow(struct fw_tracker *tracker, struct fw_packet *packet)
{
	if (packet->roce.kind != HWCNT_ROCE_UD)
		return follow_connected(tracker, packet);
	count_only(tracker, 0, NAME_DATAGRAM, packet);
	return (struct fw_tracking){ .opposite_gap = -1 };
}
