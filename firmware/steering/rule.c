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

bool fw_rules_are_twins(const struct fw_rule *a, const struct fw_rule *b)
{
	u32 words = fw_rule_words(a);

	if ((a->rank ^ b->rank) >> FW_RANK_PRIORITY_SHIFT || words != fw_rule_words(b))
		return false;
	for (; words; words &= words - 1) {
		struct fw_term first = fw_rule_term(a, __builtin_ctz(words));
		struct fw_term second = fw_rule_term(b, __builtin_ctz(words));

		if (first.mask != second.mask || first.value != second.value)
			return false;
	}
	return true;
}
