// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "classifier.h"

/* Enough that a list of the largest table is no longer than a sample. */
#define SHUFFLE_LISTS (FW_MAX_RULES / FW_SAMPLE)
/* The rules that one command moves to the shadow tree. It stops early once it builds a fork. */
#define STEPS 12

void fw_classifier_destroy(struct fw_classifier *classifier)
{
	fw_free_tree(classifier->shadow.root);
	fw_free(classifier->shuffle_lists);
}

static struct fw_change live_change(const struct fw_tools *tools, struct fw_classifier *classifier)
{
	return (struct fw_change){ &classifier->tree, tools->scratch, tools->reclaim,
				   FW_UNIT_SCALE };
}

static struct fw_change shadow_change(const struct fw_tools *tools,
				      struct fw_classifier *classifier)
{
	u32 scale = classifier->chains * FW_UNIT_SCALE / (classifier->shadow_chains + 1);

	return (struct fw_change){ &classifier->shadow, tools->scratch, NULL,
				   fw_max(scale, FW_UNIT_SCALE) };
}

static bool is_in_shadow(const struct fw_classifier *classifier, const struct fw_rule *rule)
{
	return classifier->is_rebuilding && rule->shadow_generation == classifier->generation;
}

static void begin_rebuild(struct fw_classifier *classifier)
{
	classifier->is_rebuilding = true;
	classifier->generation++;
	classifier->shadow_chains = classifier->next_list = classifier->new_chains = 0;
	classifier->peak = classifier->chains;
}

static void end_rebuild(const struct fw_tools *tools, struct fw_classifier *classifier,
			bool is_whole)
{
	unsigned long unused = is_whole ? classifier->tree.root : classifier->shadow.root;

	if (is_whole) {
		hwcnt_store_release(&classifier->tree.root, classifier->shadow.root);
		classifier->tree.is_overgrown = false;
	}
	fw_retire_tree(tools->reclaim, unused);
	classifier->shadow = (struct fw_tree){};
	classifier->is_rebuilding = false;
	classifier->cursor = NULL;
}

/* Without memory the rebuild is given up, since the tree in use still works. */
static void add_to_shadow(const struct fw_tools *tools, struct fw_classifier *classifier,
			  struct fw_rule *rule)
{
	struct fw_change change = shadow_change(tools, classifier);

	if (fw_tree_insert(&change, rule)) {
		end_rebuild(tools, classifier, false);
		return;
	}
	rule->shadow_generation = classifier->generation;
	classifier->shadow_chains++;
}

/* Some chain must still be missing from the shadow tree. */
static struct fw_rule *next_for_shadow(struct fw_classifier *classifier)
{
	struct fw_node *node = classifier->cursor;

	while (!node)
		node = classifier->shuffle_lists[classifier->next_list++].first;
	classifier->cursor = node->next;
	return fw_container_of(node, struct fw_rule, shuffle_node);
}

static void advance_rebuild(const struct fw_tools *tools, struct fw_classifier *classifier)
{
	for (u32 step = 0; step < STEPS && !tools->scratch->effort && classifier->is_rebuilding;
	     step++) {
		if (classifier->shadow_chains == classifier->chains)
			end_rebuild(tools, classifier, true);
		else
			add_to_shadow(tools, classifier, next_for_shadow(classifier));
	}
}

/* Whether at least one chain in @share has come since the last rebuild began. */
static bool has_new_chains(const struct fw_classifier *classifier, u32 share)
{
	return classifier->chains >= FW_BUILD_RULES &&
	       classifier->new_chains * share >= classifier->chains;
}

/* A fixed fraction of the table must change first, so rebuilds cost a constant per command. */
static void maybe_rebuild(const struct fw_tools *tools, struct fw_classifier *classifier)
{
	bool has_shrunk =
		classifier->peak >= FW_BUILD_RULES && classifier->chains < classifier->peak / 4;

	if (!classifier->is_rebuilding &&
	    (has_shrunk || has_new_chains(classifier, classifier->tree.is_overgrown ? 8 : 3)))
		begin_rebuild(classifier);
	advance_rebuild(tools, classifier);
}

bool fw_classifier_needs_rebuild(const struct fw_classifier *classifier)
{
	return classifier->is_rebuilding ||
	       has_new_chains(classifier,
			      classifier->tree.is_overgrown ? FW_MAX_RULES / FW_SAMPLE : 16);
}

bool fw_classifier_rebuild_some(const struct fw_tools *tools, struct fw_classifier *classifier)
{
	if (!fw_classifier_needs_rebuild(classifier))
		return false;
	if (!classifier->is_rebuilding)
		begin_rebuild(classifier);
	tools->scratch->effort = 0;
	advance_rebuild(tools, classifier);
	return fw_classifier_needs_rebuild(classifier);
}

static void set_duplicated(struct fw_rule *rule)
{
	hwcnt_store(&rule->flags, rule->flags | FW_RULE_DUPLICATED);
}

static bool delivers_like(const struct fw_rule *a, const struct fw_rule *b)
{
	return a->flags & b->flags & FW_RULE_DELIVERS && a->queue == b->queue;
}

static void mark_repeat(const struct fw_rule *first, struct fw_rule *rule)
{
	const struct fw_rule *older = rule;

	while (rule->flags & FW_RULE_DELIVERS && older != first) {
		older = older->previous;
		if (delivers_like(older, rule)) {
			rule->flags |= FW_RULE_REPEATS;
			return;
		}
	}
}

static void promote_repeat(const struct fw_rule *removed)
{
	if (!(removed->flags & FW_RULE_DELIVERS) || removed->flags & FW_RULE_REPEATS)
		return;
	for (struct fw_rule *younger = removed->next; younger; younger = younger->next) {
		if (delivers_like(younger, removed)) {
			hwcnt_store(&younger->flags, younger->flags & ~FW_RULE_REPEATS);
			return;
		}
	}
}

static void join_chain(struct fw_rule *first, struct fw_rule *rule)
{
	set_duplicated(first);
	set_duplicated(rule);
	rule->previous = first->previous;
	first->previous = rule;
	mark_repeat(first, rule);
	hwcnt_store_release(&rule->previous->next, rule);
}

static int add_chain(const struct fw_tools *tools, struct fw_classifier *classifier,
		     struct fw_rule *rule)
{
	struct fw_change change = live_change(tools, classifier);
	u32 list = fw_next_random(&tools->scratch->leaf.random) % SHUFFLE_LISTS;
	int err;

	if (!classifier->shuffle_lists)
		classifier->shuffle_lists =
			fw_alloc(SHUFFLE_LISTS * sizeof(*classifier->shuffle_lists));
	err = classifier->shuffle_lists ? fw_tree_insert(&change, rule) : -ENOMEM;
	if (err)
		return err;
	rule->previous = rule;
	rule->added_generation = classifier->generation;
	fw_list_add(&classifier->shuffle_lists[list], &rule->shuffle_node);
	classifier->new_chains++;
	classifier->peak = fw_max(classifier->peak, ++classifier->chains);
	/* The rebuild will not come back to a list that it has reached. */
	if (classifier->is_rebuilding && list < classifier->next_list)
		add_to_shadow(tools, classifier, rule);
	return 0;
}

int fw_classifier_add(const struct fw_tools *tools, struct fw_classifier *classifier,
		      struct fw_rule *rule)
{
	struct fw_rule *first = fw_tree_find(&classifier->tree, rule);
	int err = 0;

	tools->scratch->effort = 0;
	rule->classifier = classifier;
	if (first)
		join_chain(first, rule);
	else
		err = add_chain(tools, classifier, rule);
	maybe_rebuild(tools, classifier);
	return err;
}

static void hand_over(struct fw_classifier *classifier, struct fw_rule *first,
		      struct fw_rule *successor)
{
	successor->previous = first->previous;
	successor->added_generation = first->added_generation;
	successor->shadow_generation = first->shadow_generation;
	fw_list_replace(&first->shuffle_node, &successor->shuffle_node);
	if (classifier->cursor == &first->shuffle_node)
		classifier->cursor = &successor->shuffle_node;
	fw_tree_replace(&classifier->tree, first, successor);
	if (is_in_shadow(classifier, first))
		fw_tree_replace(&classifier->shadow, first, successor);
}

static void remove_chain(const struct fw_tools *tools, struct fw_classifier *classifier,
			 struct fw_rule *rule)
{
	struct fw_change change = live_change(tools, classifier);

	fw_tree_remove(&change, rule);
	if (is_in_shadow(classifier, rule)) {
		change = shadow_change(tools, classifier);
		fw_tree_remove(&change, rule);
		classifier->shadow_chains--;
	}
	if (classifier->cursor == &rule->shuffle_node)
		classifier->cursor = rule->shuffle_node.next;
	fw_list_remove(&rule->shuffle_node);
	classifier->new_chains -= rule->added_generation == classifier->generation;
	classifier->chains--;
}

/* @rule->next stays valid, for the frames that are still walking the chain. */
void fw_classifier_remove(const struct fw_tools *tools, struct fw_rule *rule)
{
	struct fw_classifier *classifier = rule->classifier;

	tools->scratch->effort = 0;
	if (!rule->shuffle_node.link) {
		(rule->next ?: fw_tree_find(&classifier->tree, rule))->previous = rule->previous;
		hwcnt_store_release(&rule->previous->next, rule->next);
	} else if (rule->next) {
		hand_over(classifier, rule, rule->next);
	} else {
		remove_chain(tools, classifier, rule);
	}
	promote_repeat(rule);
	maybe_rebuild(tools, classifier);
}
