/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The figures in a finding's text. */
#ifndef HWCNT_HEALTH_PHRASE_H
#define HWCNT_HEALTH_PHRASE_H

#include "subject.h"

/* A list with commas. What does not fit is left out. */
struct phrase {
	char text[384];
	size_t length;
};

void phrase_add(struct phrase *phrase, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
/* Such as "symbol_errors +5 or more". */
void phrase_add_growth(struct phrase *phrase, const struct hwcnt_value *value);
/* Such as "in 10 s". */
struct phrase describe_interval(const struct subject *subject, uint64_t interval_ns);
/* The local date and time, such as "2026-03-01 14:30". */
struct phrase describe_time(uint64_t time_ns);

#endif
