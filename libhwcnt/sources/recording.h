/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* How a source puts attributes into the snapshot that is being taken. */
#ifndef HWCNT_SOURCES_RECORDING_H
#define HWCNT_SOURCES_RECORDING_H

#include "scan.h"

/* A row of a table, or row 0 for the other groups. Rows from MAX_ROWS on are left out. */
struct record {
	struct scan *scan;
	struct setup *setup;
	unsigned int row;
};

/* The row after the last of the table @group. */
struct record record_new_row(struct scan *scan, struct setup *setup, enum attribute_group group);

/* An empty text, and a number that is not finite, are left out. */
void record_text(const struct record *record, enum attribute attribute, const char *text);
void record_number(const struct record *record, enum attribute attribute, double number);
void record_count(const struct record *record, enum attribute attribute, uint64_t count);
void record_flag(const struct record *record, enum attribute attribute, bool flag);

/* Notes once for the host that @what, such as "optics", was not read. */
void record_skipped(struct scan *scan, const char *what, const char *reason);

#endif
