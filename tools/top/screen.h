/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Draws "hwcnt top". */
#ifndef HWCNT_TOP_SCREEN_H
#define HWCNT_TOP_SCREEN_H

#include "ports.h"
#include "reading/reading.h"

struct view {
	const struct reading *reading;
	struct ports ports;
	struct hwcnt_findings *findings;
	struct text selected;
	bool shows_qps;
	int detail_offset; /* screen_draw() keeps it within the details */
};

/* Exits if the terminal is of no use. */
void screen_open(void);
void screen_close(void);
void screen_draw(struct view *view);

#endif
