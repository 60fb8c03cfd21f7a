/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The iWARP connections that were rejected or terminated. */
#ifndef FINDINGS_IWARP_H
#define FINDINGS_IWARP_H

#include "verdict.h"

void judge_iwarp(struct verdict *verdict);

#endif
