// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "alternatives.h"
#include "fit.h"
#include "inference.h"

struct candidate {
	double score;
	uint32_t part;
};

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
