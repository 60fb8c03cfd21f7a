// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdarg.h>

#include "survey.h"

void survey_add(struct survey *survey, const struct item *item)
{
	uint32_t port = item->device ? item->port : HWCNT_NO_PORT;
	struct item *slot;

	if (hwcnt_policy_get_limit(survey->policy, item->device, port, kinds[item->kind].name, 0) ==
	    LIMIT_OFF)
		return;
	slot = APPEND(survey->items, survey->count);
	if (!slot) {
		survey->out_of_memory = true;
		return;
	}
	*slot = *item;
	slot->port = port;
	if (item->member)
		slot->host = item->member->name;
}

static const char *keep(struct survey *survey, char *text)
{
	char **slot = text ? APPEND(survey->texts, survey->text_count) : NULL;

	if (!slot) {
		survey->out_of_memory = true;
		free(text);
		return "";
	}
	*slot = text;
	return text;
}

const char *survey_format(struct survey *survey, const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) < 0)
		text = NULL;
	va_end(arguments);
	return keep(survey, text);
}

const char *survey_fold_hosts(struct survey *survey, const char *const *names)
{
	return keep(survey, hwcnt_hosts_fold(names));
}

const char *survey_place(struct survey *survey, const char *hosts, const char *device,
			 uint32_t port)
{
	if (!device)
		return hosts;
	if (port == HWCNT_NO_PORT)
		return survey_format(survey, "%s %s", hosts, device);
	return survey_format(survey, "%s %s/%u", hosts, device, port);
}

void *survey_allocate(struct survey *survey, size_t count, size_t size)
{
	void *block = calloc(count + 1, size);

	survey->out_of_memory |= !block;
	return block;
}

void survey_free(struct survey *survey)
{
	for (size_t i = 0; survey->own && i < survey->cluster->count; i++)
		hwcnt_findings_free(survey->own[i]);
	for (size_t i = 0; i < survey->text_count; i++)
		free(survey->texts[i]);
	free(survey->own);
	free(survey->texts);
	free(survey->items);
}

int compare_texts(const char *a, const char *b)
{
	if (!a || !b)
		return !!a - !!b;
	return strverscmp(a, b);
}
