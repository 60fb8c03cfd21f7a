/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * What the reader of a report must know of its input: what was left out, scaled or not understood.
 */
#ifndef HWCNT_REPLAY_REMARKS_H
#define HWCNT_REPLAY_REMARKS_H

#include "common/output.h"
#include "result.h"

typedef void remark_taker(void *argument, const char *line);

/* Whether packets may be missing, or count twice, for want of a common clock. */
bool has_unaligned_files(const struct replay_result *result);
/* Gives @say each line. */
void remarks_tell(const struct replay_result *result, remark_taker *say, void *argument);
void remarks_print(const struct replay_result *result);
/* Adds "capture", "other_frames", "pauses" and "iwarp". */
void remarks_add_to_json(const struct replay_result *result, json_object *document);

/* Such as "rx_pfc_time_prio3", for a @measure of "_time". */
struct text pause_name(u32 direction, u32 priority, const char *measure);

#endif
