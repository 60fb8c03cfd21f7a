// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <arpa/inet.h>
#include <ctype.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "common/exit_status.h"
#include "result.h"

#define HIGHEST_QP 0xffffff

struct text format_address(const union hwcnt_address *address)
{
	const u8 *bytes = address->bytes;
	struct text text;

	if (IN6_IS_ADDR_V4MAPPED((const struct in6_addr *)bytes))
		inet_ntop(AF_INET, bytes + 12, text.chars, sizeof(text.chars));
	else if (address->words[0] || address->words[1] << 16)
		inet_ntop(AF_INET6, bytes, text.chars, sizeof(text.chars));
	else
		text = text_format("%u", bytes[14] << 8 | bytes[15]);
	return text;
}

struct text format_endpoint(const struct endpoint *endpoint)
{
	return text_format("%s/%s", format_address(&endpoint->address).chars,
			   endpoint->qp ? text_format("%u", endpoint->qp).chars : "?");
}

struct text format_time(u64 ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	double time = (double)ns;
	size_t unit = 0;

	for (; time >= 999.5 && unit < 3; unit++)
		time /= 1000;
	return text_format(time < 999.5 ? "%.3g %s" : "%.0f %s", time, units[unit]);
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
		choice.address = format_address(&address);
	choice.qp = qp;
	return choice;
}

static bool is_chosen(const struct choice *choice, const struct endpoint *endpoint)
{
	return endpoint->qp == choice->qp &&
	       (!*choice->address.chars ||
		!strcmp(format_address(&endpoint->address).chars, choice->address.chars));
}

bool next_connection(const struct replay_result *result, size_t *index,
		     struct connection *connection)
{
	/* Every cause and latency rests on the times. */
	if (result->untimed)
		return false;
	for (; *index < result->totals->connections; ++*index) {
		analysis_connection(result->analysis, *index, connection);
		if (!result->choice.qp || is_chosen(&result->choice, &connection->requester) ||
		    is_chosen(&result->choice, &connection->responder))
			return true;
	}
	return false;
}
