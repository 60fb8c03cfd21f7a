/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Looks up a burst of keys in one tree. One key at a time, the CPU would wait for memory and
 * mispredict a branch at each step. Here each kind of step has a list of work, which is filled with
 * no branch and fetched ahead, so that the keys' waits overlap.
 *
 * This is a header so that it can be compiled for several kinds of CPU.
 */
#ifndef FW_SWEEP_H
#define FW_SWEEP_H

#include "hwcnt_fw_user.h"
#include "steering/lookup.h"
#include "steering/traversal.h"

struct result {
	u64 rank;
	const struct fw_rule *rule;
};

struct seeker {
	union {
		struct result results[2]; /* the second is the winner */
		struct {
			struct result unused;
			u64 bound;
			const struct fw_rule *winner;
		};
	};
	u64 depth;
	const struct fw_fork *pending[FW_MAX_DEPTH];
	struct fw_traversal traversal;
};

struct visit {
	struct seeker *seeker;
	unsigned long link;
};

/* A rule to compare, and the candidates that follow it in its leaf. */
struct check {
	struct seeker *seeker;
	const struct fw_rule *rule;
	struct fw_rule *const *rules;
	u64 candidates;
};

struct match {
	struct seeker *seeker;
	const struct fw_rule *rule;
};

/* A seeker is in at most one of the lists. */
struct sweep {
	struct visit *ends[FW_LINK_KINDS];
	struct visit visits[FW_LINK_KINDS][HWCNT_MAX_BURST + 1];
	struct check checks[HWCNT_MAX_BURST + 1];
	struct match matches[HWCNT_MAX_BURST + 1];
	struct {
		const struct fw_bucket *bucket;
		u64 hash;
	} probes[HWCNT_MAX_BURST];
	struct seeker *active[HWCNT_MAX_BURST + 1];
};

static fw_inline const union hwcnt_frame_key *key_of(const struct seeker *seeker)
{
	return &seeker->traversal.packet.key;
}

static fw_inline void add_visit(struct sweep *sweep, struct seeker *seeker, unsigned long link)
{
	*sweep->ends[fw_link_kind(link)]++ = (struct visit){ seeker, link };
}

/* Returns how many there were. They stay in place until others are added. */
static fw_inline u32 take_visits(struct sweep *sweep, enum fw_link_kind kind)
{
	u32 count = sweep->ends[kind] - sweep->visits[kind];

	sweep->ends[kind] = sweep->visits[kind];
	return count;
}

static fw_inline void visit_forks(struct sweep *sweep, u32 count)
{
	const struct visit *visits = sweep->visits[FW_LINK_FORK];

	for (u32 i = 0; i < count; i++) {
		const struct fw_fork *fork = (void *)(visits[i].link - FW_LINK_FORK);
		struct seeker *seeker = visits[i].seeker;
		u64 hash = fw_fork_hash_key(fork, key_of(seeker));

		sweep->probes[i].hash = hash;
		sweep->probes[i].bucket = fw_fork_bucket(fork, hash);
		__builtin_prefetch(sweep->probes[i].bucket);
		seeker->pending[seeker->depth] = fork;
		seeker->depth += hwcnt_load(&fork->rest) != 0;
	}
	for (u32 i = 0; i < count; i++) {
		unsigned long link =
			fw_bucket_branch(sweep->probes[i].bucket, sweep->probes[i].hash);

		add_visit(sweep, visits[i].seeker, link);
	}
}

static fw_inline void take_candidate(struct check *check)
{
	check->rule = hwcnt_load_acquire(&check->rules[__builtin_ctzll(check->candidates)]);
	check->candidates &= check->candidates - 1;
	__builtin_prefetch(check->rule->terms);
}

static fw_inline struct check *visit_leaves(struct sweep *sweep, enum fw_link_kind kind,
					    struct check *end)
{
	const struct visit *visit = sweep->visits[kind];
	struct check *first = end;

	for (u32 left = take_visits(sweep, kind); left; left--, visit++) {
		const struct fw_leaf *leaf = (void *)(visit->link - kind);

		end->seeker = visit->seeker;
		end->rules = leaf->rules;
		end->candidates = fw_leaf_candidates(leaf, kind, key_of(visit->seeker));
		end += end->candidates != 0;
	}
	for (; first < end; first++)
		take_candidate(first);
	return end;
}

/* Asks for what the leaves and the lone rules will need. */
static fw_inline void fetch_ends(struct sweep *sweep)
{
	const struct visit *visit;

	for (visit = sweep->visits[FW_LINK_RULE]; visit < sweep->ends[FW_LINK_RULE]; visit++)
		__builtin_prefetch(((struct fw_rule *)(visit->link - FW_LINK_RULE))->terms);
	for (visit = sweep->visits[FW_LINK_SMALL_LEAF]; visit < sweep->ends[FW_LINK_SMALL_LEAF];
	     visit++)
		for (u32 line = 0; line < 3; line++)
			__builtin_prefetch((char *)visit->link + (size_t)line * FW_CACHE_LINE);
	for (visit = sweep->visits[FW_LINK_LARGE_LEAF]; visit < sweep->ends[FW_LINK_LARGE_LEAF];
	     visit++)
		__builtin_prefetch((char *)visit->link);
}

/* Applies the first @count matches, as chains or as winners. */
static fw_inline void apply_matches(struct sweep *sweep, u32 count, bool are_winners)
{
	const struct match *matches = sweep->matches;
	const struct fw_hit_pool *pool;
	u32 lane;

	if (!count)
		return;
	pool = &matches->seeker->traversal.steering->hits;
	lane = matches->seeker->traversal.packet.lane;
	for (u32 i = 0; i < count; i++)
		__builtin_prefetch(fw_hit_counter_cell(&matches[i].rule->hits, lane), 1);
	for (u32 i = 0; i < count; i++) {
		struct fw_traversal *traversal = &matches[i].seeker->traversal;
		const struct hwcnt_frame *frame = traversal->packet.frame;
		const struct fw_rule *rule = matches[i].rule;

		if (fw_likely(fw_rule_only_counts(rule)))
			fw_hit_counter_add(pool, &rule->hits, lane, frame->packets, frame->bytes);
		else if (are_winners)
			fw_apply_winner(traversal, rule);
		else
			fw_apply_chain(traversal, rule);
	}
}

/*
 * Takes note of @rule if it matches. Returns whether the rules after it in a leaf can still matter.
 */
static fw_inline bool compare(struct seeker *seeker, const struct fw_rule *rule,
			      struct match **matches, bool wants_all)
{
	u8 flags = hwcnt_load(&rule->flags);
	u64 rank = rule->rank, bound = seeker->bound;
	bool is_wanted = rank < bound;
	bool wins = is_wanted & !(flags & seeker->traversal.hidden) &
		    fw_rule_matches(rule, key_of(seeker));

	if (wants_all) {
		**matches = (struct match){ seeker, rule };
		*matches += wins;
	} else {
		/* A store that goes nowhere is cheaper than a branch that cannot be predicted. */
		seeker->results[wins] = (struct result){ rank, rule };
	}
	return (bool)(flags & FW_RULE_DUPLICATED) | (is_wanted & (wants_all | !wins));
}

/* These two return whether a rule was applied. */
static fw_inline bool visit_rules(struct sweep *sweep, bool wants_all)
{
	const struct visit *visit = sweep->visits[FW_LINK_RULE];
	struct match *matches = sweep->matches;

	for (u32 left = take_visits(sweep, FW_LINK_RULE); left; left--, visit++)
		compare(visit->seeker, (void *)(visit->link - FW_LINK_RULE), &matches, wants_all);
	apply_matches(sweep, matches - sweep->matches, false);
	return matches != sweep->matches;
}

static fw_inline bool run_checks(struct sweep *sweep, struct check *end, bool wants_all)
{
	bool has_applied = false;

	while (end != sweep->checks) {
		struct match *matches = sweep->matches;
		struct check *next = sweep->checks;

		for (const struct check *each = sweep->checks; each < end; each++) {
			u64 left = each->candidates &
				   -(u64)compare(each->seeker, each->rule, &matches, wants_all);

			*next = (struct check){ each->seeker, NULL, each->rules, left };
			next += left != 0;
		}
		end = next;
		for (struct check *each = sweep->checks; each < end; each++)
			take_candidate(each);
		apply_matches(sweep, matches - sweep->matches, false);
		has_applied |= matches != sweep->matches;
	}
	return has_applied;
}

/* Sends each seeker that has a rest to come there. Returns how many those are. */
static fw_inline u32 go_to_rests(struct sweep *sweep, u32 count)
{
	u32 kept = 0;

	for (u32 i = 0; i < count; i++) {
		sweep->active[kept] = sweep->active[i];
		kept += sweep->active[i]->depth != 0;
	}
	for (u32 i = 0; i < kept; i++) {
		struct seeker *seeker = sweep->active[i];

		add_visit(sweep, seeker,
			  fw_fork_rest(seeker->pending[--seeker->depth], seeker->bound));
	}
	return kept;
}

/*
 * Applies each chain below a seeker's bound if it @wants_all, and returns whether there was one.
 * Otherwise leaves the winner in the seeker.
 */
static fw_inline bool sweep_tree(struct sweep *sweep, unsigned long root, struct seeker *seekers,
				 u32 count, bool wants_all)
{
	bool has_applied = false;

	for (u32 kind = 0; kind < FW_LINK_KINDS; kind++)
		sweep->ends[kind] = sweep->visits[kind];
	for (u32 i = 0; i < count; i++) {
		sweep->active[i] = &seekers[i];
		sweep->visits[fw_link_kind(root)][i] = (struct visit){ &seekers[i], root };
	}
	sweep->ends[fw_link_kind(root)] += count;

	do {
		struct check *end;
		u32 forks;

		while ((forks = take_visits(sweep, FW_LINK_FORK)))
			visit_forks(sweep, forks);
		take_visits(sweep, FW_LINK_NOTHING);
		fetch_ends(sweep);
		end = visit_leaves(sweep, FW_LINK_SMALL_LEAF, sweep->checks);
		end = visit_leaves(sweep, FW_LINK_LARGE_LEAF, end);
		has_applied |= visit_rules(sweep, wants_all);
		has_applied |= run_checks(sweep, end, wants_all);
	} while ((count = go_to_rests(sweep, count)));
	return has_applied;
}

#endif
