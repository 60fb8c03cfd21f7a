/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The hosts and ports that could not take part. None of that is held against the network. */
#ifndef HWCNT_EXCHANGE_ABSENCES_H
#define HWCNT_EXCHANGE_ABSENCES_H

#include "hosts.h"

/* Adds to the findings and the skips of @outcome. */
void report_absences(struct cluster *cluster, struct probe_outcome *outcome);

#endif
