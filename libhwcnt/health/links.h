/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Judges the rate and width of a port's link. */
#ifndef HWCNT_HEALTH_LINKS_H
#define HWCNT_HEALTH_LINKS_H

#include "cards.h"
#include "subject.h"

/* The best that a port has been. All zeros if it is new. */
struct past {
	bool was_active;
	uint64_t rate_bps;
	uint32_t width;
};

void judge_rate(const struct subject *subject, const struct hwcnt_port *port,
		const struct past *past, const struct norm *norm);

#endif
