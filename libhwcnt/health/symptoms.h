/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the growth of each common error counter means, and what to do about it. */
#ifndef HWCNT_HEALTH_SYMPTOMS_H
#define HWCNT_HEALTH_SYMPTOMS_H

#include "subject.h"

#define MAX_SYMPTOM_NAMES 3

struct symptom {
	/* They may count the same events, so the largest decides. */
	const char *names[MAX_SYMPTOM_NAMES];
	const char *summary;
	/* The first is for any network. A later one that is not empty takes its place. */
	struct diagnosis diagnoses[NETWORKS];
	kind_set explains; /* beyond what its kind does */
	/* It is critical from so many times its limit, in so many seconds. 0 is never. */
	double critical_factor;
	uint32_t critical_window_s;
	bool is_fatal; /* critical from the first event, on a card */
	bool grows_with_traffic;
	bool is_effect; /* of any of the symptoms with causes_resends */
	bool causes_resends;
	bool has_reasons; /* in a fabric */
};

extern const struct symptom symptoms[];
extern const size_t symptom_count;

const struct diagnosis *symptom_diagnosis(const struct symptom *symptom, enum network network);

#endif
