/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A table of rules: a tree that frames search, and now and then a draft of its successor.
 *
 * A command rebuilds only small parts of a tree, so a table that grows or changes much needs a new
 * one. Each command moves a few rules to the draft. They come in random order, so that each fork
 * there is made from a fair sample of what it will hold. One store then puts the draft in use.
 */
#ifndef FW_CLASSIFIER_H
#define FW_CLASSIFIER_H

#include "tree.h"

/* Empty when zeroed. All calls need the device's mutex. */
struct fw_classifier {
	struct fw_tree tree;
	u8 gap[FW_CACHE_LINE]; /* frames read the above, and commands write the rest */

	u32 chains;
	u32 peak; /* of the chains, since the last draft began */
	u32 young; /* the chains that have come since then */
	struct fw_list *lots; /* each chain is in a random one */

	u32 drafts; /* that have begun */
	bool is_drafting;
	struct fw_tree draft;
	u32 drafted;
	u32 next_lot;
	struct fw_node *cursor;
};

/* What the classifiers of a device share. */
struct fw_tools {
	struct fw_workshop *workshop;
	struct fw_reclaim *reclaim;
};

/* After the last rule has gone. */
void fw_classifier_destroy(struct fw_classifier *classifier);

/* A removed rule stays in use for a grace period. */
int fw_classifier_add(const struct fw_tools *tools, struct fw_classifier *classifier,
		      struct fw_rule *rule);
void fw_classifier_remove(const struct fw_tools *tools, struct fw_rule *rule);

/* Whether a new tree would be worth its work, once commands have paused. */
bool fw_classifier_is_untidy(const struct fw_classifier *classifier);
/* Does a little of that work. Returns false when there is none left, or no memory for it. */
bool fw_classifier_tidy(const struct fw_tools *tools, struct fw_classifier *classifier);

#endif
