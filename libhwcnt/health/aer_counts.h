/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The counts of PCIe errors that a card's set-up has. */
#ifndef HWCNT_HEALTH_AER_COUNTS_H
#define HWCNT_HEALTH_AER_COUNTS_H

#include "model/snapshot.h"

struct errors {
	uint64_t correctable, nonfatal, fatal;
};

static inline uint64_t excess(uint64_t a, uint64_t b)
{
	return a > b ? a - b : 0;
}

/* Without those that software causes, as when it looks for functions that do not exist. */
struct errors errors_in(const struct setup *setup, unsigned int row);
bool have_fallen(const struct errors *before, const struct errors *now);
bool aer_has_fallen(const struct hwcnt_device *earlier, const struct hwcnt_device *device);

#endif
