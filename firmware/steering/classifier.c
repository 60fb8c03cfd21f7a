// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "classifier.h"

/* Enough that a lot of the largest table is no larger than a sample. */
#define LOTS (FW_MAX_RULES / FW_SAMPLE)
/* What one command does for a draft: so many rules, unless it has had to build a fork. */
#define STEPS 12

void fw_classifier_destroy(struct fw_classifier *classifier)
{
	fw_free_tree(classifier->draft.root);
	fw_free(classifier->lots);
}

static struct fw_change live_change(const struct fw_tools *tools, struct fw_classifier *classifier)
{
	return (struct fw_change){ &classifier->tree, tools->workshop, tools->reclaim,
				   FW_UNIT_SCALE };
}

static struct fw_change draft_change(const struct fw_tools *tools, struct fw_classifier *classifier)
{
	u32 scale = classifier->chains * FW_UNIT_SCALE / (classifier->drafted + 1);

	return (struct fw_change){ &classifier->draft, tools->workshop, NULL,
				   fw_max(scale, FW_UNIT_SCALE) };
}

static bool is_drafted(const struct fw_classifier *classifier, const struct fw_rule *rule)
{
	return classifier->is_drafting && rule->drafted == classifier->drafts;
}

static void begin_draft(struct fw_classifier *classifier)
{
	classifier->is_drafting = true;
	classifier->drafts++;
	classifier->drafted = classifier->next_lot = classifier->young = 0;
	classifier->peak = classifier->chains;
}

static void end_draft(const struct fw_tools *tools, struct fw_classifier *classifier, bool is_whole)
{
	unsigned long unused = is_whole ? classifier->tree.root : classifier->draft.root;

	if (is_whole) {
		hwcnt_store_release(&classifier->tree.root, classifier->draft.root);
		classifier->tree.is_overgrown = false;
	}
	fw_retire_tree(tools->reclaim, unused);
	classifier->draft = (struct fw_tree){};
	classifier->is_drafting = false;
	classifier->cursor = NULL;
}

/* Without memory the draft is given up, since the tree in use still works. */
static void add_to_draft(const struct fw_tools *tools, struct fw_classifier *classifier,
			 struct fw_rule *rule)
{
	struct fw_change change = draft_change(tools, classifier);

	if (fw_tree_insert(&change, rule)) {
		end_draft(tools, classifier, false);
		return;
	}
	rule->drafted = classifier->drafts;
	classifier->drafted++;
}

/* There must be one. */
static struct fw_rule *next_to_draft(struct fw_classifier *classifier)
{
	struct fw_node *node = classifier->cursor;

	while (!node)
		node = classifier->lots[classifier->next_lot++].first;
	classifier->cursor = node->next;
	return fw_container_of(node, struct fw_rule, lot_node);
}

static void advance_draft(const struct fw_tools *tools, struct fw_classifier *classifier)
{
	for (u32 step = 0; step < STEPS && !tools->workshop->effort && classifier->is_drafting;
	     step++) {
		if (classifier->drafted == classifier->chains)
			end_draft(tools, classifier, true);
		else
			add_to_draft(tools, classifier, next_to_draft(classifier));
	}
}

/* Whether at least one chain in @share has come since the last draft began. */
static bool has_young(const struct fw_classifier *classifier, u32 share)
{
	return classifier->chains >= FW_BUILD_RULES &&
	       classifier->young * share >= classifier->chains;
}

/* The shares keep the work of drafts in proportion to the changes. */
static void tend(const struct fw_tools *tools, struct fw_classifier *classifier)
{
	bool has_shrunk =
		classifier->peak >= FW_BUILD_RULES && classifier->chains < classifier->peak / 4;

	if (!classifier->is_drafting &&
	    (has_shrunk || has_young(classifier, classifier->tree.is_overgrown ? 8 : 3)))
		begin_draft(classifier);
	advance_draft(tools, classifier);
}

bool fw_classifier_is_untidy(const struct fw_classifier *classifier)
{
	return classifier->is_drafting ||
	       has_young(classifier, classifier->tree.is_overgrown ? FW_MAX_RULES / FW_SAMPLE : 16);
}

bool fw_classifier_tidy(const struct fw_tools *tools, struct fw_classifier *classifier)
{
	if (!fw_classifier_is_untidy(classifier))
		return false;
	if (!classifier->is_drafting)
		begin_draft(classifier);
	tools->workshop->effort = 0;
	advance_draft(tools, classifier);
	return fw_classifier_is_untidy(classifier);
}

static void set_twinned(struct fw_rule *rule)
{
	hwcnt_store(&rule->flags, rule->flags | FW_RULE_TWINNED);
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
	set_twinned(first);
	set_twinned(rule);
	rule->previous = first->previous;
	first->previous = rule;
	mark_repeat(first, rule);
	hwcnt_store_release(&rule->previous->next, rule);
}

static int add_chain(const struct fw_tools *tools, struct fw_classifier *classifier,
		     struct fw_rule *rule)
{
	struct fw_change change = live_change(tools, classifier);
	u32 lot = fw_next_random(&tools->workshop->leaf.random) % LOTS;
	int err;

	if (!classifier->lots)
		classifier->lots = fw_alloc(LOTS * sizeof(*classifier->lots));
	err = classifier->lots ? fw_tree_insert(&change, rule) : -ENOMEM;
	if (err)
		return err;
	rule->previous = rule;
	rule->born = classifier->drafts;
	fw_list_add(&classifier->lots[lot], &rule->lot_node);
	classifier->young++;
	classifier->peak = fw_max(classifier->peak, ++classifier->chains);
	/* A lot that the draft has reached is not gone through again. */
	if (classifier->is_drafting && lot < classifier->next_lot)
		add_to_draft(tools, classifier, rule);
	return 0;
}

int fw_classifier_add(const struct fw_tools *tools, struct fw_classifier *classifier,
		      struct fw_rule *rule)
{
	struct fw_rule *first = fw_tree_find(&classifier->tree, rule);
	int err = 0;

	tools->workshop->effort = 0;
	rule->classifier = classifier;
	if (first)
		join_chain(first, rule);
	else
		err = add_chain(tools, classifier, rule);
	tend(tools, classifier);
	return err;
}

static void hand_over(struct fw_classifier *classifier, struct fw_rule *first, struct fw_rule *heir)
{
	heir->previous = first->previous;
	heir->born = first->born;
	heir->drafted = first->drafted;
	fw_list_replace(&first->lot_node, &heir->lot_node);
	if (classifier->cursor == &first->lot_node)
		classifier->cursor = &heir->lot_node;
	fw_tree_replace(&classifier->tree, first, heir);
	if (is_drafted(classifier, first))
		fw_tree_replace(&classifier->draft, first, heir);
}

static void remove_chain(const struct fw_tools *tools, struct fw_classifier *classifier,
			 struct fw_rule *rule)
{
	struct fw_change change = live_change(tools, classifier);

	fw_tree_remove(&change, rule);
	if (is_drafted(classifier, rule)) {
		change = draft_change(tools, classifier);
		fw_tree_remove(&change, rule);
		classifier->drafted--;
	}
	if (classifier->cursor == &rule->lot_node)
		classifier->cursor = rule->lot_node.next;
	fw_list_remove(&rule->lot_node);
	classifier->young -= rule->born == classifier->drafts;
	classifier->chains--;
}

/* The rule keeps its next, for the frames that are walking the chain. */
void fw_classifier_remove(const struct fw_tools *tools, struct fw_rule *rule)
{
	struct fw_classifier *classifier = rule->classifier;

	tools->workshop->effort = 0;
	if (!rule->lot_node.link) {
		(rule->next ?: fw_tree_find(&classifier->tree, rule))->previous = rule->previous;
		hwcnt_store_release(&rule->previous->next, rule->next);
	} else if (rule->next) {
		hand_over(classifier, rule, rule->next);
	} else {
		remove_chain(tools, classifier, rule);
	}
	promote_repeat(rule);
	tend(tools, classifier);
}
