/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The page's data on pairs of hosts. Its size has a bound, however many hosts there are. */
#ifndef HWCNT_PROBE_MATRIX_H
#define HWCNT_PROBE_MATRIX_H

#include "report.h"

/* Adds "matrix" and "pairs", which matrix.js draws. */
void add_matrix(json_object *data, const struct probe_report *report);
/* Adds [from, to, sent, lost] to @list, and returns it. */
json_object *add_counts(json_object *list, const struct probe_pair *counts);

#endif
