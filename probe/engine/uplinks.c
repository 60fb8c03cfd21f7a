// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Finds a leaf that routes over fewer uplinks than its peers. No probe is lost to that. */
#include <math.h>

#include "sets.h"
#include "tracing.h"
#include "verdicts.h"

/* The odds that chance keeps all of a run's flows off some working uplink. */
#define ODDS_OF_MISSING 1e-4
#define CHANCE_DEVIATIONS 5
#define MOST_UPLINKS 1024

struct leaf {
	uint32_t rail;
	uint32_t answered; /* flows whose second router has answered */
	uint32_t unanswered;
	uint32_t uplinks; /* the addresses of those routers */
};

static void count_uplinks(const struct judging *judging, struct leaf *leaves)
{
	struct survey *survey = judging->survey;
	struct table seen = {};

	for (size_t i = 0; i < survey->flow_count; i++) {
		const struct flow *flow = &survey->flows[i];
		uint32_t known = seen.count, node;

		if (flow->traced_hops < 3 || !is_traced(flow) ||
		    judging->paths->routers.is_bond[flow->id.from])
			continue;
		node = router_at(survey, &judging->paths->routers, flow, 0);
		leaves[node].rail = survey->rails[flow->id.from];
		if (flow->answers[1] == NONE) {
			leaves[node].unanswered++;
			continue;
		}
		leaves[node].answered++;
		survey->out_of_memory |=
			table_number(&seen, (struct table_key){ { node, flow->answers[1] } }) ==
			NONE;
		leaves[node].uplinks += seen.count - known;
	}
	table_free(&seen);
}

/* A router that gives no answer would look like a missing one, but would have its share of flows.
 */
static bool is_counted(const struct leaf *leaf)
{
	double share = (double)(leaf->answered + leaf->unanswered) / (leaf->uplinks + 1);

	if (leaf->unanswered && leaf->unanswered > share - CHANCE_DEVIATIONS * sqrt(share))
		return false;
	return leaf->answered && leaf->uplinks < MOST_UPLINKS;
}

/* What more than half of the rail's other leaves have, or 0. */
static uint32_t find_norm(const struct leaf *leaves, const uint32_t *counted, size_t count,
			  const struct leaf *own)
{
	uint32_t votes[MOST_UPLINKS] = {}, peers = 0, norm = 0;

	for (size_t i = 0; i < count; i++) {
		const struct leaf *leaf = &leaves[counted[i]];

		if (leaf == own || leaf->rail != own->rail)
			continue;
		peers++;
		if (++votes[leaf->uplinks] > votes[norm])
			norm = leaf->uplinks;
	}
	return 2 * votes[norm] > peers ? norm : 0;
}

/* The one router that other leaves with this leaf's spines send to, and it does not. */
static uint32_t find_missing_end(const struct paths *paths, uint32_t leaf, bool *is_peer)
{
	const struct routers *routers = &paths->routers;
	uint32_t found = NONE;

	for (size_t i = 0; i < paths->part_count; i++) {
		const struct part *link = &paths->parts[i];

		if (link->type == PART_LINK && link->from < routers->first_address &&
		    !is_port(paths, link->from) && link->to >= routers->first_address &&
		    find_link(paths, leaf, link->to) != NONE)
			is_peer[link->from] = true;
	}
	for (size_t i = 0; i < paths->part_count; i++) {
		const struct part *link = &paths->parts[i];

		if (link->type != PART_LINK || !is_peer[link->from] || is_port(paths, link->to) ||
		    has_unknown_end(paths, link) || find_link(paths, leaf, link->to) != NONE)
			continue;
		if (link->address != NONE || (found != NONE && found != link->to))
			return routers->dead_end;
		found = link->to;
	}
	return found == NONE ? routers->dead_end : found;
}

static void report(const struct judging *judging, uint32_t node, uint32_t uplinks, uint32_t norm)
{
	const struct routers *routers = &judging->paths->routers;
	bool *is_peer = allocate(judging->survey, routers->node_count, sizeof(*is_peer));
	struct ends link = { node, routers->dead_end, NONE };
	struct phrase text;

	if (is_peer && uplinks + 1 == norm)
		link.to = find_missing_end(judging->paths, node, is_peer);
	free(is_peer);
	text = phrase_format("its flows leave by %s, and those of most other leaves by %u",
			     count_of(uplinks, "uplink").chars, norm);
	if (link.to != routers->dead_end)
		text = phrase_format("%s; none goes to %s", text.chars,
				     node_name(judging, link.to));
	report_links(
		judging,
		(struct hwcnt_finding){
			.severity = HWCNT_WARNING,
			.kind = "uplinks_missing",
			.cause = "unknown",
			.text = text.chars,
			.advice = "Look for an uplink of that leaf that is down, or whose routing "
				  "session is.",
			.place = phrase_format("switch %s", node_name(judging, node)).chars },
		&link, 1);
}

void judge_uplinks(const struct judging *judging)
{
	size_t nodes = judging->paths->routers.first_address, count = 0;
	struct leaf *leaves = allocate(judging->survey, nodes, sizeof(*leaves));
	uint32_t *counted = allocate(judging->survey, nodes, sizeof(*counted));

	if (leaves && counted) {
		count_uplinks(judging, leaves);
		for (uint32_t node = 0; node < nodes; node++)
			if (is_counted(&leaves[node]))
				counted[count++] = node;
	}
	for (size_t i = 0; i < count; i++) {
		const struct leaf *leaf = &leaves[counted[i]];
		uint32_t norm = find_norm(leaves, counted, count, leaf);

		if (leaf->uplinks < norm &&
		    (double)count * norm * pow(1 - 1.0 / norm, leaf->answered) < ODDS_OF_MISSING)
			report(judging, counted[i], leaf->uplinks, norm);
	}
	free(counted);
	free(leaves);
}
