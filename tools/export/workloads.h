/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The series of --by. */
#ifndef HWCNT_EXPORT_WORKLOADS_H
#define HWCNT_EXPORT_WORKLOADS_H

#include "exposition.h"
#include "reading/reading.h"

#define DEFAULT_MAX_WORKLOADS 100

void write_workloads(struct metric *metric, const struct scope *scope, FILE *out);
void write_workloads_approximate(struct metric *metric, const struct scope *scope, FILE *out);
void write_workloads_left_out(struct metric *metric, const struct scope *scope, FILE *out);

/* Reads the QPs between scrapes too: PSNs wrap within seconds, and QPs come and go. */
struct follower *follower_start(struct reading *reading);
/* Exits if a read hangs. */
void follower_stop(struct follower *follower);

#endif
