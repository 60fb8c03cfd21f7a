// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <limits.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

#include "tally.h"
#include "util/array.h"

struct bitmap {
	uint8_t *bytes;
	size_t size;
};

struct tally_entry {
	uint64_t key;
	struct prober_count count;
	struct bitmap seen[PROBE_KINDS];
	UT_hash_handle hh;
};

static struct tally_entry *entry_of(struct tally *tally, const struct probe_flow *flow)
{
	uint64_t key = (uint64_t)flow->from * PROBE_MAX_SOURCES + flow->source;
	struct tally_entry *entry;

	HASH_FIND(hh, tally->entries, &key, sizeof(key), entry);
	if (entry)
		return entry;
	entry = calloc(1, sizeof(*entry));
	if (!entry)
		return NULL;
	entry->key = key;
	entry->count.flow = *flow;
	entry->count.fewest_hops = PROBE_UNKNOWN_HOPS;
	entry->count.most_hops = PROBE_UNKNOWN_HOPS;
	HASH_ADD(hh, tally->entries, key, sizeof(key), entry);
	if (entry->hh.tbl)
		return entry;
	free(entry);
	return NULL;
}

static bool make_room(struct bitmap *bitmap, size_t byte)
{
	size_t size = 2 * (byte + 1);
	uint8_t *grown;

	if (byte < bitmap->size)
		return true;
	grown = realloc(bitmap->bytes, size);
	if (!grown)
		return false;
	memset(grown + bitmap->size, 0, size - bitmap->size);
	*bitmap = (struct bitmap){ grown, size };
	return true;
}

static void add_hops(struct prober_count *count, uint8_t hops)
{
	if (hops == PROBE_UNKNOWN_HOPS)
		return;
	if (count->fewest_hops == PROBE_UNKNOWN_HOPS || hops < count->fewest_hops)
		count->fewest_hops = hops;
	if (count->most_hops == PROBE_UNKNOWN_HOPS || hops > count->most_hops)
		count->most_hops = hops;
}

bool tally_add(struct tally *tally, const struct packet *packet, uint8_t hops)
{
	struct tally_entry *entry = entry_of(tally, &packet->flow);
	size_t byte = packet->sequence / CHAR_BIT;
	uint8_t bit = 1 << packet->sequence % CHAR_BIT;

	if (!entry || !make_room(&entry->seen[packet->kind], byte))
		return false;
	if (entry->seen[packet->kind].bytes[byte] & bit)
		return true;
	entry->seen[packet->kind].bytes[byte] |= bit;
	entry->count.received[packet->kind]++;
	add_hops(&entry->count, hops);
	return true;
}

bool tally_list(const struct tally *tally, struct prober_count **counts, size_t *count)
{
	for (const struct tally_entry *entry = tally->entries; entry; entry = entry->hh.next) {
		struct prober_count *added = APPEND(*counts, *count);

		if (!added)
			return false;
		*added = entry->count;
	}
	return true;
}

void tally_clear(struct tally *tally)
{
	struct tally_entry *entry = tally->entries, *next;

	HASH_CLEAR(hh, tally->entries);
	for (; entry; entry = next) {
		next = entry->hh.next;
		for (int kind = 0; kind < PROBE_KINDS; kind++)
			free(entry->seen[kind].bytes);
		free(entry);
	}
}
