// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <ctype.h>
#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "common/array_size.h"
#include "common/exit_status.h"
#include "times.h"

#define MINUTE 60
#define HOUR 3600
#define DAY 86400

/* Returns 0 if it is no unit. */
static unsigned int seconds_of_unit(const char *name, size_t length)
{
	static const struct {
		const char *name;
		unsigned int seconds;
	} units[] = { { "seconds", 1 },	  { "secs", 1 },       { "minutes", MINUTE },
		      { "mins", MINUTE }, { "hours", HOUR },   { "hrs", HOUR },
		      { "days", DAY },	  { "weeks", 7 * DAY } };

	for (size_t i = 0; length && i < ARRAY_SIZE(units); i++)
		if (!strncasecmp(units[i].name, name, length))
			return units[i].seconds;
	return 0;
}

/* As in "2h", "1h30m", "-2h" and "2 hours ago". */
static bool parse_age(const char *word, double *seconds)
{
	char *rest = (char *)word + (*word == '-');

	*seconds = 0;
	do {
		size_t length = 0;
		unsigned int unit;
		double number;

		if (!isdigit((unsigned char)*rest))
			return false;
		number = strtod(rest, &rest);
		rest += strspn(rest, " ");
		while (isalpha((unsigned char)rest[length]))
			length++;
		unit = seconds_of_unit(rest, length);
		if (!unit)
			return false;
		*seconds += number * unit;
		rest += length + strspn(rest + length, " ");
	} while (*rest && strcasecmp(rest, "ago") != 0);
	return true;
}

static bool parse_date(const char *word, time_t now, time_t *time)
{
	static const char *const formats[] = { "%T",	"%R",	 "%F %T", "%F %R",
					       "%FT%T", "%FT%R", "%F",	  "@%s" };

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		bool has_date = strpbrk(formats[i], "Fs");
		struct tm date, yesterday;
		const char *rest;

		localtime_r(&now, &date);
		date.tm_hour = date.tm_min = date.tm_sec = 0;
		date.tm_isdst = -1;
		rest = strptime(word, formats[i], &date);
		if (!rest || *rest)
			continue;
		yesterday = date;
		yesterday.tm_mday--;
		*time = mktime(&date);
		if (!has_date && *time > now)
			*time = mktime(&yesterday);
		return true;
	}
	return false;
}

bool parse_past_time(const char *word, uint64_t *time_ns)
{
	struct timespec now;
	double seconds;
	time_t date;

	if (!access(word, F_OK))
		return false;
	clock_gettime(CLOCK_REALTIME, &now);
	if (!strcasecmp(word, "now")) {
		*time_ns = TIME_NOW;
	} else if (parse_age(word, &seconds)) {
		seconds = (double)now.tv_sec + (double)now.tv_nsec / NS_PER_SECOND - seconds;
		*time_ns = seconds > 0 ? (uint64_t)(seconds * NS_PER_SECOND) : 0;
	} else if (parse_date(word, now.tv_sec, &date)) {
		if (date > now.tv_sec)
			errx(EXIT_USAGE, "'%s' is in the future", text_printable(word).chars);
		*time_ns = date > 0 ? (uint64_t)date * NS_PER_SECOND : 0;
	} else if (isdigit((unsigned char)*word) && !strpbrk(word, "./")) {
		errx(EXIT_USAGE,
		     "'%s' is no file, and no time such as 2h, 14:30 or '2026-03-01 14:30'",
		     text_printable(word).chars);
	} else {
		return false;
	}
	return true;
}

struct text text_date(uint64_t time_ns)
{
	const time_t seconds = (time_t)(time_ns / NS_PER_SECOND);
	struct text text = {};
	struct tm local;

	if (localtime_r(&seconds, &local))
		strftime(text.chars, sizeof(text.chars), "%F %T", &local);
	return text;
}

struct text text_span(uint64_t span_ns)
{
	uint64_t seconds = span_ns / NS_PER_SECOND;

	if (seconds < 2 * MINUTE)
		return text_format("%" PRIu64 " s", seconds);
	if (seconds < HOUR)
		return text_format("%" PRIu64 " min", seconds / MINUTE);
	if (seconds < 2 * DAY)
		return text_format("%" PRIu64 " h %" PRIu64 " min", seconds / HOUR,
				   seconds % HOUR / MINUTE);
	return text_format("%" PRIu64 " d %" PRIu64 " h", seconds / DAY, seconds % DAY / HOUR);
}
