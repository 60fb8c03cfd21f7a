// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "tracker.h"
#include "packet/roce.h"

#define PSN_MASK 0xffffff
#define QP_MASK 0xffffff
#define AMBIGUOUS_QP QP_MASK
#define MIN_PATH_MTU 256
#define MAX_PATH_MTU 4096

/*
 * Nothing on the wire says that a QP's number has been given to a new connection. A PSN further
 * than this from the expected one is taken to mean so.
 */
#define PSN_WINDOW 32768

struct fw_tracker *fw_tracker_create(void)
{
	struct fw_tracker *tracker = fw_alloc(sizeof(*tracker));

	if (!tracker)
		return NULL;
	for (size_t i = 0; i < FW_ARRAY_SIZE(tracker->seeds); i++)
		tracker->seeds[i] = fw_random();
	for (size_t i = 0; i < FW_TRACKER_BUCKETS; i++)
		fw_spin_init(&tracker->buckets[i].lock);
	return tracker;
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

static struct fw_stream_bucket *find_bucket(struct fw_tracker *tracker, u64 name)
{
	return &tracker->buckets[name % FW_TRACKER_BUCKETS];
}

static struct fw_stream *find_stream(struct fw_stream_bucket *bucket, u64 name)
{
	for (u32 way = 0; way < FW_TRACKER_WAYS; way++)
		if (bucket->streams[way].name == name)
			return &bucket->streams[way];
	return NULL;
}

static struct fw_stream *add_stream(struct fw_stream_bucket *bucket, u64 name,
				    struct fw_packet *packet)
{
	struct fw_stream *stream = find_stream(bucket, 0);

	if (!stream) {
		stream = bucket->streams;
		for (u32 way = 1; way < FW_TRACKER_WAYS; way++)
			if ((s32)(bucket->streams[way].last_use - stream->last_use) < 0)
				stream = &bucket->streams[way];
		packet->roce.events |= 1u << HWCNT_EVENT_EVICTION;
	}
	*stream = (struct fw_stream){ .name = name, .direction = packet->frame->direction };
	return stream;
}

static s32 psn_distance(u32 psn, u32 from)
{
	return (s32)((psn - from) << 8) >> 8;
}

/* A read takes a PSN for each packet of its response. */
static u32 read_psns(u32 length, u32 path_mtu)
{
	return length ? (length - 1) / path_mtu + 1 : 1;
}

/* After a read, the next PSN tells which of the five path MTUs the connection has. */
static bool fits_last_read(struct fw_stream *stream, s32 distance)
{
	u32 assumed = read_psns(stream->read_length, MAX_PATH_MTU);

	for (u32 mtu = MIN_PATH_MTU; stream->read_length && mtu < MAX_PATH_MTU; mtu *= 2)
		if (read_psns(stream->read_length, mtu) - assumed == (u32)distance)
			return true;
	return false;
}

static void accept_request(struct fw_stream *stream, const struct hwcnt_roce_packet *roce)
{
	u32 mtu;

	if (roce->path_mtu >= MIN_PATH_MTU)
		stream->path_mtu = roce->path_mtu;
	mtu = stream->path_mtu ? stream->path_mtu : MAX_PATH_MTU;
	stream->expected_psn = (roce->psn + read_psns(roce->read_length, mtu)) & PSN_MASK;
	stream->read_length = stream->path_mtu ? 0 : roce->read_length;
	stream->follows_psn = roce->read_length != FW_UNKNOWN_READ_LENGTH;
	stream->in_gap = false;
}

static void follow_request(struct fw_stream *stream, struct hwcnt_roce_packet *roce)
{
	s32 distance = psn_distance(roce->psn, stream->expected_psn);

	if (fw_likely(!distance || !stream->follows_psn) || fits_last_read(stream, distance)) {
		accept_request(stream, roce);
	} else if (distance > PSN_WINDOW || distance < -PSN_WINDOW) {
		stream->source_qp = 0;
		stream->path_mtu = 0;
		accept_request(stream, roce);
	} else if (distance < 0) {
		roce->events |= 1u << HWCNT_EVENT_DUPLICATE;
	} else if (!stream->in_gap) {
		stream->in_gap = true;
		roce->events |= 1u << HWCNT_EVENT_GAP;
	}
}

/*
 * The responder knows better than an observer what it expects. Returns true if requests that
 * looked in order were beyond a gap, since the responder refused or lost an earlier one.
 */
static bool follow_response(struct fw_stream *requests, const struct hwcnt_roce_packet *roce)
{
	s32 distance = psn_distance(roce->psn, requests->expected_psn);
	bool not_ready = roce->events & 1u << HWCNT_EVENT_RNR_NAK;
	bool gap;

	if (!requests->follows_psn || distance > PSN_WINDOW || distance < -PSN_WINDOW)
		return false;
	if (roce->acknowledges && distance >= 0) {
		requests->expected_psn = (roce->psn + 1) & PSN_MASK;
		requests->read_length = 0;
		requests->in_gap = false;
	}
	if (distance >= 0 || !(not_ready || roce->events & 1u << HWCNT_EVENT_SEQUENCE_NAK))
		return false;

	gap = !requests->in_gap && (!not_ready || distance < -1);
	requests->expected_psn = roce->psn;
	requests->read_length = 0;
	requests->in_gap |= gap;
	return gap;
}

/*
 * Many connections use one UDP source port both ways, which tells apart those whose PSNs coincide.
 * So a request leaves one clue with its port, and one without.
 */
static u64 clue_name(const struct fw_tracker *tracker, const struct fw_packet *packet, u64 path,
		     bool with_port)
{
	u64 port = with_port ? 0x10000 | packet->key.outer.src_port : 0;

	return hash_on_path(tracker, path, 1ull << 63 | port << 24 | packet->roce.psn);
}

static void leave_clues(struct fw_tracker *tracker, const struct fw_packet *packet, u64 path)
{
	for (int with_port = 0; with_port < 2; with_port++) {
		u64 name = clue_name(tracker, packet, path, with_port);
		u64 *slot = &tracker->clues[name % FW_TRACKER_CLUES];
		u64 clue = (name & ~(u64)QP_MASK) | packet->roce.dest_qp;
		u64 difference = hwcnt_load(slot) ^ clue;

		hwcnt_store(slot, difference && difference <= QP_MASK ? clue | AMBIGUOUS_QP : clue);
	}
}

static u32 read_clue(const struct fw_tracker *tracker, const struct fw_packet *packet, u64 path,
		     bool with_port)
{
	u64 name = clue_name(tracker, packet, path, with_port);
	u64 clue = hwcnt_load(&tracker->clues[name % FW_TRACKER_CLUES]);

	return (clue ^ name) <= QP_MASK && (clue & QP_MASK) != AMBIGUOUS_QP ? clue & QP_MASK : 0;
}

/* A PSN alone could be another connection's, so it never replaces a pairing. */
static void pair_response(const struct fw_tracker *tracker, const struct fw_packet *packet,
			  struct fw_stream *responses)
{
	u64 path = hash_path(tracker, packet, true);
	u32 responder = read_clue(tracker, packet, path, true);

	if (responder)
		responses->source_qp = responder;
	else if (!responses->source_qp)
		responses->source_qp = read_clue(tracker, packet, path, false);
}

/* Returns what struct fw_tracking has as opposite_gap. */
static int tell_requests(struct fw_tracker *tracker, const struct fw_packet *packet, u32 responder)
{
	u64 name = hash_on_path(tracker, hash_path(tracker, packet, true), responder);
	struct fw_stream_bucket *bucket = find_bucket(tracker, name);
	struct fw_stream *requests;
	int gap = -1;

	fw_spin_lock(&bucket->lock);
	requests = find_stream(bucket, name);
	if (requests) {
		requests->source_qp = packet->roce.dest_qp;
		if (follow_response(requests, &packet->roce))
			gap = requests->direction;
	}
	fw_spin_unlock(&bucket->lock);
	return gap;
}

struct fw_tracking fw_tracker_follow(struct fw_tracker *tracker, struct fw_packet *packet)
{
	struct hwcnt_roce_packet *roce = &packet->roce;
	u64 path = hash_path(tracker, packet, false);
	u64 name = hash_on_path(tracker, path, roce->dest_qp);
	struct fw_stream_bucket *bucket = find_bucket(tracker, name);
	struct fw_tracking tracking = { .opposite_gap = -1 };
	struct fw_stream *stream;
	bool is_forwarded;

	fw_spin_lock(&bucket->lock);
	stream = find_stream(bucket, name);
	if (!stream)
		stream = add_stream(bucket, name, packet);
	stream->last_use = ++bucket->uses;

	/* An interface that sends on what it received shows each packet twice. */
	is_forwarded = stream->direction != packet->frame->direction;
	if (roce->role == HWCNT_ROLE_REQUEST && !is_forwarded) {
		follow_request(stream, roce);
		if (!stream->source_qp)
			leave_clues(tracker, packet, path);
	} else if (!is_forwarded) {
		pair_response(tracker, packet, stream);
	}
	tracking.source_qp = stream->source_qp;
	fw_spin_unlock(&bucket->lock);

	if (roce->role == HWCNT_ROLE_RESPONSE && !is_forwarded && tracking.source_qp)
		tracking.opposite_gap = tell_requests(tracker, packet, tracking.source_qp);
	return tracking;
}
