/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The devices that were judged before this one. What they share with it gets one finding. */
#ifndef HWCNT_HEALTH_JUDGED_H
#define HWCNT_HEALTH_JUDGED_H

#include "host_check.h"

struct judged {
	const struct hwcnt_device **devices;
	size_t count;
};

/* Whether one of them has a row whose @attribute is @text. */
static inline bool judged_have(const struct judged *judged, enum attribute attribute,
			       const char *text)
{
	for (size_t i = 0; i < judged->count; i++)
		if (setup_find_row(&judged->devices[i]->setup, attribute, text) != NO_ROW)
			return true;
	return false;
}

#endif
