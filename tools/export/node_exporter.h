/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The series of node_exporter's InfiniBand collector, for the dashboards that ask for those. */
#ifndef HWCNT_NODE_EXPORTER_H
#define HWCNT_NODE_EXPORTER_H

#include "reading/exposition.h"

size_t node_exporter_count(void);
struct metric node_exporter_metric(size_t index);
/* Writes the sample that @scope has of that metric, if any. */
void node_exporter_write(size_t index, struct metric *metric, const struct scope *scope, FILE *out);

#endif
