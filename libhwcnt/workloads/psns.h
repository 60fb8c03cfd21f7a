/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Estimates a QP's request packets from the change in its PSNs. */
#ifndef HWCNT_WORKLOADS_PSNS_H
#define HWCNT_WORKLOADS_PSNS_H

#include "followed.h"

struct psn_step {
	uint32_t packets;
	const char *obstacle; /* NULL if @packets is known */
};

struct psn_steps {
	struct psn_step sent;
	struct psn_step received;
	bool starts_sending; /* so what it has sent until now is in no step */
};

/* Moves the QP's PSNs on. @growth is the port's since the last pass. */
struct psn_steps psns_advance(struct followed_qp *qp, const struct counts *growth);
/* @are_live if this port's PSNs are known to move at all. Returns the counters spoken for. */
definition_set psns_claim(struct accounts *accounts, const struct followed_qp *qp,
			  const struct psn_steps *steps, bool are_live);

#endif
