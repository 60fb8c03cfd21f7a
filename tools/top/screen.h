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

void screen_draw(struct view *view);

#endif
