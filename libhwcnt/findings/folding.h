/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* One fault is one finding, so the findings of its consequences become part of it. */
#ifndef HWCNT_FINDINGS_FOLDING_H
#define HWCNT_FINDINGS_FOLDING_H

#include "finding.h"

/* The kinds that follow from a fault of @kind. */
kind_set consequences_of(enum kind kind);
/* Reorders @findings and lowers *@count. Returns false if memory ran out. */
bool fold_findings(struct finding *findings, size_t *count);

#endif
