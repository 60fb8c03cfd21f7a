// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Socket addresses. */
#include "state.h"

#define IPV4_OFFSET 12

struct cm_address address_any(u16 family)
{
	struct cm_address any = { .family = family };

	if (family == AF_INET)
		any.ip.bytes[IPV4_OFFSET - 2] = any.ip.bytes[IPV4_OFFSET - 1] = 0xff;
	return any;
}

struct cm_address address_loopback(u16 family)
{
	struct cm_address loopback = address_any(family);

	if (family == AF_INET)
		loopback.ip.bytes[IPV4_OFFSET] = IN_LOOPBACKNET;
	loopback.ip.bytes[sizeof(loopback.ip) - 1] = 1;
	return loopback;
}

bool address_import(struct cm_address *address, const void *socket_address)
{
	struct sockaddr_in6 ipv6;
	struct sockaddr_in ipv4;

	memcpy(&ipv4, socket_address, sizeof(ipv4));
	memcpy(&ipv6, socket_address, sizeof(ipv6));
	*address = address_any(ipv4.sin_family);
	address->port = ntohs(ipv4.sin_port);
	if (address->family == AF_INET) {
		memcpy(address->ip.bytes + IPV4_OFFSET, &ipv4.sin_addr, sizeof(ipv4.sin_addr));
		return true;
	}
	memcpy(&address->ip, &ipv6.sin6_addr, sizeof(address->ip));
	address->scope = ipv6.sin6_scope_id;
	return address->family == AF_INET6;
}

u16 address_export(const struct cm_address *address, void *socket_address)
{
	struct sockaddr_in ipv4 = { .sin_family = AF_INET, .sin_port = htons(address->port) };
	struct sockaddr_in6 ipv6 = { .sin6_family = AF_INET6,
				     .sin6_port = ipv4.sin_port,
				     .sin6_scope_id = address->scope };

	if (!address->family)
		return 0;
	if (address->family == AF_INET) {
		memcpy(&ipv4.sin_addr, address->ip.bytes + IPV4_OFFSET, sizeof(ipv4.sin_addr));
		memcpy(socket_address, &ipv4, sizeof(ipv4));
		return sizeof(ipv4);
	}
	memcpy(&ipv6.sin6_addr, &address->ip, sizeof(address->ip));
	memcpy(socket_address, &ipv6, sizeof(ipv6));
	return sizeof(ipv6);
}

bool address_equals(const union hwcnt_address *a, const union hwcnt_address *b)
{
	return !memcmp(a, b, sizeof(*a));
}

bool address_is_any(const struct cm_address *address)
{
	const struct cm_address any = address_any(address->family);

	return address_equals(&address->ip, &any.ip);
}

bool address_is_loopback(const struct cm_address *address)
{
	if (run_address_is_ipv4(&address->ip))
		return address->ip.bytes[IPV4_OFFSET] == IN_LOOPBACKNET;
	return !memcmp(&address->ip, &in6addr_loopback, sizeof(address->ip));
}
