/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Files or lanes whose clocks are known against each other, directly or through others. */
#ifndef CLOCKS_GROUPS_H
#define CLOCKS_GROUPS_H

#include "pairs.h"

struct member {
	u32 leader; /* the lowest number in its group */
	struct clock_map map; /* to the leader's clock */
};

/* The pairs with the most matches decide. For free(), or NULL if memory runs out. */
struct member *groups_form(u32 count, const struct pairs *pairs, bool only_firm);

#endif
