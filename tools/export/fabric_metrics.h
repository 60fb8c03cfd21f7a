/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The series of --fabric. */
#ifndef HWCNT_FABRIC_METRICS_H
#define HWCNT_FABRIC_METRICS_H

#include "reading/exposition.h"
#include "reading/reading.h"

/* With @has_times, a counter's sample carries the time of the sweep. */
void write_cables(const struct reading *reading, const struct hwcnt_snapshot *sweep, bool has_times,
		  FILE *out);
void write_fabric_findings(const struct hwcnt_findings *findings, FILE *out);
void write_fabric_gauge(const char *name, const char *help, double number, FILE *out);

#endif
