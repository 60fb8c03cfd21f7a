/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* ECN marks, and pause frames. */
#ifndef FINDINGS_CONGESTION_H
#define FINDINGS_CONGESTION_H

#include "verdict.h"

void judge_marks(struct verdict *verdict, const struct connection *connection);
void judge_pauses(struct verdict *verdict);

#endif
