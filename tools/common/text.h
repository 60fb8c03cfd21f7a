/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Numbers and names, as people type and read them. */
#ifndef HWCNT_TEXT_H
#define HWCNT_TEXT_H

#include <stdint.h>

#include "util/nanoseconds.h"

/* Returned by value, so that a call can stand among the arguments of printf(). */
struct text {
	char chars[320];
};

struct text text_format(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* The bytes of the control character that @text starts with, or 0. */
int control_length(const char *text);
/* Writes control characters as \xNN, so that a name cannot steer a terminal. */
struct text text_printable(const char *name);
/* The ending of a regular noun. */
const char *plural(uint64_t count);
/* Why optional counters could not be listed or switched. @error is a negative errno. */
const char *optional_counter_error(int error);
/* Three digits and an SI prefix, such as "12.3M". */
struct text text_scaled(double number);

/* Each exits with a message that names @option if @argument is wrong. */
uint64_t parse_duration_ns(const char *option, const char *argument, uint64_t minimum_ns);
uint64_t parse_count(const char *option, const char *argument);

#endif
