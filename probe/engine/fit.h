/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Whether the loss of a part's flows looks like that part's own. */
#ifndef HWCNT_PROBE_FIT_H
#define HWCNT_PROBE_FIT_H

#include "search.h"

/* Whether @counts has far fewer lost probes than @loss would give. */
bool speaks_against(struct counts counts, double loss, bool is_router);
/* Needs share_flows() of @part. */
bool has_only_others_loss(const struct search *search, uint32_t part, double loss);
bool is_lossy(const struct search *search, uint32_t flow);
bool loses_evenly(struct search *search, uint32_t part);
bool loses_partly(struct search *search, uint32_t part);

#endif
