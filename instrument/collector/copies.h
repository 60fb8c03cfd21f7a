/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Copies records out of the area, and makes them safe to use whatever a program wrote there. */
#ifndef HWCNT_COLLECTOR_COPIES_H
#define HWCNT_COLLECTOR_COPIES_H

#include "records/area.h"
#include "report/report.h"

void copy_process(const struct process_record *shared, struct reported_process *process);
/* @now must be from before the call, or a request that has just completed seems to be waiting. */
void copy_qp(struct area *area, const struct qp_record *shared, uint64_t now,
	     struct reported_qp *qp);

#endif
