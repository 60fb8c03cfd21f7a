/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The names of the kinds of workload. */
#ifndef HWCNT_READING_BY_H
#define HWCNT_READING_BY_H

#include <hwcnt.h>

/* Exits if @text names no kind. */
enum hwcnt_by parse_by(const char *text);
const char *by_heading(enum hwcnt_by by);

#endif
