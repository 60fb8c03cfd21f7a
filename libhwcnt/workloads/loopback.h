/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Finds the QPs whose packets may stay inside a Soft-RoCE device. Its port counts those, but they
 * never reach the interface, and so no stream has them.
 */
#ifndef HWCNT_WORKLOADS_LOOPBACK_H
#define HWCNT_WORKLOADS_LOOPBACK_H

#include "psns.h"
#include "wire.h"

/* Sets may_loop_back, once the wire has made its claims. @steps has an entry for each QP. */
void loopback_find(struct followed_qp *qps, const struct psn_steps *steps, size_t count,
		   const struct wire *wire, const struct accounts *accounts);

#endif
