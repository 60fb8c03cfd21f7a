/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* IP addresses and GIDs as text. */
#ifndef UTIL_ADDRESS_H
#define UTIL_ADDRESS_H

#include <arpa/inet.h>
#include <string.h>

/* Returned by value, so that a call can stand among the arguments of printf(). */
struct address_text {
	char chars[INET6_ADDRSTRLEN];
};

/* @gid is 16 bytes of any alignment. An IPv4 address is mapped into them, as in RoCE v2. */
static inline struct address_text format_ip(const void *gid)
{
	struct address_text text;
	struct in6_addr address;

	memcpy(&address, gid, sizeof(address));
	if (IN6_IS_ADDR_V4MAPPED(&address))
		inet_ntop(AF_INET, &address.s6_addr[12], text.chars, sizeof(text.chars));
	else
		inet_ntop(AF_INET6, &address, text.chars, sizeof(text.chars));
	return text;
}

#endif
