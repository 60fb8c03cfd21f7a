// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <arpa/inet.h>

#include "phrase.h"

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
