/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The metrics as text: printed, or kept in a file for node_exporter's textfile collector. */
#ifndef HWCNT_TEXTFILE_H
#define HWCNT_TEXTFILE_H

#include "metrics.h"

struct textfile {
	struct exporter *exporter;
	const char *path;
	uint64_t interval_ns; /* or 0 to write it once */
	bool was_tried;
	int error; /* of the last try */
};

void print_metrics(struct exporter *exporter, FILE *out);
/* Exits after a failure, unless a later try may do better. */
void textfile_write(struct textfile *file);
/* Writes it at each interval, until a signal comes. */
void textfile_keep(struct textfile *file);

#endif
