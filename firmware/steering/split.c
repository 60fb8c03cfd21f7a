// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A greedy search. From one starting bit, it keeps adding the bit that most of the covered rules
 * mask, and moves the other rules to the rest. More bits spread the branches better, but leave a
 * larger rest. The set of bits with the lowest estimated lookup cost wins.
 */
#include "split.h"
#include "leaf.h"

/* A start is tried in each field of this size, so that one address does not always win. */
#define START_BITS 32
/* Two rules that differ in so many bits are as easy to part as any. */
#define AMPLE_BITS 12
#define HASH_FIRST FW_GOLDEN_RATIO
#define HASH_SECOND 0xc2b2ae3d27d4eb4full

/* Roughly the instructions that it takes to search these. */
#define RULE_COST 45
#define SMALL_LEAF_COST 105
#define LARGE_LEAF_COST 150
#define FORK_COST 120 /* with what it leaves over; and as much again for twice the rules */
/* For a rest of all the rules. Those that a fork leaves over are the harder ones to part. */
#define REST_COST 600

struct search {
	struct fw_split_scratch *scratch;
	u32 count;
	u32 expected;
	u64 differing[FW_FAST_WORDS]; /* the bits on which the rules disagree */
	struct fw_split *best;
	u64 best_cost;
	u32 least_covered;
};

static void choose_words(struct fw_rule *const *rules, u32 count, u8 chosen[FW_FAST_WORDS])
{
	u32 words = 0, scores[FW_FAST_WORDS] = {};

	for (u32 i = 0; i < count; i++)
		words |= fw_rule_words(rules[i]);
	for (; words; words &= words - 1) {
		u32 word = __builtin_ctz(words), score = 1, place;

		for (u32 i = 0; i < count / 2; i++) {
			struct fw_term a = fw_rule_term(rules[i], word);
			struct fw_term b = fw_rule_term(rules[i + count / 2], word);

			score += fw_min(fw_count_bits((a.value ^ b.value) & a.mask & b.mask),
					AMPLE_BITS);
		}
		place = scores[1] < scores[0];
		if (score > scores[place]) {
			scores[place] = score;
			chosen[place] = word;
		}
	}
	/* A word that no rule masks gives no bit. */
	if (!scores[1])
		chosen[1] = !chosen[0];
}

static void load_sample(struct search *search, struct fw_rule *const *rules)
{
	struct fw_split_scratch *scratch = search->scratch;

	__builtin_memset(scratch->masking, 0, sizeof(scratch->masking));
	for (u32 half = 0; half < FW_FAST_WORDS; half++) {
		u64 ones = 0, zeros = 0;

		for (u32 i = 0; i < search->count; i++) {
			struct fw_term term = fw_rule_term(rules[i], search->best->words[half]);

			scratch->values[i][half] = term.value;
			ones |= term.value;
			zeros |= term.mask & ~term.value;
			for (u64 bits = term.mask; bits; bits &= bits - 1)
				scratch->masking[half * 64 + __builtin_ctzll(bits)].words[i / 64] |=
					1ull << i % 64;
		}
		search->differing[half] = ones & zeros;
	}
}

static u32 count_common(const struct fw_subset *a, const struct fw_subset *b)
{
	u32 count = 0;

	for (u32 i = 0; i < FW_SAMPLE_WORDS; i++)
		count += fw_count_bits(a->words[i] & b->words[i]);
	return count;
}

static u32 search_cost(u64 rules)
{
	u32 doublings;

	if (rules <= 1)
		return rules * RULE_COST;
	if (rules <= FW_LEAF_RULES)
		return rules <= FW_SMALL_LEAF_RULES ? SMALL_LEAF_COST : LARGE_LEAF_COST + rules / 2;
	doublings = 63 - __builtin_clzll(rules / FW_LEAF_RULES);
	return LARGE_LEAF_COST + FW_LEAF_RULES / 2 + FORK_COST * doublings +
	       FORK_COST * (rules >> doublings) / FW_LEAF_RULES;
}

static u64 scaled(const struct search *search, u64 rules)
{
	return rules * search->expected / search->count;
}

/* Tallies the rules by their keys. Returns how many keys there are, whose slots are in @used. */
static u32 tally_keys(struct fw_split_scratch *scratch, const struct fw_subset *covered,
		      const u64 masks[FW_FAST_WORDS])
{
	const u32 slots = FW_ARRAY_SIZE(scratch->tally);
	u32 keys = 0;

	__builtin_memset(scratch->tally, 0, sizeof(scratch->tally));
	for (u32 word = 0; word < FW_SAMPLE_WORDS; word++) {
		for (u64 left = covered->words[word]; left; left &= left - 1) {
			const u64 *values = scratch->values[word * 64 + __builtin_ctzll(left)];
			u64 hash = fw_mix((values[0] & masks[0]) ^ HASH_FIRST,
					  (values[1] & masks[1]) ^ HASH_SECOND);
			u32 slot = (hash >> 32) % slots;
			u16 mark = hash >> 16;

			while (scratch->tally[slot] && scratch->marks[slot] != mark)
				slot = (slot + 1) % slots;
			scratch->marks[slot] = mark;
			scratch->used[keys] = slot;
			keys += !scratch->tally[slot]++;
		}
	}
	return keys;
}

/* The cost of searching the rest, summed over one frame for each rule of the sample. */
static u64 rest_cost(const struct search *search, u32 covered_count)
{
	u32 rest = search->count - covered_count;

	return (u64)search->count * search_cost(scaled(search, rest)) + (u64)rest * REST_COST;
}

static void consider(struct search *search, const struct fw_subset *covered, u32 covered_count,
		     const u64 masks[FW_FAST_WORDS])
{
	struct fw_split_scratch *scratch = search->scratch;
	u32 keys = tally_keys(scratch, covered, masks);
	u32 bits = fw_count_bits(masks[0]) + fw_count_bits(masks[1]);
	/* A sample seldom shows two rules of one branch, but few bits make few branches. */
	u64 least = bits < 32 ? scaled(search, covered_count) >> bits : 0;
	u64 cost = rest_cost(search, covered_count);

	for (u32 i = 0; i < keys; i++) {
		u32 tally = scratch->tally[scratch->used[i]];

		cost += (u64)tally * search_cost(fw_max(1 + scaled(search, tally - 1), 2 * least));
	}
	if (cost >= search->best_cost)
		return;
	search->best_cost = cost;
	__builtin_memcpy(search->best->masks, masks, sizeof(search->best->masks));
	search->best->keys = scaled(search, keys);
}

/* A bound is a count from an earlier step, and counts only fall. So few need counting again. */
static u32 choose_next_bit(const struct search *search, const struct fw_subset *covered,
			   u32 *masking)
{
	u16 *bounds = search->scratch->bounds;

	for (;;) {
		u32 best = 0;

		for (u32 bit = 1; bit < FW_SPLIT_BITS; bit++)
			if (bounds[bit] > bounds[best])
				best = bit;
		*masking =
			bounds[best] ? count_common(covered, &search->scratch->masking[best]) : 0;
		if (*masking == bounds[best])
			return best;
		bounds[best] = *masking;
	}
}

static void grow_from(struct search *search, u32 bit)
{
	struct fw_split_scratch *scratch = search->scratch;
	struct fw_subset covered = scratch->masking[bit];
	u32 count = count_common(&covered, &covered);
	u64 masks[FW_FAST_WORDS] = {};

	for (u32 i = 0; i < FW_SPLIT_BITS; i++)
		scratch->bounds[i] = search->differing[i / 64] >> i % 64 & 1 ? count : 0;
	while (count >= search->least_covered && rest_cost(search, count) < search->best_cost) {
		for (u32 i = 0; i < FW_SPLIT_BITS; i++) {
			if (scratch->bounds[i] < count)
				continue;
			scratch->bounds[i] = count_common(&covered, &scratch->masking[i]);
			if (scratch->bounds[i] < count)
				continue;
			masks[i / 64] |= 1ull << i % 64;
			scratch->bounds[i] = 0;
		}
		consider(search, &covered, count, masks);
		bit = choose_next_bit(search, &covered, &count);
		for (u32 i = 0; i < FW_SAMPLE_WORDS; i++)
			covered.words[i] &= scratch->masking[bit].words[i];
	}
}

bool fw_choose_split(struct fw_split_scratch *scratch, struct fw_rule *const *rules, u32 count,
		     u32 expected, struct fw_split *split)
{
	struct search search = { scratch, fw_min(count, FW_SAMPLE), expected, .best = split };

	/* A list node covers a full leaf of rules, so a fork should not cover far fewer. */
	search.least_covered =
		fw_max(search.count * FW_LEAF_RULES / expected / 2, search.count / 16);
	search.best_cost = ~0ull;
	*split = (struct fw_split){};
	choose_words(rules, search.count, split->words);
	load_sample(&search, rules);
	for (u32 first = 0; first < FW_SPLIT_BITS; first += START_BITS) {
		u32 start = 0, most = 0;

		for (u32 bit = first; bit < first + START_BITS; bit++) {
			u32 count_masking =
				count_common(&scratch->masking[bit], &scratch->masking[bit]);

			if (search.differing[bit / 64] >> bit % 64 & 1 && count_masking > most) {
				most = count_masking;
				start = bit;
			}
		}
		if (most)
			grow_from(&search, start);
	}
	return split->masks[0] | split->masks[1];
}
