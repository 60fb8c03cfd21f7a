// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "leaf.h"

#define BYTE_ENTRIES (2 * FW_NIBBLE_VALUES)
#define WORD_BYTES sizeof(u64)

/* The last bitmap is read with what follows it, which must not be written while frames come. */
struct leaf_end {
	u64 padding;
	struct fw_retired retired;
};

static u32 filtered_bytes(u32 count)
{
	return count <= FW_SMALL_LEAF_RULES ? FW_SMALL_LEAF_BYTES : FW_LARGE_LEAF_BYTES;
}

static size_t tables_size(u32 count)
{
	return (size_t)filtered_bytes(count) * BYTE_ENTRIES * ((count + 7) / 8);
}

static u64 first_bits(u32 count)
{
	return count ? ~0ull >> (64 - count) : 0;
}

static struct fw_leaf *alloc_leaf(u32 count)
{
	struct fw_leaf *leaf = fw_alloc(sizeof(*leaf) + count * sizeof(struct fw_rule *) +
					tables_size(count) + sizeof(struct leaf_end));

	if (!leaf)
		return NULL;
	leaf->present = first_bits(count);
	leaf->count = count;
	leaf->width = (count + 7) / 8;
	return leaf;
}

static unsigned long link_to(const struct fw_leaf *leaf)
{
	return fw_link(leaf, leaf->count <= FW_SMALL_LEAF_RULES ? FW_LINK_SMALL_LEAF :
								  FW_LINK_LARGE_LEAF);
}

static void release_leaf(void *leaf, struct fw_retired *retired)
{
	fw_free(leaf);
}

void fw_leaf_retire(struct fw_reclaim *reclaim, struct fw_leaf *leaf)
{
	struct leaf_end *end = (void *)(fw_leaf_tables(leaf) + tables_size(leaf->count));

	fw_retire(reclaim, &end->retired, release_leaf, leaf);
}

/* Entries are stored in rising order, so what spills over is overwritten, or lands in the end. */
static void store_entry(const struct fw_leaf *leaf, u32 entry, u64 bitmap)
{
	__builtin_memcpy(fw_leaf_tables(leaf) + (size_t)entry * leaf->width, &bitmap,
			 sizeof(bitmap));
}

static void load_terms(struct fw_leaf_scratch *scratch, struct fw_rule *const *rules, u32 count,
		       u32 word)
{
	for (u32 i = 0; i < count; i++)
		scratch->terms[i] = fw_rule_term(rules[i], word);
}

/* For one byte of the terms that were loaded. */
static void fill_table(struct fw_leaf_scratch *scratch, u32 count, u32 byte)
{
	u64 refuses[8][2] = {};

	for (u32 i = 0; i < count; i++) {
		u8 value = scratch->terms[i].value >> 8 * byte;

		for (u32 bits = (u8)(scratch->terms[i].mask >> 8 * byte); bits; bits &= bits - 1) {
			u32 bit = __builtin_ctz(bits);

			refuses[bit][!(value >> bit & 1)] |= 1ull << i;
		}
	}
	for (u32 entry = 0; entry < BYTE_ENTRIES; entry++) {
		u32 low = entry / FW_NIBBLE_VALUES * 4;

		scratch->table[entry] =
			first_bits(count) &
			~(refuses[low][entry & 1] | refuses[low + 1][entry >> 1 & 1] |
			  refuses[low + 2][entry >> 2 & 1] | refuses[low + 3][entry >> 3 & 1]);
	}
}

/* Each probe is a frame that one of the rules matches. Returns the new number of offsets. */
static u32 probe_word(struct fw_leaf_scratch *scratch, u32 count, u32 probes, u32 word, u32 offsets)
{
	const struct fw_term *terms = scratch->terms;
	u64 varying = 0;

	for (u32 i = 0; i < count; i++)
		varying |= (terms[i].mask ^ terms->mask) | (terms[i].value ^ terms->value);
	for (u32 i = 0; i < probes; i++) {
		const struct fw_term *term = &terms[i * count / probes];

		scratch->probes[i] = term->value | (fw_next_random(&scratch->random) & ~term->mask);
	}
	for (u32 byte = 0; byte < WORD_BYTES && offsets < FW_ARRAY_SIZE(scratch->offsets); byte++) {
		if (!(u8)(varying >> 8 * byte))
			continue;
		fill_table(scratch, count, byte);
		for (u32 i = 0; i < probes; i++) {
			u8 value = scratch->probes[i] >> 8 * byte;

			scratch->passes[offsets][i] =
				scratch->table[value % FW_NIBBLE_VALUES] &
				scratch->table[FW_NIBBLE_VALUES + value / FW_NIBBLE_VALUES];
		}
		scratch->offsets[offsets++] = word * WORD_BYTES + byte;
	}
	return offsets;
}

/* Takes, time after time, the byte that leaves the probes the fewest candidates. */
static void choose_bytes(struct fw_leaf_scratch *scratch, struct fw_leaf *leaf)
{
	u32 probes = fw_min(2ull * leaf->count, FW_PROBES), words = 0, offsets = 0;
	u64 *left = scratch->probes, taken = 0;

	for (u32 i = 0; i < leaf->count; i++)
		words |= fw_rule_words(leaf->rules[i]);
	for (; words; words &= words - 1) {
		load_terms(scratch, leaf->rules, leaf->count, __builtin_ctz(words));
		offsets = probe_word(scratch, leaf->count, probes, __builtin_ctz(words), offsets);
	}

	for (u32 i = 0; i < probes; i++)
		left[i] = ~0ull;
	for (u32 step = 0; step < fw_min(filtered_bytes(leaf->count), offsets); step++) {
		u32 best = 0, fewest = ~0u;

		for (u32 offset = 0; offset < offsets; offset++) {
			u32 candidates = 0;

			if (taken >> offset & 1)
				continue;
			for (u32 i = 0; i < probes; i++)
				candidates += fw_count_bits(left[i] & scratch->passes[offset][i]);
			if (candidates < fewest) {
				fewest = candidates;
				best = offset;
			}
		}
		for (u32 i = 0; i < probes; i++)
			left[i] &= scratch->passes[best][i];
		taken |= 1ull << best;
		leaf->bytes[step] = scratch->offsets[best];
	}
	leaf->chosen_among = leaf->count;
}

/* Returns its place. */
static u32 insert_by_rank(struct fw_rule **rules, u32 count, struct fw_rule *rule)
{
	for (; count && rules[count - 1]->rank > rule->rank; count--)
		rules[count] = rules[count - 1];
	rules[count] = rule;
	return count;
}

unsigned long fw_leaf_create(struct fw_leaf_scratch *scratch, struct fw_rule *const *rules,
			     u32 count)
{
	struct fw_leaf *leaf = alloc_leaf(count);

	if (!leaf)
		return 0;
	for (u32 i = 0; i < count; i++)
		insert_by_rank(leaf->rules, i, rules[i]);
	choose_bytes(scratch, leaf);
	for (u32 step = 0; step < filtered_bytes(count); step++) {
		load_terms(scratch, leaf->rules, count, leaf->bytes[step] / WORD_BYTES);
		fill_table(scratch, count, leaf->bytes[step] % WORD_BYTES);
		for (u32 entry = 0; entry < BYTE_ENTRIES; entry++)
			store_entry(leaf, step * BYTE_ENTRIES + entry, scratch->table[entry]);
	}
	return link_to(leaf);
}

u32 fw_leaf_list(const struct fw_leaf *leaf, struct fw_rule **rules)
{
	u32 count = 0;

	for (u64 left = leaf->present; left; left &= left - 1)
		rules[count++] = leaf->rules[__builtin_ctzll(left)];
	return count;
}

/* Choosing costs several times what copying does, so a choice serves until the leaf has grown. */
static bool can_keep_bytes(const struct fw_leaf *leaf)
{
	return leaf->present == first_bits(leaf->count) && leaf->count != FW_SMALL_LEAF_RULES &&
	       leaf->count < leaf->chosen_among + leaf->chosen_among / 4;
}

unsigned long fw_leaf_copy_with(struct fw_leaf_scratch *scratch, const struct fw_leaf *leaf,
				struct fw_rule *rule)
{
	const u8 *from = fw_leaf_tables(leaf);
	struct fw_leaf *copy;
	u32 count, place;
	u64 before;

	if (!can_keep_bytes(leaf)) {
		count = fw_leaf_list(leaf, scratch->rules);
		scratch->rules[count] = rule;
		return fw_leaf_create(scratch, scratch->rules, count + 1);
	}
	copy = alloc_leaf(leaf->count + 1);
	if (!copy)
		return 0;
	__builtin_memcpy(copy->bytes, leaf->bytes, sizeof(copy->bytes));
	copy->chosen_among = leaf->chosen_among;
	place = insert_by_rank(copy->rules, fw_leaf_list(leaf, copy->rules), rule);
	before = first_bits(place);

	for (u32 step = 0; step < filtered_bytes(copy->count); step++) {
		load_terms(scratch, &rule, 1, copy->bytes[step] / WORD_BYTES);
		fill_table(scratch, 1, copy->bytes[step] % WORD_BYTES);
		for (u32 entry = 0; entry < BYTE_ENTRIES; entry++, from += leaf->width) {
			u64 old = fw_le64(from) & leaf->present;

			store_entry(copy, step * BYTE_ENTRIES + entry,
				    (old & before) | scratch->table[entry] << place |
					    (old & ~before) << 1);
		}
	}
	return link_to(copy);
}

struct fw_rule **fw_leaf_find(unsigned long link, const struct fw_rule *rule,
			      const union hwcnt_frame_key *key)
{
	struct fw_leaf *leaf = fw_link_target(link);

	for (u64 left = fw_leaf_candidates(leaf, fw_link_kind(link), key); left; left &= left - 1)
		if (fw_rules_are_duplicates(leaf->rules[__builtin_ctzll(left)], rule))
			return &leaf->rules[__builtin_ctzll(left)];
	return NULL;
}
