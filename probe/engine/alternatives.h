/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Finds the parts that the probes cannot tell from a blamed one. */
#ifndef HWCNT_PROBE_ALTERNATIVES_H
#define HWCNT_PROBE_ALTERNATIVES_H

#include "search.h"

/* The flows of @fault must be open. */
void add_alternatives(struct search *search, struct fault *fault);

#endif
