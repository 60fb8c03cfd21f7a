/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef UTIL_DURATION_H
#define UTIL_DURATION_H

#include <stdint.h>
#include <stdio.h>

/* Three digits and a unit, such as "67.2 ms". */
static inline void write_duration(char *text, size_t size, uint64_t ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	double time = (double)ns;
	size_t unit = 0;

	for (; time >= 999.5 && unit < 3; unit++)
		time /= 1000;
	snprintf(text, size, time < 999.5 ? "%.3g %s" : "%.0f %s", time, units[unit]);
}

#endif
