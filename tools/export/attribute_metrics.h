/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The attributes of a snapshot that change with time, and so are worth a series. */
#ifndef HWCNT_ATTRIBUTE_METRICS_H
#define HWCNT_ATTRIBUTE_METRICS_H

#include <hwcnt.h>
#include <stdio.h>

void write_attribute_metrics(const struct hwcnt_snapshot *snapshot, FILE *out);

#endif
