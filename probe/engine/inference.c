// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <math.h>
#include <string.h>

#include "inference.h"
#include "likelihood.h"
#include "util/array.h"

/* A part whose score is within this of the best may be the one, at odds of 400 to 1 or better. */
#define AMBIGUOUS_SCORE 6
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

struct candidate {
	double score;
	uint32_t part;
};

struct search {
	struct survey *survey;
	const struct paths *paths;
	struct diagnosis *diagnosis;
	bool is_other_class;
	size_t first_fault; /* of this class */
	double needed;
	uint16_t *faults_of_flow;
	struct counts *open; /* of each part: its flows that cross no fault */
	struct counts *shared; /* scratch, and otherwise zeros */
	struct counts *shared_of_pair; /* likewise */
	struct candidate *candidates;
};

static struct counts counts_of(const struct search *search, uint32_t index)
{
	const struct flow *flow = &search->survey->flows[index];

	if (search->is_other_class)
		return (struct counts){ flow->sent[PROBE_OTHER_CLASS],
					flow->lost[PROBE_OTHER_CLASS] };
	return (struct counts){ (uint64_t)flow->sent[PROBE_SMALL] + flow->sent[PROBE_LARGE],
				(uint64_t)flow->lost[PROBE_SMALL] + flow->lost[PROBE_LARGE] };
}

/* @sign is 1 or -1. */
static void spread(const struct search *search, struct counts *sums, uint32_t flow,
		   struct counts counts, int sign)
{
	FOR_EACH_IN(part, &search->paths->parts_of_flow, flow) {
		sums[*part].sent += sign * counts.sent;
		sums[*part].lost += sign * counts.lost;
	}
}

/* @change is 1 or -1. */
static void count_fault(struct search *search, uint32_t part, int change)
{
	if (part == NONE)
		return;
	FOR_EACH_IN(flow, &search->paths->flows_of_part, part) {
		bool was_open = !search->faults_of_flow[*flow];

		search->faults_of_flow[*flow] += change;
		if (was_open != !search->faults_of_flow[*flow])
			spread(search, search->open, *flow, counts_of(search, *flow), -change);
	}
}

/* A flow whose trace got no answer from one end of a link may cross that link too. */
static void count_unsure(struct search *search, const struct part *link, int change)
{
	const struct paths *paths = search->paths;

	if (!is_between_routers(paths, link))
		return;
	for (uint32_t node = paths->routers.first_silent; node < paths->routers.dead_end; node++) {
		count_fault(search, find_link(paths, link->from, node), change);
		count_fault(search, find_link(paths, node, link->to), change);
	}
}

/* A flow's leaves are known with no answer, but any other router may be missing from its trace. */
static void count_with_unsure(struct search *search, uint32_t part, int change)
{
	const struct paths *paths = search->paths;
	const struct part *own = &paths->parts[part];

	count_fault(search, part, change);
	count_unsure(search, own, change);
	if (own->type != PART_ROUTER || own->from < paths->routers.first_address)
		return;
	for (size_t i = 0; i < paths->part_count; i++)
		if (paths->parts[i].to == own->from)
			count_unsure(search, &paths->parts[i], change);
}

static void set_aside(struct search *search, uint32_t part)
{
	count_with_unsure(search, part, 1);
}

static void take_back(struct search *search, uint32_t part)
{
	count_with_unsure(search, part, -1);
}

/* A router is blamed only if its links lose alike. Otherwise it is some of those. */
static bool speaks_against(struct counts counts, double loss, bool is_router)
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

static void share_flows(struct search *search, uint32_t part, int sign)
{
	FOR_EACH_IN(flow, &search->paths->flows_of_part, part) {
		struct counts *pair = &search->shared_of_pair[search->survey->flows[*flow].pair];
		const struct counts counts = counts_of(search, *flow);

		if (search->faults_of_flow[*flow])
			continue;
		spread(search, search->shared, *flow, counts, sign);
		pair->sent += sign * counts.sent;
		pair->lost += sign * counts.lost;
	}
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
static bool has_only_others_loss(const struct search *search, uint32_t part, double loss)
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
static bool loses_evenly(struct search *search, uint32_t part)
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

static bool is_lossy(const struct search *search, uint32_t flow)
{
	return !search->faults_of_flow[flow] &&
	       score_of(counts_of(search, flow)) >= needed_score(search->survey->flow_count);
}

/* Flows between several ports must lose, or their own links would explain them as well. */
static bool loses_partly(struct search *search, uint32_t part)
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

/* Of equals, a link comes before a router, and that before the whole. */
static double rank_of(const struct search *search, uint32_t part)
{
	double score = score_of(search->open[part]);
	enum part_type type = search->paths->parts[part].type;

	if (score < search->needed)
		return 0;
	if (type == PART_EVERYTHING)
		return score - AMBIGUOUS_SCORE - 2;
	return type == PART_ROUTER ? score - AMBIGUOUS_SCORE - 1 : score;
}

static int compare_candidates(const void *first, const void *second)
{
	const struct candidate *a = first, *b = second;

	if (a->score != b->score)
		return a->score < b->score ? 1 : -1;
	return (a->part > b->part) - (a->part < b->part);
}

static size_t list_candidates(struct search *search)
{
	size_t count = 0;

	for (uint32_t part = 0; part < search->paths->part_count; part++) {
		double rank = search->open[part].lost ? rank_of(search, part) : 0;

		if (rank > 0)
			search->candidates[count++] = (struct candidate){ rank, part };
	}
	qsort(search->candidates, count, sizeof(*search->candidates), compare_candidates);
	return count;
}

static bool add_part(struct search *search, struct fault *fault, uint32_t part)
{
	uint32_t *slot = APPEND(fault->parts, fault->part_count);

	if (slot)
		*slot = part;
	search->survey->out_of_memory |= !slot;
	return slot;
}

static bool fits(struct search *search, uint32_t part, bool is_partial)
{
	return is_partial ? loses_partly(search, part) : loses_evenly(search, part);
}

/* In a small fabric, too few probes may avoid a part to show that a slight loss is its own. */
static uint32_t widen(struct search *search, uint32_t part)
{
	uint32_t everything = find_everything(search->paths);
	double loss = loss_of(search->open[part]);

	if (loss >= LEAST_LOSS_EVERYWHERE || !rank_of(search, everything) ||
	    speaks_against(without(search->open[everything], search->open[part]), loss, false))
		return part;
	return loses_evenly(search, everything) ? everything : part;
}

/* A slight loss on a router or everywhere must not hide a part within it that loses far more. */
static uint32_t narrow_down(struct search *search, uint32_t part)
{
	enum part_type type = search->paths->parts[part].type;
	double best = search->needed;
	uint32_t worst = part;

	if (type != PART_ROUTER && type != PART_EVERYTHING)
		return part;
	share_flows(search, part, 1);
	for (uint32_t inner = 0; inner < search->paths->part_count; inner++) {
		const struct counts rest = without(search->open[part], search->shared[inner]);
		double score = excess_score(search->shared[inner], loss_of(rest));

		if (score > best && rest.sent >= search->shared[inner].sent) {
			best = score;
			worst = inner;
		}
	}
	share_flows(search, part, -1);
	if (worst == part || !rank_of(search, worst) || !loses_evenly(search, worst))
		return part;
	return worst;
}

/* Returns false if there is none left. */
static bool blame_best(struct search *search, bool is_partial)
{
	struct diagnosis *diagnosis = search->diagnosis;
	size_t count = diagnosis->fault_count < MOST_FAULTS ? list_candidates(search) : 0;

	for (size_t i = 0; i < count; i++) {
		struct fault *fault = &diagnosis->faults[diagnosis->fault_count];
		uint32_t part = search->candidates[i].part;

		if (!fits(search, part, is_partial))
			continue;
		if (!is_partial)
			part = narrow_down(search, widen(search, part));
		*fault = (struct fault){ .loss_when_blamed = loss_of(search->open[part]),
					 .is_other_class = search->is_other_class,
					 .is_partial = is_partial };
		if (!add_part(search, fault, part))
			return false;
		diagnosis->fault_count++;
		set_aside(search, part);
		return true;
	}
	return false;
}

static bool crosses(const struct paths *paths, uint32_t flow, uint32_t part)
{
	FOR_EACH_IN(crossed, &paths->parts_of_flow, flow)
		if (*crossed == part)
			return true;
	return false;
}

static bool has_most_flows_of(const struct paths *paths, uint32_t outer, uint32_t inner)
{
	size_t count = 0;

	FOR_EACH_IN(flow, &paths->flows_of_part, inner)
		count += crosses(paths, *flow, outer);
	return 2 * count > list_length(&paths->flows_of_part, inner);
}

/* Counts the later faults that have most flows of @fault by @change. Returns their loss. */
static double count_outer_faults(struct search *search, const struct fault *fault, int change)
{
	const struct fault *end = search->diagnosis->faults + search->diagnosis->fault_count;
	double loss = 0;

	for (const struct fault *later = fault + 1; later < end; later++) {
		if (later->is_partial ||
		    !has_most_flows_of(search->paths, later->parts[0], fault->parts[0]))
			continue;
		count_with_unsure(search, later->parts[0], change);
		loss += later->loss_when_blamed;
	}
	return loss;
}

static bool is_nested(struct search *search, const struct fault *fault)
{
	double around = count_outer_faults(search, fault, -1);
	double score = excess_score(search->open[fault->parts[0]], around);

	count_outer_faults(search, fault, 1);
	return score >= search->needed;
}

static bool is_left_with_others_loss(struct search *search, const struct fault *fault)
{
	uint32_t part = fault->parts[0];
	bool is_others;

	if (fault->is_partial || search->paths->parts[part].type != PART_LINK)
		return false;
	share_flows(search, part, 1);
	is_others = has_only_others_loss(search, part, loss_of(search->open[part]));
	share_flows(search, part, -1);
	return is_others;
}

/* A later fault may explain most of what an earlier one was blamed for. */
static void drop_needless(struct search *search)
{
	struct diagnosis *diagnosis = search->diagnosis;
	size_t kept = search->first_fault;

	for (size_t i = search->first_fault; i < diagnosis->fault_count; i++) {
		struct fault *fault = &diagnosis->faults[i];

		take_back(search, fault->parts[0]);
		if (score_of(search->open[fault->parts[0]]) < search->needed) {
			fault->is_nested = is_nested(search, fault);
			if (!fault->is_nested) {
				free(fault->parts);
				continue;
			}
		} else if (is_left_with_others_loss(search, fault)) {
			free(fault->parts);
			continue;
		}
		set_aside(search, fault->parts[0]);
		diagnosis->faults[kept++] = *fault;
	}
	diagnosis->fault_count = kept;
}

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
		if (!search->faults_of_flow[*flow] && has_sure_path(search->paths, *flow)) {
			sure.sent += counts_of(search, *flow).sent;
			sure.lost += counts_of(search, *flow).lost;
		}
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
		if (!search->faults_of_flow[*flow] && !may_cross(search, *flow, part)) {
			rest.sent += counts_of(search, *flow).sent;
			rest.lost += counts_of(search, *flow).lost;
		}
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
static void add_alternatives(struct search *search, struct fault *fault)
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

static void describe(struct search *search, struct fault *fault)
{
	if (fault->is_nested)
		count_outer_faults(search, fault, -1);
	take_back(search, fault->parts[0]);
	add_alternatives(search, fault);
	FOR_EACH_IN(index, &search->paths->flows_of_part, fault->parts[0]) {
		const struct flow *flow = &search->survey->flows[*index];

		if (search->faults_of_flow[*index] ||
		    (fault->is_partial && !is_lossy(search, *index)))
			continue;
		for (int kind = 0; kind < PROBE_KINDS; kind++) {
			fault->counts[kind].sent += flow->sent[kind];
			fault->counts[kind].lost += flow->lost[kind];
		}
	}
	set_aside(search, fault->parts[0]);
	if (fault->is_nested)
		count_outer_faults(search, fault, 1);
}

/* The flows of the faults that are known already stay aside. */
static void search_class(struct search *search, bool is_other_class)
{
	struct diagnosis *diagnosis = search->diagnosis;

	search->is_other_class = is_other_class;
	search->first_fault = diagnosis->fault_count;
	memset(search->open, 0, search->paths->part_count * sizeof(*search->open));
	for (uint32_t flow = 0; flow < search->survey->flow_count; flow++)
		if (!search->faults_of_flow[flow])
			spread(search, search->open, flow, counts_of(search, flow), 1);

	while (blame_best(search, false) || blame_best(search, true))
		;
	drop_needless(search);
	for (size_t i = search->first_fault; i < diagnosis->fault_count; i++)
		describe(search, &diagnosis->faults[i]);
}

void diagnose(struct survey *survey, const struct paths *paths, double share,
	      struct diagnosis *diagnosis)
{
	struct search search = {
		.survey = survey,
		.paths = paths,
		.diagnosis = diagnosis,
		.needed = share * needed_score(paths->part_count),
		.faults_of_flow = allocate(survey, survey->flow_count, sizeof(uint16_t)),
		.open = allocate(survey, paths->part_count, sizeof(struct counts)),
		.shared = allocate(survey, paths->part_count, sizeof(struct counts)),
		.shared_of_pair = allocate(survey, survey->pair_count, sizeof(struct counts)),
		.candidates = allocate(survey, paths->part_count, sizeof(struct candidate)),
	};

	diagnosis->needed_score = search.needed;
	diagnosis->is_explained = allocate(survey, survey->flow_count, sizeof(bool));
	diagnosis->is_unexplained = allocate(survey, survey->flow_count, sizeof(bool));
	if (!has_failed(survey)) {
		search_class(&search, false);
		for (uint32_t flow = 0; flow < survey->flow_count; flow++) {
			diagnosis->is_explained[flow] = search.faults_of_flow[flow];
			diagnosis->is_unexplained[flow] =
				list_length(&paths->parts_of_flow, flow) && is_lossy(&search, flow);
			/* Their other probes are lost for the same unknown reason. */
			search.faults_of_flow[flow] += diagnosis->is_unexplained[flow];
		}
		search_class(&search, true);
	}
	free(search.candidates);
	free(search.shared_of_pair);
	free(search.shared);
	free(search.open);
	free(search.faults_of_flow);
}

void diagnosis_free(struct diagnosis *diagnosis)
{
	for (size_t i = 0; i < diagnosis->fault_count; i++)
		free(diagnosis->faults[i].parts);
	free(diagnosis->is_unexplained);
	free(diagnosis->is_explained);
	memset(diagnosis, 0, sizeof(*diagnosis));
}
