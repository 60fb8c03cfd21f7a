// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Finds a completion status by what people type for it, and by what programs print. */
#include <ctype.h>
#include <infiniband/verbs.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "statuses.h"

#define PREFIX_LENGTH (sizeof("IBV_WC_") - 1)

static const char *skip_prefix(const char *text)
{
	static const char *const prefixes[] = { "IBV_WC_", "IB_WC_", "status=", "status ",
						"error " };

	for (size_t i = 0; i < sizeof(prefixes) / sizeof(*prefixes); i++)
		if (!strncasecmp(text, prefixes[i], strlen(prefixes[i])))
			return text + strlen(prefixes[i]);
	return text;
}

static bool parse_number(const char *text, uint32_t *number)
{
	unsigned long long value;
	char *end;

	if (!isdigit((unsigned char)*text))
		return false;
	value = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	*number = value < UINT32_MAX ? value : UINT32_MAX;
	return !*end;
}

bool wc_status_parse(const char *text, uint32_t *status)
{
	const char *rest = skip_prefix(text);
	const struct wc_status *known;

	for (uint32_t i = 0; (known = wc_status_get(i)); i++) {
		if (!strcasecmp(rest, known->name + PREFIX_LENGTH) ||
		    !strcasecmp(rest, known->words)) {
			*status = i;
			return true;
		}
	}
	return parse_number(rest, status);
}

/* Any program may print these, about anything. */
static bool has_common_words(uint32_t status)
{
	return status == IBV_WC_REM_ABORT_ERR || status == IBV_WC_FATAL_ERR ||
	       status == IBV_WC_RESP_TIMEOUT_ERR || status == IBV_WC_BAD_RESP_ERR ||
	       status == IBV_WC_GENERAL_ERR || status == IBV_WC_TM_ERR;
}

bool wc_status_search(const char *text, bool is_about_completion, uint32_t *status)
{
	const struct wc_status *known;
	const char *first = NULL;

	for (uint32_t i = IBV_WC_SUCCESS + 1; (known = wc_status_get(i)); i++) {
		const char *found = strstr(text, known->name);

		if (!found && (is_about_completion || !has_common_words(i)))
			found = strstr(text, known->words);
		if (found && (!first || found < first)) {
			first = found;
			*status = i;
		}
	}
	return first;
}
