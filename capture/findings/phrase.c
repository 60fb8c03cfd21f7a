// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <arpa/inet.h>
#include <stdarg.h>

#include "phrase.h"
#include "util/duration.h"

struct phrase phrase_format(const char *format, ...)
{
	struct phrase phrase;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(phrase.chars, sizeof(phrase.chars), format, arguments);
	va_end(arguments);
	return phrase;
}

struct phrase count_of(u64 count, const char *noun)
{
	return phrase_format("%llu %s%s", count, noun, count == 1 ? "" : "s");
}

struct phrase some_connections(size_t some, size_t all)
{
	return phrase_format("%zu of %zu connections", some, all);
}

struct phrase format_address(const union hwcnt_address *address)
{
	const u8 *bytes = address->bytes;
	struct phrase text;

	if (IN6_IS_ADDR_V4MAPPED((const struct in6_addr *)bytes))
		inet_ntop(AF_INET, bytes + 12, text.chars, sizeof(text.chars));
	else if (address->words[0] || address->words[1] << 16)
		inet_ntop(AF_INET6, bytes, text.chars, sizeof(text.chars));
	else
		text = phrase_format("%u", bytes[14] << 8 | bytes[15]);
	return text;
}

struct phrase format_time(u64 ns)
{
	struct phrase phrase;

	write_duration(phrase.chars, sizeof(phrase.chars), ns);
	return phrase;
}
