/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The rule of a fault, in the language of "hwcnt flow". */
#ifndef HWCNT_RUN_RULE_H
#define HWCNT_RUN_RULE_H

#include "hwcnt_run.h"

/* Exits with a message that starts with @option if @text is wrong. */
void parse_fault_rule(const char *option, const char *text, struct run_fault *fault);

#endif
