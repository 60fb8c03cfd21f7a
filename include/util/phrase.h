/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Short pieces of text. */
#ifndef UTIL_PHRASE_H
#define UTIL_PHRASE_H

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>

/* Returned by value, so that a call can stand among the arguments of printf(). */
struct phrase {
	char chars[256];
};

__attribute__((format(printf, 1, 2))) static inline struct phrase phrase_format(const char *format,
										...)
{
	struct phrase phrase;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(phrase.chars, sizeof(phrase.chars), format, arguments);
	va_end(arguments);
	return phrase;
}

/* Such as "1 packet" and "2 packets". */
static inline struct phrase count_of(unsigned long long count, const char *noun)
{
	return phrase_format("%llu %s%s", count, noun, count == 1 ? "" : "s");
}

/* Three digits and a unit, such as "67.2 ms". */
static inline struct phrase format_time(uint64_t ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	double time = (double)ns;
	size_t unit = 0;

	for (; time >= 999.5 && unit < 3; unit++)
		time /= 1000;
	return phrase_format(time < 999.5 ? "%.3g %s" : "%.0f %s", time, units[unit]);
}

#endif
