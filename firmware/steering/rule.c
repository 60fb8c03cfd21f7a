// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "rule.h"

size_t fw_rule_size(const union hwcnt_frame_key *mask)
{
	u32 count = 0;

	for (u32 i = 0; i < HWCNT_FRAME_KEY_WORDS; i++)
		count += mask->words[i] != 0;
	return sizeof(struct fw_rule) +
	       (fw_max(count, FW_FAST_WORDS) - FW_FAST_WORDS) * sizeof(struct fw_further_term);
}

/* An unused fast term stays zero. It names word 0, and follows any term that masks that. */
void fw_rule_set_terms(struct fw_rule *rule, const union hwcnt_frame_key *value,
		       const union hwcnt_frame_key *mask)
{
	u32 count = 0;

	for (u32 word = 0; word < HWCNT_FRAME_KEY_WORDS; word++) {
		struct fw_term term = { mask->words[word], value->words[word] & mask->words[word] };

		if (!term.mask)
			continue;
		if (count < FW_FAST_WORDS) {
			rule->words[count] = word;
			rule->terms[count++] = term;
		} else {
			rule->further[rule->further_count++] =
				(struct fw_further_term){ term, word };
		}
	}
}

u32 fw_rule_words(const struct fw_rule *rule)
{
	u32 words = 0;

	for (u32 i = 0; i < FW_FAST_WORDS; i++)
		words |= (u32)(rule->terms[i].mask != 0) << rule->words[i];
	for (u32 i = 0; i < rule->further_count; i++)
		words |= 1u << rule->further[i].word;
	return words;
}

static bool are_equal(const struct fw_term *a, const struct fw_term *b)
{
	return a->mask == b->mask && a->value == b->value;
}

/* Terms lie in the order of their words, so duplicates have the same term at each index. */
bool fw_rules_are_duplicates(const struct fw_rule *a, const struct fw_rule *b)
{
	if ((a->rank ^ b->rank) >> FW_RANK_PRIORITY_SHIFT || a->further_count != b->further_count)
		return false;
	for (u32 i = 0; i < FW_FAST_WORDS; i++)
		if (a->words[i] != b->words[i] || !are_equal(&a->terms[i], &b->terms[i]))
			return false;
	for (u32 i = 0; i < a->further_count; i++)
		if (a->further[i].word != b->further[i].word ||
		    !are_equal(&a->further[i].term, &b->further[i].term))
			return false;
	return true;
}
