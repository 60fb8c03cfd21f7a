// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A resend repeats requests, but the responder answers with a new IP ID and its latest MSN. So old
 * responses that recur are of a second capture, or of a second run with the same QP and PSNs. A
 * second run does not take turns with the first, and it shifts both directions alike, while a path
 * delays one direction at each end.
 */
#include <stdlib.h>
#include <sys/random.h>

#include "hwcnt_opcode.h"
#include "joined.h"

#define SLOTS 8192
#define NUMBER_MASK 0xffffff
/* A responder may keep its answers to so many atomic requests, and send them again unchanged. */
#define MOST_ATOMICS 255
/* The latest response recurs if it was lost, but not for so many messages in a row. */
#define LONG_STREAK 12
#define ENOUGH_TURNS 2
#define ENOUGH_VOTES 12
#define SOME_VOTES 3

struct sample {
	struct recent_item item;
	u64 time_ns;
	u8 recurrences; /* up to 2 */
};

struct responder {
	struct recent_item item;
	u32 msn; /* the highest */
	u32 streak; /* of the MSNs before that one whose responses all came twice */
	u32 turns; /* how often the MSN rose after old responses */
	u32 unpaired; /* responses with that MSN, less twice those that recurred */
	u16 ip_id;
	bool id_changes;
	bool has_old; /* since the MSN rose */
};

/* Between two hosts. All but the votes are of the packet that recurred last. */
struct path {
	struct recent_item item;
	u64 lag_ns;
	bool is_upward, is_response;
	u64 votes[2]; /* for the direction that lags more */
};

bool joined_init(struct joined *joined)
{
	for (int tier = 0; tier < JOINED_TIERS; tier++)
		if (!recent_init(&joined->tiers[tier], SLOTS, sizeof(struct sample)))
			return false;
	return getrandom(&joined->seed, sizeof(joined->seed), 0) == sizeof(joined->seed) &&
	       recent_init(&joined->responders, SLOTS, sizeof(struct responder)) &&
	       recent_init(&joined->paths, SLOTS, sizeof(struct path));
}

void joined_release(struct joined *joined)
{
	for (int tier = 0; tier < JOINED_TIERS; tier++)
		recent_release(&joined->tiers[tier]);
	recent_release(&joined->responders);
	recent_release(&joined->paths);
}

/* One PSN in 32 is beyond each tier. Both ends and every run must choose alike. */
static u32 tier_of(u32 psn)
{
	return MIN(__builtin_clz((psn + 1) * 0x9e3779b1u | 1) / 5, JOINED_TIERS - 1);
}

/* Returns whether the packet recurs for the first time, and then sets *@lag_ns. */
static bool recurs(struct recent *tier, struct repeats *repeats, u64 key, u64 time_ns, u64 *lag_ns)
{
	struct sample *sample = recent_find(tier, key, NULL);

	if (!sample) {
		sample = recent_add(tier, key);
		*sample = (struct sample){ .item = sample->item, .time_ns = time_ns };
		repeats->packets++;
		return false;
	}
	if (sample->recurrences) {
		repeats->twice -= sample->recurrences == 1;
		sample->recurrences = 2;
		return false;
	}
	sample->recurrences = 1;
	repeats->twice++;
	*lag_ns = time_ns - sample->time_ns;
	return true;
}

static struct responder *follow_responder(struct joined *joined, u64 key, u32 msn, u16 ip_id)
{
	struct responder *responder = recent_find(&joined->responders, key, NULL);

	if (!responder) {
		responder = recent_add(&joined->responders, key);
		*responder =
			(struct responder){ .item = responder->item, .msn = msn, .ip_id = ip_id };
	}
	responder->id_changes |= responder->ip_id != ip_id;
	if (((responder->msn - msn) & NUMBER_MASK) > NUMBER_MASK / 2) {
		responder->msn = msn;
		responder->turns += responder->has_old;
		responder->streak = responder->unpaired ? 0 : responder->streak + 1;
		responder->unpaired = 0;
		responder->has_old = false;
	}
	responder->unpaired += msn == responder->msn;
	return responder;
}

/* Takes a response that recurs. Returns false if a resend may have drawn it. */
static bool is_old(struct responder *responder, u32 msn, u8 operation)
{
	u32 behind = (responder->msn - msn) & NUMBER_MASK;

	if (!behind)
		responder->unpaired -= 2;
	if (responder->streak >= LONG_STREAK)
		return true;
	if (operation == HWCNT_OPERATION_ATOMIC)
		return behind > MOST_ATOMICS;
	return behind || responder->id_changes;
}

static bool has_votes(const struct path *path, u64 least)
{
	return MAX(path->votes[0], path->votes[1]) >=
	       least + 4 * MIN(path->votes[0], path->votes[1]);
}

/* Neighbours are compared, since drift hardly comes between them. */
static bool shows_path(struct joined *joined, u64 hosts, u64 lag_ns, bool is_upward,
		       bool is_response)
{
	struct path *path = recent_find(&joined->paths, hosts, NULL);

	if (!path) {
		path = recent_add(&joined->paths, hosts);
		*path = (struct path){ .item = path->item };
	} else if (is_upward != path->is_upward && (is_response || path->is_response)) {
		joined->comparisons++;
		joined->likely_paths -= has_votes(path, SOME_VOTES);
		if (lag_ns != path->lag_ns)
			path->votes[((s64)(lag_ns - path->lag_ns) > 0) == is_upward]++;
		joined->likely_paths += has_votes(path, SOME_VOTES);
	}
	path->lag_ns = lag_ns;
	path->is_upward = is_upward;
	path->is_response = is_response;
	return has_votes(path, ENOUGH_VOTES);
}

__attribute__((noinline)) static bool add_sample(struct joined *joined, struct recent *tier,
						 const struct hwcnt_frame *frame,
						 const struct view *view, u32 file)
{
	const u8 *bth = frame->data + view->payload;
	const struct hwcnt_bth_opcode *opcode = &hwcnt_opcodes[bth[0]];
	const struct seed *seed = &joined->seed;
	u64 from = hash_address(seed, view->source, view->address_size);
	u64 to = hash_address(seed, view->destination, view->address_size);
	u64 hosts = hash_pair(seed, hash_pair(seed, MIN(from, to), MAX(from, to)),
			      (u64)file << 32 | view->network.vni);
	u64 stream = hash_pair(seed, hosts, qp_of(bth) << 1 | (from < to)), lag_ns;
	struct packet_tail tail = tail_of(frame, view);
	u32 msn = tail.word & NUMBER_MASK;
	struct repeats *repeats = opcode->is_response ? &joined->responses : &joined->requests;
	struct repeats within_host = {};
	struct responder *responder = NULL;
	u64 key = hash_packet(seed, stream, bth, view);

	joined->has_several_files |= file != 0;
	if (opcode->is_response) {
		if (opcode->offsets[HWCNT_AETH] != BTH_SIZE || !tail.has_word ||
		    tail.word >> 24 >= HWCNT_SYNDROME_RNR)
			return false;
		responder = follow_responder(joined, stream, msn, view->ip_id);
		key = hash_pair(seed, key, tail.word);
	}
	if (!recurs(tier, from == to ? &within_host : repeats, key, frame->time_ns, &lag_ns))
		return false;
	if (responder) {
		if (!is_old(responder, msn, opcode->operation))
			return false;
		responder->has_old = true;
		joined->has_old_response |= from != to;
		if (responder->turns >= ENOUGH_TURNS)
			return true;
	}
	return shows_path(joined, hosts, lag_ns, from < to, opcode->is_response);
}

bool joined_add(struct joined *joined, const struct hwcnt_frame *frame, const struct view *view,
		u32 file)
{
	u32 tier;

	if (!has_identity(frame, view))
		return false;
	tier = tier_of(be32_at(frame->data + view->payload + 8) & NUMBER_MASK);
	if (++joined->packets > 2 * SLOTS && !tier)
		return false;
	return add_sample(joined, &joined->tiers[tier], frame, view, file);
}

bool joined_is_possible(const struct joined *joined)
{
	/* Loss makes many requests recur, and few responses. */
	const struct repeats *repeats =
		joined->responses.packets ? &joined->responses : &joined->requests;

	/* Whoever names several files has not joined them. */
	if (joined->has_several_files)
		return false;
	if (joined->likely_paths)
		return true;
	/* So many lags that are not those of a path are of a second run. */
	if (joined->comparisons >= ENOUGH_VOTES)
		return false;
	if (joined->has_old_response && joined->requests.twice)
		return true;
	return 2 * repeats->twice > repeats->packets;
}
