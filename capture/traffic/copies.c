// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A resend passes the same places as the first packet did, and a copy is from another. So a packet
 * was sent as often as the place that saw it most has seen it. Where the frames do not show their
 * place, only an IP ID that changes, or a time too short for any timer, proves a copy.
 */
#include <stdlib.h>
#include <sys/param.h>

#include "bytes.h"
#include "copies.h"

#define BUCKETS 2048
#define WAYS 4
#define SLOTS 4096
#define PLACES 4

/* The shortest timeout is 8.192 us, and the shortest wait after an RNR NAK 10 us. */
#define BELOW_ANY_TIMER_NS 7000
#define SAME_ID_NS 100000
/* A resend can take another path, so a place must first show that it repeats packets promptly. */
#define NEW_PLACE_NS 500000
#define KNOWN_PLACE_NS 1000000000

#define OPCODE_ACK 0x11
#define SYNDROME_NAK 0x20

struct packet {
	u64 key;
	u64 time_ns;
	u64 serial;
	u32 icrc; /* or 0 if it was not captured */
	u16 places[PLACES];
	u8 sightings[PLACES];
	u8 sent;
	u8 twins; /* copies from the same place, since it was last sent */
};

/* The packets from one address to one QP. */
struct stream {
	u64 key;
	u64 latest_packet;
	u16 ip_id;
	bool id_changes;
};

struct bucket {
	u32 tags[WAYS];
	u32 oldest;
};

struct copies {
	u64 serial;
	u8 request_twins; /* of the latest request */
	struct bucket buckets[BUCKETS];
	struct packet packets[BUCKETS][WAYS];
	struct stream streams[SLOTS];
	u64 latest_naks[SLOTS]; /* their serials, by the pair of hosts */
	u64 known_places[SLOTS];
};

struct sight {
	struct stream *stream;
	u64 age_ns;
	u16 place;
	bool follows_nak;
	bool is_request;
	bool has_own_id;
};

struct copies *copies_new(void)
{
	return calloc(1, sizeof(struct copies));
}

static u64 hash_address(const u8 *address, u8 size)
{
	if (size == 16)
		return mix(mix(0, be64_at(address)), be64_at(address + 8));
	return mix(0, size == 4 ? be32_at(address) : be16_at(address));
}

/* Equal acknowledgements and CNPs can follow each other at any pace. */
static bool is_request(u8 opcode)
{
	return opcode >> 5 != 4 && ((opcode & 0x1f) < 0x0d || (opcode & 0x1f) > 0x12);
}

static bool is_twin(const struct copies *copies, const struct packet *packet,
		    const struct sight *sight)
{
	if (sight->follows_nak || !packet->time_ns)
		return false;
	if (sight->has_own_id)
		return sight->age_ns < SAME_ID_NS;
	return sight->age_ns < BELOW_ANY_TIMER_NS && sight->stream->latest_packet == packet->key &&
	       (sight->is_request || packet->twins < copies->request_twins);
}

static bool learn_place(struct copies *copies, const struct sight *sight, u16 place, bool is_prompt)
{
	u64 key = mix(sight->stream->key, place), *known = &copies->known_places[key % SLOTS];

	if (is_prompt)
		*known = key;
	return *known == key;
}

static enum sighting judge_again(struct copies *copies, struct packet *packet,
				 const struct sight *sight)
{
	bool is_prompt = !sight->follows_nak && (sight->age_ns < NEW_PLACE_NS || sight->has_own_id);
	u32 i = 0;

	while (i < PLACES - 1 && packet->sightings[i] && packet->places[i] != sight->place)
		i++;
	if (packet->places[i] != sight->place)
		packet->sightings[i] = 0;
	packet->places[i] = sight->place;

	if (packet->sightings[i] < packet->sent) {
		packet->sightings[i]++;
		learn_place(copies, sight, packet->places[0], is_prompt);
		if (learn_place(copies, sight, sight->place, is_prompt))
			return SIGHTING_COPY;
		return sight->follows_nak ? SIGHTING_NEW : SIGHTING_DOUBTFUL;
	}
	if (is_twin(copies, packet, sight)) {
		packet->twins += packet->twins < UINT8_MAX;
		if (sight->is_request)
			copies->request_twins = packet->twins;
		return SIGHTING_COPY;
	}
	/* Only the differences matter, so this keeps them within a byte. */
	if (packet->sent == UINT8_MAX)
		for (u32 each = 0; each < PLACES; each++)
			packet->sightings[each] -= packet->sightings[each] > 1;
	else
		packet->sent++;
	packet->sightings[i] = packet->sent;
	return SIGHTING_NEW;
}

static struct packet *find(struct copies *copies, u64 key, bool *is_found)
{
	struct bucket *bucket = &copies->buckets[key % BUCKETS];
	struct packet *packets = copies->packets[key % BUCKETS];
	u32 way;

	for (way = 0; way < WAYS; way++) {
		*is_found = bucket->tags[way] == key >> 32 && packets[way].key == key;
		if (*is_found)
			return &packets[way];
	}
	way = bucket->oldest++ % WAYS;
	bucket->tags[way] = key >> 32;
	return &packets[way];
}

static struct stream *follow_stream(struct copies *copies, u64 key, u16 ip_id)
{
	struct stream *stream = &copies->streams[key % SLOTS];

	if (stream->key != key)
		*stream = (struct stream){ .key = key, .ip_id = ip_id };
	stream->id_changes |= stream->ip_id != ip_id;
	stream->ip_id = ip_id;
	return stream;
}

enum sighting copies_judge(struct copies *copies, const struct hwcnt_frame *frame,
			   const struct view *view)
{
	u64 source, destination, key, *latest_nak;
	enum sighting sighting = SIGHTING_NEW;
	struct packet *packet;
	struct sight sight;
	u32 word, icrc;
	bool is_found;
	const u8 *bth;

	if (!view->address_size || view->payload + BTH_SIZE > MIN(frame->captured, view->end))
		return SIGHTING_NEW;
	bth = frame->data + view->payload;
	word = view->payload + BTH_SIZE + 4 <= frame->captured ? be32_at(bth + BTH_SIZE) : 0;
	icrc = view->end <= frame->captured ? be32_at(frame->data + view->end - 4) : 0;
	source = hash_address(view->source, view->address_size);
	destination = hash_address(view->destination, view->address_size);
	latest_nak = &copies->latest_naks[(source ^ destination) % SLOTS];

	key = mix(source + 3 * destination, (be32_at(bth + 4) & 0xffffff) << 1 | frame->direction);
	sight = (struct sight){ .stream = follow_stream(copies, key, view->ip_id),
				.place = view->vantage,
				.is_request = is_request(bth[0]) };
	key = mix(mix(key, (u64)be32_at(bth) << 32 | be32_at(bth + 8)),
		  (u64)word << 32 | (u32)view->ip_id << 16 | (u16)(view->end - view->payload));

	packet = find(copies, key, &is_found);
	if (is_found) {
		sight.age_ns = distance(frame->time_ns, packet->time_ns);
		sight.follows_nak = *latest_nak > packet->serial;
		sight.has_own_id = view->ip_id && sight.stream->id_changes;
		is_found = sight.age_ns < KNOWN_PLACE_NS &&
			   (!icrc || !packet->icrc || icrc == packet->icrc);
	}
	if (is_found)
		sighting = judge_again(copies, packet, &sight);
	else
		*packet = (struct packet){ .key = key,
					   .icrc = icrc,
					   .places = { sight.place },
					   .sightings = { 1 },
					   .sent = 1 };
	sight.stream->latest_packet = key;
	if (sighting == SIGHTING_COPY)
		return sighting;

	packet->time_ns = frame->time_ns;
	packet->serial = ++copies->serial;
	packet->twins = 0;
	if (sight.is_request)
		copies->request_twins = 0;
	if ((bth[0] & 0x1f) == OPCODE_ACK && word >> 24 >= SYNDROME_NAK)
		*latest_nak = copies->serial;
	return sighting;
}
