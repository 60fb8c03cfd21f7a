/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What a report does not show, and why. */
#ifndef HWCNT_REPORT_NOTES_H
#define HWCNT_REPORT_NOTES_H

#include "report.h"

struct report_note {
	const char *kind;
	uint64_t count; /* of what the text tells of, or 0 */
	char text[256];
};

/* Each kind of note is there once at most. */
#define MOST_NOTES 32

struct report_notes {
	struct report_note notes[MOST_NOTES];
	size_t count;
};

void find_notes(const struct verbs_report *report, struct report_notes *notes);

struct gap_kind {
	uint32_t gap; /* enum qp_gap */
	const char *name;
	const char *reason;
};

/* Ends with a gap of 0. */
extern const struct gap_kind gap_kinds[];

#endif
