// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "priorities.h"
#include "util.h"

struct priorities_text priorities_format(uint8_t set)
{
	struct priorities_text text = {};
	char *end = text.chars;

	if (!set)
		return (struct priorities_text){ "none" };
	for (int priority = 0; priority < PRIORITIES; priority++) {
		if (!(set & BIT(priority)))
			continue;
		if (end > text.chars)
			*end++ = ',';
		*end++ = (char)('0' + priority);
	}
	return text;
}

bool priorities_parse(const char *text, uint8_t *set)
{
	*set = 0;
	if (!text)
		return false;
	if (!strcasecmp(text, "none") || !strcasecmp(text, "off"))
		return true;
	do {
		unsigned int priority = *text - '0';

		/* mlnx_qos takes a 0 or 1 for each priority, which must not pass for 0 and 1. */
		if (priority >= PRIORITIES || *set & BIT(priority))
			return false;
		*set |= BIT(priority);
		text++;
		if (*text && !strchr(", \t", *text))
			return false;
		text += strspn(text, ", \t");
	} while (*text);
	return true;
}
