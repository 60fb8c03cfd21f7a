// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Finds a leaf that routes over fewer uplinks than its peers. No probe is lost to that. */
#include <math.h>

#include "tracing.h"
#include "util/array.h"
#include "verdicts.h"

/* The odds that chance keeps all of a run's flows off some working uplink. */
#define ODDS_OF_MISSING 1e-4
#define CHANCE_DEVIATIONS 5
#define MOST_UPLINKS 1024

struct uplink {
	uint32_t address; /* of the second router */
	uint64_t ports; /* a bit for each port that has seen it, by its index modulo 64 */
};

struct leaf {
	uint32_t rail;
	uint32_t answered; /* flows whose second router has answered */
	uint32_t unanswered;
	struct uplink *seen;
	size_t uplinks; /* in @seen. Some may be addresses of one */
	uint32_t sure_uplinks;
	bool is_transit; /* for other leaves, as a spine with a host is, or a router of a ring */
};

static void see_uplink(struct survey *survey, struct leaf *leaf, const struct flow *flow)
{
	size_t i = 0;

	while (i < leaf->uplinks && leaf->seen[i].address != flow->answers[1])
		i++;
	if (i == leaf->uplinks && !APPEND(leaf->seen, leaf->uplinks)) {
		survey->out_of_memory = true;
		return;
	}
	leaf->seen[i].address = flow->answers[1];
	leaf->seen[i].ports |= UINT64_C(1) << flow->id.from % 64;
}

/* A router with parallel links may answer each port from another address, whichever it came by. */
static uint32_t count_sure_uplinks(const struct leaf *leaf)
{
	uint32_t count = 0;

	for (size_t i = 0; i < leaf->uplinks; i++) {
		size_t apart = 0;

		while (apart < i && leaf->seen[apart].ports & leaf->seen[i].ports)
			apart++;
		count += apart == i;
	}
	return count;
}

static void count_uplinks(const struct judging *judging, struct leaf *leaves)
{
	const struct routers *routers = &judging->paths->routers;
	struct survey *survey = judging->survey;

	for (size_t i = 0; i < survey->flow_count; i++) {
		const struct flow *flow = &survey->flows[i];
		struct leaf *leaf;

		if (flow->traced_hops < 3 || !is_traced(flow))
			continue;
		for (unsigned int hop = 1; hop + 1 < flow->traced_hops; hop++) {
			uint32_t node = router_at(survey, routers, flow, hop);

			if (node < routers->first_address)
				leaves[node].is_transit = true;
		}
		leaf = &leaves[router_at(survey, routers, flow, 0)];
		leaf->rail = survey->rails[flow->id.from];
		if (flow->answers[1] == NONE) {
			leaf->unanswered++;
			continue;
		}
		leaf->answered++;
		see_uplink(survey, leaf, flow);
	}
	for (uint32_t node = 0; node < routers->first_address; node++)
		leaves[node].sure_uplinks = count_sure_uplinks(&leaves[node]);
}

/*
 * A router that gives no answer would look like a missing one, but would have its share of flows.
 */
static bool has_all_answers(const struct leaf *leaf)
{
	double share = (leaf->answered + leaf->unanswered) / ((double)leaf->uplinks + 1);

	return !leaf->unanswered || leaf->unanswered <= share - CHANCE_DEVIATIONS * sqrt(share);
}

static bool is_counted(const struct leaf *leaf)
{
	return leaf->answered && leaf->uplinks < MOST_UPLINKS && !leaf->is_transit;
}

struct norm {
	uint32_t peers; /* the rail's other leaves */
	uint32_t uplinks; /* what more than half of those have, or 0 */
};

static struct norm find_norm(const struct leaf *leaves, const uint32_t *counted, size_t count,
			     const struct leaf *own)
{
	uint32_t votes[MOST_UPLINKS] = {};
	struct norm norm = {};

	for (size_t i = 0; i < count; i++) {
		const struct leaf *leaf = &leaves[counted[i]];

		if (leaf == own || leaf->rail != own->rail)
			continue;
		norm.peers++;
		if (++votes[leaf->sure_uplinks] > votes[norm.uplinks])
			norm.uplinks = leaf->sure_uplinks;
	}
	if (2 * votes[norm.uplinks] <= norm.peers)
		norm.uplinks = 0;
	return norm;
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

static void report(const struct judging *judging, uint32_t node, size_t uplinks, struct norm norm)
{
	const struct routers *routers = &judging->paths->routers;
	bool *is_peer = allocate(judging->survey, routers->node_count, sizeof(*is_peer));
	struct ends link = { node, routers->dead_end, NONE };
	struct phrase text;

	if (is_peer && uplinks + 1 == norm.uplinks)
		link.to = find_missing_end(judging->paths, node, is_peer);
	free(is_peer);
	text = phrase_format(
		"its flows leave by %s, and those of %s by %u", count_of(uplinks, "uplink").chars,
		norm.peers == 1 ? "the other leaf" : "most other leaves", norm.uplinks);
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
		const struct norm norm = find_norm(leaves, counted, count, leaf);

		/* With no third leaf to go to, the peer stops using that spine too. */
		judging->picture->result->coverage.has_two_leaves |= norm.peers == 1;
		if (leaf->uplinks < norm.uplinks && has_all_answers(leaf) &&
		    (double)count * norm.uplinks * pow(1 - 1.0 / norm.uplinks, leaf->answered) <
			    ODDS_OF_MISSING)
			report(judging, counted[i], leaf->uplinks, norm);
	}
	for (size_t node = 0; leaves && node < nodes; node++)
		free(leaves[node].seen);
	free(counted);
	free(leaves);
}
