// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <sys/param.h>

#include "cm.h"

#define MAD_HEADER_SIZE 24
#define MAD_CLASS 1
#define MAD_ATTRIBUTE 16
#define CLASS_CM 7

enum attribute {
	REQ = 0x10,
	REJ = 0x12,
	REP = 0x13,
	RTU = 0x14,
	DREQ = 0x15,
	DREP = 0x16,
};

/* Offsets after the MAD's header. */
enum field {
	LOCAL_ID = 0,
	REMOTE_ID = 4,
	REQ_SERVICE = 8,
	REQ_QP = 32,
	REQ_MTU = 50,
	REJ_REASON = 10,
	REP_QP = 12,
};

struct exchange {
	struct setup setup; /* first, so that freeing it frees all */
	struct stream_key key; /* from the active side, with its ID */
	u32 vlan, vni; /* of its REQ */
	UT_hash_handle hh;
};

struct message {
	const u8 *bytes;
	u32 size;
};

/* 0 if it was not captured. */
static u64 field(const struct message *message, u32 offset, u32 size)
{
	u64 value = 0;

	for (u32 i = 0; offset + size <= message->size && i < size; i++)
		value = value << 8 | message->bytes[offset + i];
	return value;
}

/* The two ways of a connection can be captured with different tags. */
static struct stream_key untagged(struct stream_key key)
{
	key.vlan = key.vni = 0;
	return key;
}

static struct exchange *find_exactly(const struct setups *setups, const struct streams *streams,
				     struct stream_key key)
{
	unsigned int hash = streams_hash(streams, &key);
	struct exchange *exchange;

	HASH_FIND_BYHASHVALUE(hh, setups->table, &key, sizeof(key), hash, exchange);
	return exchange;
}

static struct exchange *find(const struct setups *setups, const struct streams *streams,
			     struct stream_key key)
{
	struct exchange *exchange = find_exactly(setups, streams, key);

	return exchange ? exchange : find_exactly(setups, streams, untagged(key));
}

static struct exchange *add(struct setups *setups, const struct streams *streams,
			    struct memory *memory, const struct stream_key *key)
{
	struct exchange *exchange;
	unsigned int hash;

	if (setups->all.count == ANALYSIS_LIMIT) {
		setups->unlisted++;
		return NULL;
	}
	exchange = MAKE_ROOM(memory, &setups->all) ?
			   memory_check(memory, calloc(1, sizeof(*exchange))) :
			   NULL;
	if (!exchange)
		return NULL;
	exchange->key = *key;
	/* The first to have these addresses and this ID is found whatever the tags. */
	if (!find_exactly(setups, streams, untagged(*key)))
		exchange->key = untagged(*key);
	exchange->vlan = key->vlan;
	exchange->vni = key->vni;
	hash = streams_hash(streams, &exchange->key);
	setups->all.items[setups->all.count++] = &exchange->setup;
	HASH_ADD_BYHASHVALUE(hh, setups->table, key, sizeof(*key), hash, exchange);
	return memory_check(memory, exchange->hh.tbl) ? exchange : NULL;
}

static void take_request(struct setups *setups, const struct streams *streams,
			 struct memory *memory, const struct stream_key *key,
			 const struct message *message, u64 time_ns)
{
	struct exchange *exchange = find(setups, streams, *key);
	u32 mtu = field(message, REQ_MTU, 1) >> 4;
	struct setup *setup;

	if (!exchange || exchange->vlan != key->vlan || exchange->vni != key->vni)
		exchange = add(setups, streams, memory, key);
	if (!exchange || exchange->setup.requests++)
		return;
	setup = &exchange->setup;
	setup->active = (struct endpoint){ key->source, field(message, REQ_QP, 3) };
	setup->passive.address = key->destination;
	setup->service_id = field(message, REQ_SERVICE, 8);
	setup->start_ns = time_ns;
	setup->path_mtu = mtu >= 1 && mtu <= 5 ? 128 << mtu : 0;
}

static struct end *start_end(struct streams *streams, struct memory *memory, struct setup *setup,
			     struct stream_key key, u32 qp)
{
	struct stream *stream;
	struct end *end;

	key.number = qp;
	key.kind = HWCNT_ROCE_RC;
	stream = streams_find(streams, memory, &key);
	if (!stream)
		return NULL;
	stream_restart(stream);
	end = streams_end(streams, memory, stream);
	if (end)
		end->setup = setup;
	return end;
}

static void take_reply(struct exchange *exchange, struct streams *streams, struct memory *memory,
		       const struct stream_key *key, const struct message *message)
{
	const struct stream_key forth = { .source = key->destination,
					  .destination = key->source,
					  .vlan = exchange->vlan,
					  .vni = exchange->vni };
	struct setup *setup = &exchange->setup;
	struct end *out, *back;

	if (setup->outcome != SETUP_UNANSWERED)
		return;
	setup->outcome = SETUP_REPLIED;
	setup->passive.qp = field(message, REP_QP, 3);
	if (!setup->active.qp || !setup->passive.qp)
		return;
	out = start_end(streams, memory, setup, forth, setup->passive.qp);
	back = start_end(streams, memory, setup, *key, setup->active.qp);
	if (out && back)
		ends_pair(out, back, PAIRED_BY_CM);
}

void setups_take(struct setups *setups, struct streams *streams, struct memory *memory,
		 const struct hwcnt_frame *frame, const struct hwcnt_roce_packet *packet,
		 struct stream_key key)
{
	u32 start = packet->bth + packet->headers;
	u32 size = start < frame->linear ? MIN(frame->linear - start, packet->payload) : 0;
	const struct message header = { frame->data + (size ? start : 0), size };
	struct stream_key back = { key.destination, key.source, 0, key.kind, key.vlan, key.vni };
	u32 attribute = field(&header, MAD_ATTRIBUTE, 2);
	struct message message;
	struct exchange *answered = NULL, *exchange;
	struct setup *setup;

	if (size < MAD_HEADER_SIZE + REQ_SERVICE || field(&header, MAD_CLASS, 1) != CLASS_CM)
		return;
	message = (struct message){ header.bytes + MAD_HEADER_SIZE, size - MAD_HEADER_SIZE };
	key.number = field(&message, LOCAL_ID, 4);
	back.number = field(&message, REMOTE_ID, 4);
	if (attribute == REQ) {
		take_request(setups, streams, memory, &key, &message, frame->time_ns);
		return;
	}
	if (attribute != RTU)
		answered = find(setups, streams, back);
	exchange = answered ? answered : find(setups, streams, key);
	if (!exchange)
		return;
	setup = &exchange->setup;
	if (attribute == REP && answered) {
		take_reply(exchange, streams, memory, &key, &message);
	} else if (attribute == RTU && setup->outcome < SETUP_ESTABLISHED) {
		setup->outcome = SETUP_ESTABLISHED;
	} else if (attribute == REJ && setup->outcome < SETUP_ESTABLISHED) {
		setup->outcome = SETUP_REJECTED;
		setup->reject_reason = field(&message, REJ_REASON, 2);
	} else if ((attribute == DREQ || attribute == DREP) && setup->outcome != SETUP_REJECTED) {
		setup->outcome = SETUP_DISCONNECTED;
	}
}

void setups_release(struct setups *setups)
{
	HASH_CLEAR(hh, setups->table);
	for (u32 i = 0; i < setups->all.count; i++)
		free(setups->all.items[i]);
	free(setups->all.items);
}
