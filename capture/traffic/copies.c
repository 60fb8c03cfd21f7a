// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A resend passes the same places as the first packet did, and a copy is from another. So a packet
 * was sent as often as the place that saw it most has seen it. Where the frames do not show their
 * place, only an IP ID that changes, or a time too short for any timer, proves a copy.
 */
#include <stdlib.h>
#include <sys/random.h>

#include "copies.h"
#include "hwcnt_opcode.h"
#include "identity.h"
#include "recent.h"

#define FEWEST_PACKETS 8192
#define MOST_PACKETS (1 << 21)
#define SLOTS 8192
#define PLACES 4
#define LANES 4
/* Of one key, which differ in their networks or their tails. */
#define MOST_NAMESAKES 32

/* The shortest timeout is 8.192 us, and the shortest wait after an RNR NAK 10 us. */
#define BELOW_ANY_TIMER_NS 7000
#define SAME_ID_NS 100000
/* A resend can take another path, so a place must first show that it repeats packets promptly. */
#define NEW_PLACE_NS 500000
#define KNOWN_PLACE_NS 1000000000

#define VLAN_ID 0xfff

struct place {
	struct network network;
	u32 id;
	u32 time_ns, serial; /* the low bits, of its latest sighting */
	u8 ttl;
	u8 lane;
	u8 interface;
	u8 sightings;
};

struct packet {
	struct recent_item item;
	u64 time_ns;
	u64 serial;
	struct packet_tail tail;
	u8 sent;
	u8 twins; /* copies from the same place, since it was last sent */
	u8 place_count;
	struct place places[PLACES];
};

/* The packets from one address to one QP. */
struct recent_stream {
	struct recent_item item;
	u16 ip_id;
	bool id_changes;
	u64 latest_packets[LANES];
};

/* The latest between two hosts. */
struct nak {
	struct recent_item item;
	u64 serial;
	u64 lane_serials[LANES]; /* of when each lane showed one, be it a copy */
};

struct copies {
	struct seed seed;
	u64 serial;
	u64 forgotten_ns; /* the time of the latest packet that went before its copy was due */
	u8 request_twins[LANES]; /* of the latest request */
	struct recent packets, streams, naks, known_places;
};

struct sight {
	const struct traffic_source *source;
	struct recent_stream *stream;
	const struct nak *nak; /* or NULL */
	struct place place;
	struct packet_tail tail;
	u64 time_ns;
	u64 age_ns;
	bool follows_nak;
	bool is_request;
	bool has_own_id;
};

struct copies *copies_new(void)
{
	struct copies *copies = calloc(1, sizeof(*copies));

	if (copies && getrandom(&copies->seed, sizeof(copies->seed), 0) == sizeof(copies->seed) &&
	    recent_init(&copies->packets, FEWEST_PACKETS, sizeof(struct packet)) &&
	    recent_init(&copies->streams, SLOTS, sizeof(struct recent_stream)) &&
	    recent_init(&copies->naks, SLOTS, sizeof(struct nak)) &&
	    recent_init(&copies->known_places, SLOTS, sizeof(struct recent_item)))
		return copies;
	copies_free(copies);
	return NULL;
}

void copies_free(struct copies *copies)
{
	if (!copies)
		return;
	recent_release(&copies->packets);
	recent_release(&copies->streams);
	recent_release(&copies->naks);
	recent_release(&copies->known_places);
	free(copies);
}

/* Equal acknowledgements and CNPs can follow each other at any pace. */
static bool is_request(u8 opcode)
{
	return hwcnt_opcodes[opcode].transport != HWCNT_ROCE_CNP &&
	       !hwcnt_opcodes[opcode].is_response;
}

static bool is_twin(const struct copies *copies, const struct packet *packet,
		    const struct place *place, const struct sight *sight)
{
	u32 since_ns = sight->place.time_ns - place->time_ns, lane = place->lane % LANES;

	if (!packet->time_ns || (sight->nak && copies->serial - sight->nak->lane_serials[lane] <
						       (u32)(sight->place.serial - place->serial)))
		return false;
	since_ns = MIN(since_ns, -since_ns);
	if (sight->has_own_id)
		return since_ns < SAME_ID_NS;
	return since_ns < BELOW_ANY_TIMER_NS &&
	       sight->stream->latest_packets[lane] == packet->item.key &&
	       (sight->is_request ||
		packet->twins < copies->request_twins[lane] * packet->place_count);
}

static bool learn_place(struct copies *copies, const struct sight *sight, u32 place, bool is_prompt)
{
	u64 key = hash_pair(&copies->seed, sight->stream->item.key, place);

	if (recent_find(&copies->known_places, key, NULL))
		return true;
	if (is_prompt)
		recent_add(&copies->known_places, key);
	return is_prompt;
}

/* Whether a lane that sees the same packets has shown this one more often than @place has. */
static bool is_awaited(const struct packet *packet, const struct place *place,
		       const struct sight *sight)
{
	const struct traffic_source *source = sight->source;

	/* Once the other lane has ended, it cannot show a resend. */
	if (!source->is_covered && sight->age_ns > source->longest_delay_ns)
		return false;
	for (const struct place *each = packet->places; each < packet->places + packet->place_count;
	     each++)
		if (each->sightings > place->sightings &&
		    source->shared_lanes & lane_bit(each->lane))
			return true;
	return false;
}

static bool lane_has_shown(const struct packet *packet, const struct place *place)
{
	for (const struct place *each = packet->places; each < packet->places + packet->place_count;
	     each++)
		if (each->lane == place->lane && each->sightings > place->sightings)
			return true;
	return false;
}

static enum sighting judge_late(const struct packet *packet, const struct place *place,
				const struct sight *sight)
{
	if (sight->follows_nak)
		return SIGHTING_NEW;
	if (place->lane == packet->places[0].lane &&
	    place->interface != packet->places[0].interface)
		return SIGHTING_OTHER_CLOCK;
	return SIGHTING_DOUBTFUL;
}

static enum sighting judge_elsewhere(struct copies *copies, const struct packet *packet,
				     const struct place *place, const struct sight *sight)
{
	bool is_prompt = !sight->follows_nak && (sight->age_ns < NEW_PLACE_NS || sight->has_own_id);

	if (!is_awaited(packet, place, sight)) {
		learn_place(copies, sight, packet->places[0].id, is_prompt);
		if (!learn_place(copies, sight, place->id, is_prompt))
			return judge_late(packet, place, sight);
	}
	return lane_has_shown(packet, place) ? SIGHTING_COPY : SIGHTING_OTHER_LANE;
}

static struct place *find_place(struct packet *packet, const struct sight *sight)
{
	struct place *place = packet->places;

	for (; place < packet->places + packet->place_count; place++)
		if (place->id == sight->place.id)
			return place;
	if (packet->place_count < PLACES)
		packet->place_count++;
	place = &packet->places[packet->place_count - 1];
	*place = sight->place;
	return place;
}

static enum sighting judge_again(struct copies *copies, struct packet *packet,
				 const struct sight *sight)
{
	struct place *place = find_place(packet, sight);
	enum sighting sighting = SIGHTING_NEW;

	if (place->sightings < packet->sent) {
		sighting = judge_elsewhere(copies, packet, place, sight);
		place->sightings++;
	} else if (is_twin(copies, packet, place, sight)) {
		packet->twins += packet->twins < UINT8_MAX;
		if (sight->is_request)
			copies->request_twins[place->lane % LANES] = packet->twins;
		return SIGHTING_COPY;
	} else {
		/* Only the differences matter, so this keeps them within a byte. */
		if (packet->sent == UINT8_MAX)
			for (u32 each = 0; each < packet->place_count; each++)
				packet->places[each].sightings -=
					packet->places[each].sightings > 1;
		else
			packet->sent++;
		place->sightings = packet->sent;
	}
	place->time_ns = sight->place.time_ns;
	place->serial = sight->place.serial;
	return sighting;
}

static bool differ(u32 a, u32 b)
{
	return a && b && a != b;
}

/* Ports add and strip tags and tunnels. A router changes them, and the TTL too. */
static bool are_tenants(const struct place *a, const struct place *b)
{
	return a->ttl == b->ttl &&
	       (differ(a->network.vni, b->network.vni) ||
		differ(a->network.vlan_tci & VLAN_ID, b->network.vlan_tci & VLAN_ID));
}

enum likeness {
	LIKENESS_NONE,
	LIKENESS_POSSIBLE,
	LIKENESS_NETWORK,
	LIKENESS_PLACE,
};

static enum likeness compare(const struct packet *packet, const struct sight *sight)
{
	const struct place *seen = &sight->place;
	enum likeness likeness = LIKENESS_POSSIBLE;

	if (!tails_agree(&packet->tail, &sight->tail) ||
	    distance(sight->time_ns, packet->time_ns) >=
		    MAX(KNOWN_PLACE_NS, sight->source->longest_delay_ns))
		return LIKENESS_NONE;
	for (const struct place *each = packet->places; each < packet->places + packet->place_count;
	     each++) {
		if (are_tenants(each, seen))
			return LIKENESS_NONE;
		if (each->id == seen->id)
			likeness = LIKENESS_PLACE;
		else if (each->network.vni == seen->network.vni &&
			 !((each->network.vlan_tci ^ seen->network.vlan_tci) & VLAN_ID))
			likeness = MAX(likeness, LIKENESS_NETWORK);
	}
	return likeness;
}

/* Of equally likely ones it is the oldest, since packets keep their order. */
static struct packet *find_packet(struct copies *copies, u64 key, const struct sight *sight)
{
	struct packet *each = recent_find(&copies->packets, key, NULL), *found = NULL;
	enum likeness best = LIKENESS_POSSIBLE;

	for (u32 i = 0; each && i < MOST_NAMESAKES; i++) {
		enum likeness likeness = compare(each, sight);

		if (likeness >= best) {
			best = likeness;
			found = each;
		}
		each = recent_find(&copies->packets, key, &each->item);
	}
	return found;
}

/* The table grows until it holds the packets that are on their way from one lane to another. */
static struct packet *add_packet(struct copies *copies, u64 key, const struct sight *sight)
{
	struct recent *table = &copies->packets;
	const struct packet *oldest = (void *)recent_at(table, table->serial);

	if (sight->source->longest_delay_ns && oldest->item.key &&
	    distance(sight->time_ns, oldest->time_ns) < sight->source->longest_delay_ns &&
	    (table->capacity == MOST_PACKETS || !recent_double(table)) && oldest->place_count == 1)
		copies->forgotten_ns = oldest->time_ns;
	return recent_add(table, key);
}

/* A packet that was sent again is remembered as long as a new one. */
static struct packet *renew(struct copies *copies, struct packet *packet, const struct sight *sight)
{
	struct packet kept = *packet;

	packet->item.key = 0;
	packet = add_packet(copies, kept.item.key, sight);
	kept.item = packet->item;
	*packet = kept;
	return packet;
}

static struct recent_stream *follow_stream(struct copies *copies, u64 key, u16 ip_id)
{
	struct recent_stream *stream = recent_find(&copies->streams, key, NULL);

	if (!stream) {
		stream = recent_add(&copies->streams, key);
		*stream = (struct recent_stream){ .item = stream->item, .ip_id = ip_id };
	}
	stream->id_changes |= stream->ip_id != ip_id;
	stream->ip_id = ip_id;
	return stream;
}

static void note_nak(struct copies *copies, u64 hosts, u32 lane, bool is_copy)
{
	struct nak *nak = recent_find(&copies->naks, hosts, NULL);

	if (!nak) {
		nak = recent_add(&copies->naks, hosts);
		*nak = (struct nak){ .item = nak->item };
	}
	if (!is_copy)
		nak->serial = copies->serial;
	nak->lane_serials[lane] = copies->serial;
}

enum sighting copies_judge(struct copies *copies, const struct hwcnt_frame *frame,
			   struct view *view, const struct traffic_source *source)
{
	const struct seed *seed = &copies->seed;
	enum sighting sighting = SIGHTING_NEW;
	u32 lane = source->lane % LANES;
	u64 from, to, hosts, key;
	struct packet *packet;
	struct sight sight;
	const u8 *bth;

	if (!has_identity(frame, view))
		return SIGHTING_NEW;
	bth = frame->data + view->payload;
	from = hash_address(seed, view->source, view->address_size);
	to = hash_address(seed, view->destination, view->address_size);
	hosts = hash_pair(seed, MIN(from, to), MAX(from, to));
	key = hash_pair(seed, hosts, qp_of(bth) << 2 | (from < to) << 1 | frame->direction);

	sight.source = source;
	sight.stream = follow_stream(copies, key, view->ip_id);
	sight.place = (struct place){ .network = view->network,
				      .id = view->vantage,
				      .time_ns = frame->time_ns,
				      .serial = ++copies->serial,
				      .ttl = view->ttl,
				      .lane = source->lane,
				      .interface = source->interface };
	sight.tail = tail_of(frame, view);
	sight.time_ns = frame->time_ns;
	sight.is_request = is_request(bth[0]);
	key = hash_packet(seed, key, bth, view);

	packet = find_packet(copies, key, &sight);
	if (packet) {
		sight.nak = recent_find(&copies->naks, hosts, NULL);
		sight.age_ns = distance(frame->time_ns, packet->time_ns);
		sight.follows_nak = sight.nak && sight.nak->serial > packet->serial;
		sight.has_own_id = view->ip_id && sight.stream->id_changes;
		sighting = judge_again(copies, packet, &sight);
	}
	sight.stream->latest_packets[lane] = key;
	if (sighting != SIGHTING_COPY &&
	    hwcnt_opcodes[bth[0]].operation == HWCNT_OPERATION_ACKNOWLEDGE &&
	    sight.tail.word >> 24 >= HWCNT_SYNDROME_RNR)
		note_nak(copies, hosts, lane, sighting == SIGHTING_OTHER_LANE);
	if (sighting == SIGHTING_COPY || sighting == SIGHTING_OTHER_LANE) {
		view->network = packet->places[0].network;
		return sighting;
	}

	if (packet) {
		packet = renew(copies, packet, &sight);
	} else {
		if (copies->forgotten_ns &&
		    distance(frame->time_ns, copies->forgotten_ns) < source->longest_delay_ns)
			sighting = SIGHTING_DOUBTFUL;
		packet = add_packet(copies, key, &sight);
		packet->tail = sight.tail;
		packet->places[0] = sight.place;
		packet->place_count = packet->places[0].sightings = packet->sent = 1;
	}
	packet->time_ns = frame->time_ns;
	packet->serial = copies->serial;
	packet->twins = 0;
	if (sight.is_request)
		copies->request_twins[lane] = 0;
	return sighting;
}
