// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdlib.h>
#include <sys/param.h>

#include "groups.h"

/* Far beyond any clock. It keeps a long chain of absurd ones within 64 bits. */
#define STEEPEST_CHAIN 0.1

static struct clock_map invert(struct clock_map map)
{
	return (struct clock_map){ map.anchor_ns + map.shift_ns, -map.shift_ns,
				   -map.slope / (1 + map.slope) };
}

static struct clock_map compose(struct clock_map first, struct clock_map then)
{
	double slope = first.slope + then.slope + first.slope * then.slope;
	u64 mapped_ns = clock_map_apply(&then, first.anchor_ns + first.shift_ns);

	return (struct clock_map){ first.anchor_ns, mapped_ns - first.anchor_ns,
				   MAX(-STEEPEST_CHAIN, MIN(slope, STEEPEST_CHAIN)) };
}

static void join(struct member *members, u32 count, const struct pair *pair)
{
	struct member a = members[pair->a], b = members[pair->b];
	struct clock_map map = compose(compose(invert(b.map), pair->map), a.map);
	u32 kept = MIN(a.leader, b.leader), ended = MAX(a.leader, b.leader);

	if (kept == b.leader)
		map = invert(map);
	for (struct member *each = members; each < members + count; each++)
		if (each->leader == ended)
			*each = (struct member){ kept, compose(each->map, map) };
}

struct member *groups_form(u32 count, const struct pairs *pairs, bool only_firm)
{
	struct member *members = calloc(count, sizeof(*members));

	if (!members)
		return NULL;
	for (u32 i = 0; i < count; i++)
		members[i].leader = i;
	for (const struct pair *pair = pairs->all; pair < pairs->all + pairs->count; pair++)
		if (pair->fits && (pair->is_firm || !only_firm) &&
		    members[pair->a].leader != members[pair->b].leader)
			join(members, count, pair);
	return members;
}
