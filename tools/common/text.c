// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "exit_status.h"
#include "text.h"

#define LONGEST_DURATION_NS (366 * 86400 * 1e9)

struct text text_format(const char *format, ...)
{
	struct text text;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text.chars, sizeof(text.chars), format, arguments);
	va_end(arguments);
	return text;
}

int control_length(const char *text)
{
	const unsigned char *byte = (const unsigned char *)text;

	/* In UTF-8, the C1 controls are 0xc2 and a byte below 0xa0. */
	if (byte[0] == 0xc2 && byte[1] >= 0x80 && byte[1] < 0xa0)
		return 2;
	return *byte < ' ' || *byte == 0x7f;
}

struct text text_printable(const char *name)
{
	const unsigned char *byte = (const unsigned char *)name;
	struct text text;
	char *out = text.chars;

	for (; *byte && out + sizeof("\\xc2\\x9f") <= text.chars + sizeof(text.chars); byte++) {
		if (control_length((const char *)byte) == 2)
			out += sprintf(out, "\\xc2\\x%02x", *++byte);
		else if (control_length((const char *)byte))
			out += sprintf(out, "\\x%02x", *byte);
		else
			*out++ = (char)*byte;
	}
	*out = '\0';
	return text;
}

const char *optional_counter_error(int error)
{
	if (error == -ENOSYS)
		return "this kernel has no optional counters; they came in Linux 5.16";
	if (error == -EPERM)
		return "that needs CAP_NET_ADMIN";
	return strerror(-error);
}

const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

struct text text_scaled(double number)
{
	const char *prefix = " kMGTPE";

	for (; number >= 999.5 && prefix[1]; prefix++)
		number /= 1000;
	return text_format("%.*g%.*s", number < 1 ? 2 : 3, number, *prefix != ' ', prefix);
}

uint64_t parse_duration_ns(const char *option, const char *argument, uint64_t minimum_ns)
{
	static const struct unit {
		const char *name;
		double ns;
	} units[] = { { "", 1e9 },
		      { "us", 1e3 },
		      { "ms", 1e6 },
		      { "s", 1e9 },
		      { "m", 60e9 },
		      { "h", 3600e9 },
		      {} };
	const struct unit *unit = units;
	char *suffix;
	double ns = strtod(argument, &suffix);

	while (unit->name && strcmp(unit->name, suffix) != 0)
		unit++;
	if (suffix == argument || !unit->name)
		errx(EXIT_USAGE, "%s: '%s' is not a time, such as 2, 0.5s, 100ms or 50us", option,
		     text_printable(argument).chars);
	ns = ns * unit->ns + 0.5;
	if (!(ns >= (double)minimum_ns && ns <= LONGEST_DURATION_NS))
		errx(EXIT_USAGE, "%s: %s is not between %g s and a year", option,
		     text_printable(argument).chars, (double)minimum_ns / 1e9);
	return (uint64_t)ns;
}

uint64_t parse_count(const char *option, const char *argument)
{
	uint64_t count;
	char *end;

	errno = 0;
	count = strtoull(argument, &end, 10);
	if (!isdigit((unsigned char)*argument) || *end || errno || !count)
		errx(EXIT_USAGE, "%s: '%s' is not a whole number above 0", option,
		     text_printable(argument).chars);
	return count;
}
