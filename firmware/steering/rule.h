/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A rule, as the tables hold it. */
#ifndef FW_RULE_H
#define FW_RULE_H

#include "hit_counter.h"
#include "hwcnt_fw.h"

#define FW_RANK_PRIORITY_SHIFT 56
#define FW_RANK_AGE ((1ull << FW_RANK_PRIORITY_SHIFT) - 1)
#define FW_ANY_RANK (~0ull)

/* Of enum hwcnt_rule_flag, a rule keeps only HWCNT_RULE_DROP. These are beside it. */
#define FW_RULE_UNCOMMON (1 << 0) /* it masks more than FW_COMMON_WORDS */
#define FW_RULE_REPEATS (1 << 1) /* an older duplicate delivers to the same queue */
#define FW_RULE_DELIVERS (1 << 4)
#define FW_RULE_OF_PORT (1 << 5) /* feeds an optional counter */
#define FW_RULE_WRONG_ICRC (1 << 6) /* the rule must match only RoCE */
/*
 * The rule has, or once had, a duplicate. It may have taken over an older duplicate's place in a
 * leaf, and so be out of rank order there. Without this flag, @next is NULL.
 */
#define FW_RULE_DUPLICATED (1 << 7)

/* The words of a key that a rule and a node compare with no loop. A 5-tuple fits. */
#define FW_FAST_WORDS 2

/* What a rule asks of one word of the key. */
struct fw_term {
	u64 mask;
	u64 value;
};

struct fw_further_term {
	struct fw_term term;
	u64 word;
};

/*
 * Duplicates are rules with the same priority, mask and value. They form a chain, oldest first, and
 * a tree holds only the first.
 */
struct fw_rule {
	struct fw_classifier *classifier;
	void *address; /* the host's handle, if the rule has opened its filter */
	struct fw_rule *previous; /* the first's is the last */
	struct fw_rule *next;
	struct fw_node shuffle_node; /* only the first of a chain is on a shuffle list */
	u32 added_generation; /* its classifier's, when it was added */
	u32 shadow_generation; /* the same, when it was last put in a shadow tree */
	u32 tag;

	/* One cache line, which is all that most frames need of a rule. */
	struct fw_term terms[FW_FAST_WORDS];
	u64 rank; /* the priority, above the order of creation; the lowest wins */
	struct hwcnt_fw_queue *queue; /* or NULL */
	struct fw_hit_counter hits;
	u8 flags;
	u8 words[FW_FAST_WORDS];
	u8 further_count;

	struct fw_further_term further[];
};

/* With its further terms. */
size_t fw_rule_size(const union hwcnt_frame_key *mask);
void fw_rule_set_terms(struct fw_rule *rule, const union hwcnt_frame_key *value,
		       const union hwcnt_frame_key *mask);
bool fw_rules_are_duplicates(const struct fw_rule *a, const struct fw_rule *b);
/* A bit for each word that the rule masks. */
u32 fw_rule_words(const struct fw_rule *rule);

_Static_assert(HWCNT_FRAME_KEY_WORDS <= 32, "a bit for each word");

/* All zeros for a word that the rule does not mask. */
static inline struct fw_term fw_rule_term(const struct fw_rule *rule, u32 word)
{
	for (u32 i = 0; i < FW_FAST_WORDS; i++)
		if (rule->words[i] == word)
			return rule->terms[i];
	for (u32 i = 0; i < rule->further_count; i++)
		if (rule->further[i].word == word)
			return rule->further[i].term;
	return (struct fw_term){};
}

static fw_inline bool fw_rule_matches(const struct fw_rule *rule, const union hwcnt_frame_key *key)
{
	u64 difference =
		((key->words[rule->words[0]] & rule->terms[0].mask) ^ rule->terms[0].value) |
		((key->words[rule->words[1]] & rule->terms[1].mask) ^ rule->terms[1].value);

	for (u32 i = 0; fw_unlikely(i < rule->further_count); i++)
		difference |= (key->words[rule->further[i].word] & rule->further[i].term.mask) ^
			      rule->further[i].term.value;
	return !difference;
}

static fw_inline bool fw_rule_is_duplicated(const struct fw_rule *rule)
{
	return hwcnt_load(&rule->flags) & FW_RULE_DUPLICATED;
}

static fw_inline struct fw_rule *fw_rule_next_duplicate(const struct fw_rule *rule)
{
	return fw_unlikely(fw_rule_is_duplicated(rule)) ? hwcnt_load_acquire(&rule->next) : NULL;
}

#endif
