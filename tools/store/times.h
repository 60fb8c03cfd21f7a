/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Times in the past, as people type and read them. */
#ifndef HWCNT_STORE_TIMES_H
#define HWCNT_STORE_TIMES_H

#include <stdbool.h>

#include "common/text.h"

/*
 * Whether @word is a time, such as "2h" or "14:30", and no file has that name. If so, *@time_ns is
 * since the epoch, or TIME_NOW. Exits if the time is in the future.
 */
bool parse_past_time(const char *word, uint64_t *time_ns);
#define TIME_NOW UINT64_MAX

/* In local time. */
struct text text_date(uint64_t time_ns);
/* Such as "2 h 5 min". */
struct text text_span(uint64_t span_ns);

#endif
