/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The state of the inference: which flows cross a blamed part, and each part's other probes. */
#ifndef HWCNT_PROBE_SEARCH_H
#define HWCNT_PROBE_SEARCH_H

#include "diagnosis.h"
#include "likelihood.h"

/* A part whose score is within this of the best may be the one, at odds of 400 to 1 or better. */
#define AMBIGUOUS_SCORE 6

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

static inline struct counts counts_of(const struct search *search, uint32_t index)
{
	const struct flow *flow = &search->survey->flows[index];

	if (search->is_other_class)
		return (struct counts){ flow->sent[PROBE_OTHER_CLASS],
					flow->lost[PROBE_OTHER_CLASS] };
	return (struct counts){ (uint64_t)flow->sent[PROBE_SMALL] + flow->sent[PROBE_LARGE],
				(uint64_t)flow->lost[PROBE_SMALL] + flow->lost[PROBE_LARGE] };
}

/* Each @sign and @change is 1 or -1. */
void spread(const struct search *search, struct counts *sums, uint32_t flow, struct counts counts,
	    int sign);
void count_fault(struct search *search, uint32_t part, int change);
/* Also for the flows that may cross @part, since their traces lack a router. */
void count_with_unsure(struct search *search, uint32_t part, int change);
void set_aside(struct search *search, uint32_t part);
void take_back(struct search *search, uint32_t part);
/* Adds the open flows of @part to the scratch sums. The caller takes them out again. */
void share_flows(struct search *search, uint32_t part, int sign);
/* Returns false if memory runs out. */
bool add_part(struct search *search, struct fault *fault, uint32_t part);

#endif
