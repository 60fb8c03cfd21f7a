// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "search.h"
#include "util/array.h"

void spread(const struct search *search, struct counts *sums, uint32_t flow, struct counts counts,
	    int sign)
{
	FOR_EACH_IN(part, &search->paths->parts_of_flow, flow) {
		sums[*part].sent += sign * counts.sent;
		sums[*part].lost += sign * counts.lost;
	}
}

void count_fault(struct search *search, uint32_t part, int change)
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
void count_with_unsure(struct search *search, uint32_t part, int change)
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

void set_aside(struct search *search, uint32_t part)
{
	count_with_unsure(search, part, 1);
}

void take_back(struct search *search, uint32_t part)
{
	count_with_unsure(search, part, -1);
}

void share_flows(struct search *search, uint32_t part, int sign)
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

bool add_part(struct search *search, struct fault *fault, uint32_t part)
{
	uint32_t *slot = APPEND(fault->parts, fault->part_count);

	if (slot)
		*slot = part;
	search->survey->out_of_memory |= !slot;
	return slot;
}
