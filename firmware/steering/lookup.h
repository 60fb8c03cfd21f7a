/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Goes through the chains of rules that match one key. All of this is in the packet path. */
#ifndef FW_LOOKUP_H
#define FW_LOOKUP_H

#include "tree.h"

struct fw_lookup {
	const union hwcnt_frame_key *key;
	u64 bound; /* only lower ranks are wanted; the caller may lower it on the way */
	unsigned long link;
	struct fw_rule *const *rules; /* of the leaf that it is in */
	u64 candidates;
	u32 depth;
	u8 hidden; /* a rule with one of these flags does not match */
	const struct fw_fork *pending[FW_MAX_DEPTH]; /* whose rests are yet to come */
};

static fw_inline void fw_lookup_begin(struct fw_lookup *lookup, unsigned long root,
				      const union hwcnt_frame_key *key, u8 hidden, u64 bound)
{
	lookup->hidden = hidden;
	lookup->key = key;
	lookup->bound = bound;
	lookup->link = root;
	lookup->rules = NULL;
	lookup->candidates = 0;
	lookup->depth = 0;
}

/* The rest of a fork, unless it has nothing that is wanted. */
static fw_inline unsigned long fw_fork_rest(const struct fw_fork *fork, u64 bound)
{
	unsigned long rest = hwcnt_load_acquire(&fork->rest);

	return rest & -(unsigned long)(hwcnt_load(&fork->rest_rank) < bound);
}

/* The next rule that has to be compared, or NULL. */
static fw_inline const struct fw_rule *fw_lookup_candidate(struct fw_lookup *lookup)
{
	while (!lookup->candidates) {
		unsigned long link = lookup->link;

		lookup->link = 0;
		if (fw_link_kind(link) == FW_LINK_RULE)
			return fw_link_target(link);
		if (fw_link_kind(link) == FW_LINK_FORK) {
			const struct fw_fork *fork = fw_link_target(link);
			u64 hash = fw_fork_hash_key(fork, lookup->key);

			lookup->pending[lookup->depth] = fork;
			lookup->depth += hwcnt_load(&fork->rest) != 0;
			lookup->link = fw_bucket_branch(fw_fork_bucket(fork, hash), hash);
		} else if (link) {
			const struct fw_leaf *leaf = fw_link_target(link);

			lookup->rules = leaf->rules;
			lookup->candidates =
				fw_leaf_candidates(leaf, fw_link_kind(link), lookup->key);
		} else if (lookup->depth) {
			lookup->link =
				fw_fork_rest(lookup->pending[--lookup->depth], lookup->bound);
		} else {
			return NULL;
		}
	}
	lookup->rules += __builtin_ctzll(lookup->candidates);
	lookup->candidates = lookup->candidates >> __builtin_ctzll(lookup->candidates) >> 1;
	return hwcnt_load_acquire(lookup->rules++);
}

/* The first of the next chain that matches, or NULL. */
static fw_inline const struct fw_rule *fw_lookup_next(struct fw_lookup *lookup)
{
	const struct fw_rule *rule;

	while ((rule = fw_lookup_candidate(lookup))) {
		if (rule->rank < lookup->bound) {
			if (!(hwcnt_load(&rule->flags) & lookup->hidden) &&
			    fw_rule_matches(rule, lookup->key))
				return rule;
		} else if (!fw_rule_is_duplicated(rule)) {
			/* A leaf is sorted by rank, so its later rules are beyond @bound too. */
			lookup->candidates = 0;
		}
	}
	return NULL;
}

/* @rule has come from fw_lookup_next(), and only what would beat it is still wanted. */
static fw_inline void fw_lookup_beat(struct fw_lookup *lookup, const struct fw_rule *rule)
{
	lookup->bound = rule->rank;
	if (fw_likely(!fw_rule_is_duplicated(rule)))
		lookup->candidates = 0;
}

#endif
