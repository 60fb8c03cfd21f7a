/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The rows of "hwcnt top": each port's rates, and their recent past. */
#ifndef HWCNT_TOP_PORTS_H
#define HWCNT_TOP_PORTS_H

#include "reading/scope.h"

#define TREND_LENGTH 64
/* In place of a rate. It sorts below 0. */
#define UNKNOWN (-1.0)

enum column {
	COLUMN_PORT,
	COLUMN_RX,
	COLUMN_TX,
	COLUMN_USE,
	COLUMN_PACKETS,
	COLUMN_CONGESTION,
	COLUMN_ERRORS,
	/* These are there only if some port has their counters. */
	COLUMN_WAIT,
	COLUMN_ADAPTIVE,
	COLUMN_FAILED_WORK,
	COLUMNS,
};

struct row {
	struct scope scope;
	struct text name;
	/* Bits a second, a fraction of the link, events a second, and errors since the start. */
	double numbers[COLUMNS];
	uint32_t marks[COLUMNS]; /* enum hwcnt_value_flags */
	bool has_new_errors;
	double trend[TREND_LENGTH]; /* the latest is last */
};

struct ports {
	struct hwcnt_snapshot *difference;
	struct row *rows;
	size_t count;
	enum column order;
	bool reversed;
};

/* Takes @difference over, and keeps what it knows of the ports that are still there. */
void ports_update(struct ports *ports, struct hwcnt_snapshot *difference);
bool ports_have_column(const struct ports *ports, enum column column);
void ports_sort(struct ports *ports);
/* NULL if there is none. */
struct row *ports_find(const struct ports *ports, const char *name);
void ports_free(struct ports *ports);

#endif
