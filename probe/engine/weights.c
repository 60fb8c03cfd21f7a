// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "weights.h"

#define SUSPECT_FACTOR 10
/* A dead pair needs only enough probes to be sure. */
#define DEAD_PAIR_WEIGHT 0.002f

static float weigh_flow(const struct paths *paths, uint32_t flow)
{
	uint32_t fewest = UINT32_MAX;

	FOR_EACH_IN(part, &paths->parts_of_flow, flow)
		if (list_length(&paths->flows_of_part, *part) < fewest)
			fewest = list_length(&paths->flows_of_part, *part);
	/* A link to a router that once gave no answer has one flow, which must not get them all. */
	return fewest == UINT32_MAX ? 0 : 1.0f / (float)(fewest + 8);
}

float *weigh_for_coverage(struct survey *survey, const struct paths *paths)
{
	float *weights = allocate(survey, survey->flow_count, sizeof(*weights));

	for (uint32_t flow = 0; weights && flow < survey->flow_count; flow++) {
		if (survey->pairs[survey->flows[flow].pair].has_arrived)
			weights[flow] = weigh_flow(paths, flow);
		else
			weights[flow] = DEAD_PAIR_WEIGHT;
	}
	return weights;
}

static void weigh_part(const struct paths *paths, uint32_t part, bool *is_raised, float *weights)
{
	FOR_EACH_IN(flow, &paths->flows_of_part, part) {
		if (!is_raised[*flow])
			weights[*flow] *= SUSPECT_FACTOR;
		is_raised[*flow] = true;
	}
}

void weigh_suspects(struct survey *survey, const struct paths *paths,
		    const struct diagnosis *suspects, float *weights)
{
	bool *is_raised = allocate(survey, survey->flow_count, sizeof(*is_raised));

	for (size_t i = 0; is_raised && i < suspects->fault_count; i++)
		for (size_t j = 0; j < suspects->faults[i].part_count; j++)
			weigh_part(paths, suspects->faults[i].parts[j], is_raised, weights);
	free(is_raised);
}
