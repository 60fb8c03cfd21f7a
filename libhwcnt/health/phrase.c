// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <inttypes.h>
#include <stdarg.h>
#include <time.h>

#include "phrase.h"

#define HOUR_S 3600
#define DAY_S 86400

void phrase_add(struct phrase *phrase, const char *format, ...)
{
	va_list arguments;
	char item[128];
	size_t length;

	va_start(arguments, format);
	length = vsnprintf(item, sizeof(item), format, arguments);
	va_end(arguments);
	if (length < sizeof(item) && phrase->length + length + sizeof(", ") < sizeof(phrase->text))
		phrase->length += sprintf(phrase->text + phrase->length, "%s%s",
					  phrase->length ? ", " : "", item);
}

void phrase_add_growth(struct phrase *phrase, const struct hwcnt_value *value)
{
	if (value->flags & HWCNT_VALUE_IN_DOUBT)
		phrase_add(phrase, "%s +%" PRIu64 " to %" PRIu64 " (it may have been reset)",
			   value->name, value->value, value->reading);
	else if (value->flags & (HWCNT_VALUE_SATURATED | HWCNT_VALUE_RESET))
		phrase_add(phrase, "%s +%" PRIu64 " or more", value->name, value->value);
	else if (value->flags & HWCNT_VALUE_APPROXIMATE)
		phrase_add(phrase, "%s +%" PRIu64 " (approximate)", value->name, value->value);
	else
		phrase_add(phrase, "%s +%" PRIu64, value->name, value->value);
}

struct phrase describe_interval(const struct subject *subject, uint64_t interval_ns)
{
	double seconds = (double)interval_ns / NS_PER_S;
	struct phrase phrase = {};

	if (subject->is_total)
		phrase_add(&phrase, "since the last reset");
	else if (!interval_ns)
		phrase_add(&phrase, "since the earlier snapshot");
	else if (seconds < 10)
		phrase_add(&phrase, "in %.2g s", seconds);
	else if (seconds < 2 * HOUR_S)
		phrase_add(&phrase, "in %.0f s", seconds);
	else if (seconds < 2 * DAY_S)
		phrase_add(&phrase, "in %.0f hours", seconds / HOUR_S);
	else
		phrase_add(&phrase, "in %.0f days", seconds / DAY_S);
	return phrase;
}

struct phrase describe_time(uint64_t time_ns)
{
	const time_t seconds = (time_t)(time_ns / NS_PER_S);
	struct phrase phrase = {};
	struct tm local;

	if (localtime_r(&seconds, &local))
		phrase.length = strftime(phrase.text, sizeof(phrase.text), "%F %R", &local);
	return phrase;
}
