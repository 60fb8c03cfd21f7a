// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "alternatives.h"
#include "fit.h"

static bool is_like(const struct part *a, const struct part *b)
{
	bool is_a_port = a->type == PART_SENDER || a->type == PART_RECEIVER;

	return a->type == b->type ||
	       (is_a_port && (b->type == PART_SENDER || b->type == PART_RECEIVER));
}

static bool has_sure_path(const struct paths *paths, uint32_t flow)
{
	FOR_EACH_IN(part, &paths->parts_of_flow, flow)
		if (paths->parts[*part].type == PART_LINK &&
		    has_unknown_end(paths, &paths->parts[*part]))
			return false;
	return true;
}

/* A link loses traces too, so the one before it seems to have flows that it has not. */
static struct counts count_sure_flows(const struct search *search, uint32_t part)
{
	struct counts sure = {};

	FOR_EACH_IN(flow, &search->paths->flows_of_part, part) {
		if (!search->faults_of_flow[*flow] && has_sure_path(search->paths, *flow))
			sure = with(sure, counts_of(search, *flow));
	}
	return score_of(sure) >= search->needed ? sure : search->open[part];
}

/* Whatever its traces have missed, a flow's ports and their leaves are known. */
static bool may_cross(const struct search *search, uint32_t index, uint32_t part)
{
	const struct paths *paths = search->paths;
	const struct routers *routers = &paths->routers;
	const struct flow *flow = &search->survey->flows[index];
	const struct part *link = &paths->parts[part];

	if (crosses(paths, index, part))
		return true;
	if (has_sure_path(paths, index) || is_port(paths, link->from))
		return false;
	if (is_port(paths, link->to))
		return link->to == flow->id.to;
	if (link->from < routers->first_address &&
	    link->from != router_at(search->survey, routers, flow, 0))
		return false;
	return link->to >= routers->first_address ||
	       link->to == router_at(search->survey, routers, flow, flow->traced_hops - 1);
}

/* Whether flows of @best that cannot cross @part hold a finding's worth of its loss. */
static bool leaves_loss(const struct search *search, uint32_t best, uint32_t part)
{
	struct counts rest = {};

	if (search->paths->parts[part].type != PART_LINK)
		return false;
	FOR_EACH_IN(flow, &search->paths->flows_of_part, best) {
		if (!search->faults_of_flow[*flow] && !may_cross(search, *flow, part))
			rest = with(rest, counts_of(search, *flow));
	}
	return score_of(rest) >= search->needed;
}

/* Whether the flows of @part that surely avoid @best pass, although @best loses @loss. */
static bool passes_others(const struct search *search, uint32_t best, uint32_t part, double loss)
{
	const struct paths *paths = search->paths;
	struct counts others = {};

	FOR_EACH_IN(flow, &paths->flows_of_part, part)
		if (!search->faults_of_flow[*flow] && has_sure_path(paths, *flow) &&
		    !crosses(paths, *flow, best))
			others = with(others, counts_of(search, *flow));
	return speaks_against(others, loss, false);
}

/* An alternative has a score as good, from the same lost probes. */
void add_alternatives(struct search *search, struct fault *fault)
{
	const struct paths *paths = search->paths;
	uint32_t best = fault->parts[0];
	const struct counts counts = count_sure_flows(search, best);
	double score = score_of(counts);

	share_flows(search, best, 1);
	for (uint32_t part = 0; part < paths->part_count; part++)
		if (part != best && 2 * search->shared[part].lost > counts.lost &&
		    is_like(&paths->parts[best], &paths->parts[part]) &&
		    score_of(search->open[part]) >= score - AMBIGUOUS_SCORE &&
		    !leaves_loss(search, best, part) &&
		    !passes_others(search, best, part, loss_of(counts)))
			add_part(search, fault, part);
	share_flows(search, best, -1);
}
