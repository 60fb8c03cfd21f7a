/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A table of rules: a tree that frames search, and now and then a shadow tree that will replace it.
 *
 * A command rebuilds only small parts of a tree, so a table that grows or changes much needs a new
 * one. Each command moves a few rules to the shadow tree. They come in random order, so that each
 * fork there is made from a fair sample of what it will hold. One store then puts it in use.
 */
#ifndef FW_CLASSIFIER_H
#define FW_CLASSIFIER_H

#include "tree.h"

/* Empty when zeroed. All calls need the device's mutex. */
struct fw_classifier {
	struct fw_tree tree;
	u8 gap[FW_CACHE_LINE]; /* frames read the above, and commands write the rest */

	u32 chains; /* a chain is the rules that have one priority, value and mask */
	u32 peak; /* of the chains, since the last rebuild began */
	u32 new_chains; /* the chains that have come since then */
	/* Each chain is on a random one of these lists, so walking them shuffles the chains. */
	struct fw_list *shuffle_lists;

	u32 generation; /* counts the rebuilds that have begun */
	bool is_rebuilding;
	struct fw_tree shadow;
	u32 shadow_chains;
	u32 next_list;
	struct fw_node *cursor; /* the next chain for the shadow tree, or NULL between lists */
};

/* What the classifiers of a device share. */
struct fw_tools {
	struct fw_build_scratch *scratch;
	struct fw_reclaim *reclaim;
};

/* After the last rule has gone. */
void fw_classifier_destroy(struct fw_classifier *classifier);

/* A removed rule stays in use for a grace period. */
int fw_classifier_add(const struct fw_tools *tools, struct fw_classifier *classifier,
		      struct fw_rule *rule);
void fw_classifier_remove(const struct fw_tools *tools, struct fw_rule *rule);

/* Whether a new tree would be worth its work, once commands have paused. */
bool fw_classifier_needs_rebuild(const struct fw_classifier *classifier);
/* Does a little of that work. Returns false when there is none left, or no memory for it. */
bool fw_classifier_rebuild_some(const struct fw_tools *tools, struct fw_classifier *classifier);

#endif
