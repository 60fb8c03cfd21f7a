/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The series of --by. */
#ifndef HWCNT_EXPORT_WORKLOADS_H
#define HWCNT_EXPORT_WORKLOADS_H

#include "reading/exposition.h"
#include "reading/reading.h"

#define DEFAULT_MAX_WORKLOADS 100

void write_workloads(struct metric *metric, const struct scope *scope, FILE *out);
void write_workloads_approximate(struct metric *metric, const struct scope *scope, FILE *out);
void write_workloads_left_out(struct metric *metric, const struct scope *scope, FILE *out);

/*
 * A worker's, to read the QPs between scrapes too: PSNs wrap within seconds, and QPs come and go.
 */
uint64_t follow_workloads(void *reading);

#endif
