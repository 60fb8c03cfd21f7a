// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <arpa/inet.h>
#include <ctype.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "common/exit_status.h"
#include "health/verdict.h"
#include "result.h"

#define HIGHEST_QP 0xffffff

struct text format_endpoint(const struct endpoint *endpoint)
{
	return text_format("%s/%s", format_address(&endpoint->address).chars,
			   endpoint->qp ? text_format("%u", endpoint->qp).chars : "?");
}

struct choice choice_parse(const char *text)
{
	const char *slash = strrchr(text, '/'), *number = slash ? slash + 1 : text;
	struct choice choice = { text_format("%.*s", slash ? (int)(slash - text) : 0, text), 0 };
	union hwcnt_address address;
	char *end;
	unsigned long qp = strtoul(number, &end, strncasecmp(number, "0x", 2) ? 10 : 16);

	if (!isdigit((unsigned char)*number) || *end || !qp || qp > HIGHEST_QP)
		errx(EXIT_USAGE, "--qp: '%s' is neither a QP's number nor ADDRESS/QP",
		     text_printable(text).chars);
	if (inet_pton(AF_INET6, choice.address.chars, &address) == 1)
		choice.address = text_format("%s", format_address(&address).chars);
	choice.qp = qp;
	return choice;
}

static bool has_end(const struct choice *choice, const struct endpoint *endpoint)
{
	return endpoint->qp == choice->qp &&
	       (!*choice->address.chars ||
		!strcmp(format_address(&endpoint->address).chars, choice->address.chars));
}

bool is_chosen(const void *choice, const struct connection *connection)
{
	return has_end(choice, &connection->requester) || has_end(choice, &connection->responder);
}

void json_add_diagnosis(json_object *document, const struct diagnosis *diagnosis)
{
	json_add_text(document, "summary", diagnosis->summary.chars);
	if (*diagnosis->vantage.chars)
		json_add_text(document, "capture_point", diagnosis->vantage.chars);
	else
		json_add_null(document, "capture_point");
	json_add_findings(document, diagnosis->findings);
	json_add_number(document, "unlisted_findings",
			hwcnt_findings_get_coverage(diagnosis->findings)->unlisted);
}
