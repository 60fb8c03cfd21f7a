/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The verdict on a capture: which connections lost how much time, to what, and what to try. */
#ifndef HWCNT_REPLAY_FINDINGS_H
#define HWCNT_REPLAY_FINDINGS_H

#include <hwcnt.h>

#include "common/output.h"
#include "result.h"

/* Only the worst are kept. */
#define MAX_FINDINGS 1000

struct findings {
	struct hwcnt_findings *all;
	size_t added;
	struct text summary;
};

struct findings findings_make(const struct replay_result *result);
void findings_print(const struct findings *findings, size_t most);
/* Adds "summary", "findings" and "unlisted_findings". */
void findings_add_to_json(const struct findings *findings, json_object *document);
void findings_free(struct findings *findings);

#endif
