/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the commands with --by share. */
#ifndef HWCNT_READING_WORKLOADS_H
#define HWCNT_READING_WORKLOADS_H

#include "by.h"
#include "reading.h"
#include "scope.h"

#define WORKLOAD_FIGURES 6

/*
 * After the options. Does nothing without --by. Only stat keeps what has ended, and has a program.
 */
void workloads_start(struct reading *reading, unsigned int flags, size_t limit);
/*
 * Takes a snapshot only so that the reader sees what is there now. Returns when the next is due:
 * after @pause_ns, or later if that keeps this to a tenth of the time.
 */
uint64_t take_in_passing(struct reading *reading, uint64_t pause_ns);
/* Returns @pause_ns, or less if the QPs of a fast port have to be read sooner after @snapshot. */
uint64_t shorten_pause(const struct hwcnt_snapshot *snapshot, uint64_t pause_ns);

struct text workload_name(const struct hwcnt_workload *workload);
struct text workload_heading(size_t figure, bool is_rate);
struct text workload_figure(const struct scope *port, const struct hwcnt_workload *workload,
			    size_t figure, bool is_rate);
/* Busiest first, then what is unattributed, then NULL. The caller frees the list. */
const struct hwcnt_workload **rank_workloads(const struct hwcnt_port *port);
void list_workloads(const struct reading *reading, const struct hwcnt_snapshot *snapshot,
		    bool is_rate, FILE *stream);

struct text qp_pid(const struct hwcnt_qp *qp);
/* For an error of hwcnt_port_switch_process_sets(). */
struct text sets_failure(int error);

#endif
