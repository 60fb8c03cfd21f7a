// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <math.h>

#include "fit.h"

/* Probes speak against a part if so many should have been lost, and hardly any were. */
#define TELLING_LOSSES 8
#define HARDLY_ANY (1.0 / 6)
#define MANY_LOSSES 100
#define CLEARLY_FEWER 0.6
#define MOST_SHARE_AGAINST 0.12
#define FEWEST_LOST_ELSEWHERE 3
#define CHANCE_DEVIATIONS 3
/* Both directions of two cables. */
#define FEW_LINKS 4
/* Chance gives one flow in a hundred or fewer such a score against the loss of its part. */
#define OUTSTANDING_SCORE 4
/* For a part on which only some flows lose, as on one member of a LAG. */
#define FEWEST_LOSSY_FLOWS 4
#define LEAST_LOSSY_SHARE 0.1

/* A router is blamed only if its links lose alike. Otherwise it is some of those. */
bool speaks_against(struct counts counts, double loss, bool is_router)
{
	double expected = (double)counts.sent * loss;

	if (is_router && expected >= MANY_LOSSES)
		return (double)counts.lost < expected * CLEARLY_FEWER;
	return expected >= TELLING_LOSSES && (double)counts.lost < expected * HARDLY_ANY;
}

static bool is_flow_against(const struct search *search, uint32_t flow, double loss,
			    enum part_type type)
{
	const struct counts pair = search->shared_of_pair[search->survey->flows[flow].pair];

	/*
	 * Each link carries some flows of a lossy port, so only pairs show that others are spared.
	 */
	if (type == PART_EVERYTHING && speaks_against(pair, loss, false))
		return true;
	FOR_EACH_IN(part, &search->paths->parts_of_flow, flow)
		if (speaks_against(search->shared[*part], loss, type == PART_ROUTER))
			return true;
	return speaks_against(counts_of(search, flow), loss, false);
}

static bool is_link_of(const struct part *whole, const struct part *link)
{
	if (link->type != PART_LINK)
		return false;
	return whole->type == PART_EVERYTHING || link->from == whole->from ||
	       link->to == whole->from;
}

/* Of a router or of everything: the link that most surely loses more than @whole, or NONE. */
static uint32_t find_worst_link(const struct search *search, uint32_t whole)
{
	const struct paths *paths = search->paths;
	double loss = loss_of(search->open[whole]), most = 0;
	uint32_t worst = NONE;

	for (uint32_t part = 0; part < paths->part_count; part++) {
		const struct counts counts = search->open[part];
		double excess;

		if (!counts.lost || !is_link_of(&paths->parts[whole], &paths->parts[part]))
			continue;
		excess = (loss_of(counts) - loss) * sqrt((double)counts.sent);
		if (excess > most) {
			most = excess;
			worst = part;
		}
	}
	return worst;
}

/*
 * Each link of a router, or of a small fabric, carries some flows of a cable that loses both ways.
 * So all may seem to lose alike, and only the flows that avoid the worst links show otherwise.
 */
static bool is_loss_on_few_links(struct search *search, uint32_t whole, double loss)
{
	uint32_t links[FEW_LINKS];
	bool is_rest_sound = false;
	size_t count = 0;

	while (count < FEW_LINKS && !is_rest_sound) {
		links[count] = find_worst_link(search, whole);
		if (links[count] == NONE)
			break;
		count_fault(search, links[count++], 1);
		/* The rest was picked for losing little, so each link takes more evidence. */
		is_rest_sound = speaks_against(search->open[whole],
					       loss * 2 / fmax((double)count, 2), false);
	}
	while (count)
		count_fault(search, links[--count], -1);
	return is_rest_sound;
}

/* As on one member of a LAG. The many flows beside it may have too few probes each to tell. */
static bool stands_out(struct counts flow, double loss)
{
	return excess_score(flow, loss) >= OUTSTANDING_SCORE;
}

/*
 * Whether the link @other may be why the flows that it shares with @part lose @loss: it loses that
 * much without them too, or it leads to that router and is worth a finding of its own.
 */
static bool may_explain(const struct search *search, uint32_t other, uint32_t part, double loss)
{
	const struct part *link = &search->paths->parts[other], *own = &search->paths->parts[part];
	const struct counts rest = without(search->open[other], search->shared[other]);

	if (link->type != PART_LINK)
		return false;
	if (own->type == PART_ROUTER)
		return link->to == own->from && score_of(search->open[other]) >= search->needed;
	return rest.lost >= FEWEST_LOST_ELSEWHERE && loss_of(rest) >= loss;
}

/*
 * A link of a router with many addresses shows as many, each with a share of the loss. A part
 * further on may have a greater share, but only on the flows that come from those.
 */
bool has_only_others_loss(const struct search *search, uint32_t part, double loss)
{
	struct counts usual = {}, own = {};

	FOR_EACH_IN(flow, &search->paths->flows_of_part, part) {
		const struct counts counts = counts_of(search, *flow);
		bool is_own = true;

		if (search->faults_of_flow[*flow] || stands_out(counts, loss))
			continue;
		usual = with(usual, counts);
		FOR_EACH_IN(other, &search->paths->parts_of_flow, *flow)
			is_own = is_own && !may_explain(search, *other, part, loss);
		if (is_own)
			own = with(own, counts);
	}
	return speaks_against(usual, loss, false) || speaks_against(own, loss, false);
}

/*
 * The links that divide the flows of @own among them. Of everything, those are the links to the
 * ports. Otherwise they come from addresses that were not joined, and so show no way back.
 */
static bool is_branch(const struct paths *paths, const struct part *own, const struct part *link)
{
	if (link->type != PART_LINK)
		return false;
	if (own->type == PART_EVERYTHING)
		return is_port(paths, link->to);
	return link->to == own->from && find_link(paths, link->to, link->from) == NONE;
}

/*
 * Whether far more branches of @part have no loss than chance allows. Each of them may have too few
 * probes to tell.
 */
static bool spares_branches(const struct search *search, uint32_t part, double loss)
{
	const struct paths *paths = search->paths;
	double spared = 0, by_chance = 0, variance = 0;

	for (uint32_t link = 0; link < paths->part_count; link++) {
		double expected = (double)search->shared[link].sent * loss, chance_of_none;

		if (!is_branch(paths, &paths->parts[part], &paths->parts[link]))
			continue;
		chance_of_none = exp(-expected);
		by_chance += expected * chance_of_none;
		variance += expected * expected * chance_of_none * (1 - chance_of_none);
		if (!search->shared[link].lost)
			spared += expected;
	}
	return spared >= TELLING_LOSSES &&
	       spared > MOST_SHARE_AGAINST * (double)search->open[part].lost &&
	       spared > by_chance + CHANCE_DEVIATIONS * sqrt(variance);
}

/* One flow may have too few probes to tell, so those that share another part are pooled too. */
bool loses_evenly(struct search *search, uint32_t part)
{
	double loss = loss_of(search->open[part]);
	enum part_type type = search->paths->parts[part].type;
	uint64_t against = 0;
	bool is_even;

	share_flows(search, part, 1);
	FOR_EACH_IN(flow, &search->paths->flows_of_part, part)
		if (!search->faults_of_flow[*flow] && is_flow_against(search, *flow, loss, type))
			against += counts_of(search, *flow).sent;
	is_even = (double)against <= MOST_SHARE_AGAINST * (double)search->open[part].sent;
	if (is_even && (type == PART_LINK || type == PART_ROUTER))
		is_even = !has_only_others_loss(search, part, loss);
	if (is_even && type != PART_SENDER && type != PART_RECEIVER)
		is_even = !spares_branches(search, part, loss);
	share_flows(search, part, -1);
	if (is_even && (type == PART_ROUTER || type == PART_EVERYTHING))
		return !is_loss_on_few_links(search, part, loss);
	return is_even;
}

bool is_lossy(const struct search *search, uint32_t flow)
{
	return !search->faults_of_flow[flow] &&
	       score_of(counts_of(search, flow)) >= needed_score(search->survey->flow_count);
}

/* Flows between several ports must lose, or their own links would explain them as well. */
bool loses_partly(struct search *search, uint32_t part)
{
	const struct part *link = &search->paths->parts[part];
	const struct probe_flow *first = NULL;
	bool has_other_pair = false;
	size_t lossy = 0, flows = 0;

	if (link->type != PART_LINK || is_port(search->paths, link->from) ||
	    is_port(search->paths, link->to))
		return false;
	FOR_EACH_IN(flow, &search->paths->flows_of_part, part) {
		const struct probe_flow *id = &search->survey->flows[*flow].id;

		flows += !search->faults_of_flow[*flow];
		if (!is_lossy(search, *flow))
			continue;
		lossy++;
		first = first ? first : id;
		has_other_pair |= id->from != first->from || id->to != first->to;
	}
	return has_other_pair && lossy >= FEWEST_LOSSY_FLOWS &&
	       (double)lossy >= LEAST_LOSSY_SHARE * (double)flows;
}
