/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Judges the state, rate and width of a port's link, and a card's PCIe link. */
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

/* For a port that is not active. Returns false if it is unused by design. */
bool judge_inactive(const struct subject *subject, const struct hwcnt_port *port,
		    const struct past *past);
void judge_rate(const struct subject *subject, const struct hwcnt_port *port,
		const struct past *past, const struct norm *norm);
void judge_pcie(const struct subject *subject, const struct hwcnt_device *device);

#endif
