/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Changes a tree of forks and leaves, under the device's mutex. Each change is one store that
 * replaces a part by one with the same rules and one more or less. So a frame meets each rule that
 * stays exactly once.
 */
#ifndef FW_TREE_H
#define FW_TREE_H

#include "build.h"

/* Empty when zeroed. */
struct fw_tree {
	unsigned long root;
	bool is_overgrown; /* some part that is too large to rebuild has outgrown its fork */
};

struct fw_change {
	struct fw_tree *tree;
	struct fw_build_scratch *scratch;
	struct fw_reclaim *reclaim; /* NULL if no frame can be in the tree */
	u32 scale; /* see FW_UNIT_SCALE. More than 1 while a shadow tree fills */
};

/* The duplicate of @rule that the tree holds, or NULL. */
struct fw_rule *fw_tree_find(struct fw_tree *tree, const struct fw_rule *rule);
/* The tree must hold no duplicate of @rule. */
int fw_tree_insert(const struct fw_change *change, struct fw_rule *rule);
/* Puts a duplicate in the place of @rule. Neither this nor a removal needs memory. */
void fw_tree_replace(struct fw_tree *tree, const struct fw_rule *rule, struct fw_rule *duplicate);
void fw_tree_remove(const struct fw_change *change, const struct fw_rule *rule);

#endif
