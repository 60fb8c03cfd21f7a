/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Estimates a QP's request packets from the change in its PSNs. */
#ifndef HWCNT_WORKLOADS_PSNS_H
#define HWCNT_WORKLOADS_PSNS_H

#include "followed.h"

struct psn_pace {
	uint64_t read_ns;
	uint64_t peak_rate; /* packets a second, since the port last had no workload */
};

/* Adds to the QP's steps. @growth is the port's since the last pass. */
void psns_advance(struct followed_qp *qp, const struct counts *growth);
/* @are_live if this port's PSNs are known to move at all. Returns the counters that it covers. */
definition_set psns_claim(struct accounts *accounts, const struct followed_qp *qp, bool are_live);
/* Returns how soon the next pass must come for no PSN to wrap, or 0 if there is no hurry. */
uint64_t psns_pace(struct psn_pace *pace, const struct accounts *accounts, uint64_t rate_bps,
		   uint64_t read_ns);

#endif
