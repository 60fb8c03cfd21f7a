/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Tells the check of one host whether a port's MTU is what most hosts have on that port. */
#ifndef HWCNT_CLUSTER_USUAL_MTUS_H
#define HWCNT_CLUSTER_USUAL_MTUS_H

#include "health/subject.h"
#include "survey.h"

struct usual_mtus {
	struct other_hosts hosts;
	struct survey *survey;
	struct mtu_answer *answers; /* the caller frees them */
	size_t count;
};

struct usual_mtus usual_mtus_of(struct survey *survey);

#endif
