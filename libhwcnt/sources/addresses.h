/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The IP addresses of this network namespace, and the kernel's routes from them. */
#ifndef HWCNT_SOURCES_ADDRESSES_H
#define HWCNT_SOURCES_ADDRESSES_H

#include <netinet/in.h>

#include "scan.h"

struct ip_address {
	int family;
	uint8_t bytes[sizeof(struct in6_addr)]; /* the rest is zeros after IPv4's four */
};

struct local_address {
	struct ip_address ip;
	unsigned int prefix_length;
	unsigned int ifindex;
};

struct addresses {
	struct nl_sock *socket;
	struct local_address *locals;
	size_t count;
};

struct route {
	unsigned int ifindex; /* 0 if there is no route, or that is unknown */
	bool is_unreachable;
	bool has_gateway;
};

struct subnet_text {
	char chars[INET6_ADDRSTRLEN + sizeof("/128")];
};

/* Returns false if they cannot be had. Close @addresses even then. */
bool addresses_open(struct scan *scan, struct addresses *addresses);
void addresses_close(struct addresses *addresses);
/* NULL unless that interface has that address here. */
const struct local_address *addresses_find(const struct addresses *addresses, const char *text,
					   const char *interface);

bool subnet_contains(const struct local_address *local, const struct ip_address *ip);
struct subnet_text subnet_format(const struct local_address *local);

/* To another host in the subnet of @source. @ifindex is that of a VRF, or 0. */
struct route route_to_subnet(const struct addresses *addresses, const struct local_address *source,
			     unsigned int ifindex);
/* To the subnet beside that of @source, and bound to its interface, as a QP's route is. */
struct route route_to_next_subnet(const struct addresses *addresses,
				  const struct local_address *source);

#endif
