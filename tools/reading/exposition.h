/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Prometheus's text format: headings, labels and samples. */
#ifndef HWCNT_EXPOSITION_H
#define HWCNT_EXPOSITION_H

#include <stdio.h>

#include "scope.h"

#define METRICS_CONTENT_TYPE "text/plain; version=0.0.4; charset=utf-8"

/* Its whole name is @prefix, @name and @suffix. All of its samples must be written together. */
struct metric {
	const char *prefix;
	const char *name;
	const char *suffix;
	const char *type;
	const char *help;
	bool has_heading;
};

/* Does nothing the second time. */
void write_heading(struct metric *metric, FILE *out);
/* Writes the heading if it is due, the name, and the brace before the labels. */
void start_labels(struct metric *metric, FILE *out);
/* The same, and the labels of @scope. More labels may follow. */
void start_sample(struct metric *metric, const struct scope *scope, FILE *out);
/* @prefix is as in ",name=". A @text of NULL is empty. */
void write_label(const char *prefix, const char *text, FILE *out);
void end_sample(uint64_t number, FILE *out);
/* A metric that has one sample, and no label. */
void write_single(struct metric *metric, double number, FILE *out);

#endif
