/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Prints what a replay has counted. */
#ifndef HWCNT_REPLAY_REPORT_H
#define HWCNT_REPLAY_REPORT_H

#include "result.h"

void report_as_tables(const struct replay_result *result);
void report_as_json(const struct replay_result *result, bool indent);

#endif
