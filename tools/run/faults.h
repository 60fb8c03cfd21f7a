/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The options --fault and --seed, and the report on them. */
#ifndef HWCNT_RUN_FAULT_OPTIONS_H
#define HWCNT_RUN_FAULT_OPTIONS_H

#include "hwcnt_run.h"

/* It starts zeroed. */
struct fault_options {
	struct run_faults table;
	const char *texts[RUN_MAX_FAULTS];
	bool has_seed;
};

/* Both exit with a message if @text is wrong. */
void parse_fault(struct fault_options *options, const char *text);
void parse_seed(struct fault_options *options, const char *text);

/* Puts the faults in the run's memory. If it has to choose the seed, it prints that. */
void install_faults(const struct fault_options *options, struct run *run);
/* Says on standard error how often each has acted. */
void report_faults(const struct fault_options *options, const struct run *run);

#endif
