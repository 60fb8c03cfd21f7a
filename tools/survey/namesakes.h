/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Switches with no management all have one description, so only the GUID tells them apart. */
#ifndef HWCNT_SURVEY_NAMESAKES_H
#define HWCNT_SURVEY_NAMESAKES_H

#include <hwcnt.h>

#include "common/text.h"

/* It must not outlive its sweep. */
struct namesakes {
	const struct hwcnt_node **nodes; /* sorted by name */
	size_t count;
};

struct namesakes namesakes_find(const struct hwcnt_snapshot *sweep);
void namesakes_free(struct namesakes *namesakes);
/* Such as "leaf1/3", or "switch (0x0002c90300000001)/3". It is not yet fit for a terminal. */
struct text namesakes_end(const struct namesakes *namesakes, const struct hwcnt_port *end);
/* Both ends, fit for a terminal. */
struct text namesakes_place(const struct namesakes *namesakes, const struct hwcnt_finding *finding);

#endif
