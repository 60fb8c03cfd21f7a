/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Whose an IP address, a GID or a LID is. */
#ifndef HWCNT_CLUSTER_ADDRESSES_H
#define HWCNT_CLUSTER_ADDRESSES_H

#include <netinet/in.h>

#include "members.h"

struct address {
	struct in6_addr gid; /* IPv4 is mapped */
	uint32_t lid; /* 0 unless @gid is all zeros */
};

struct owner {
	struct address address;
	const struct member *member;
	const char *device;
	uint32_t port;
};

struct owners {
	struct owner *owners; /* by address */
	size_t count;
};

/* Returns false if memory runs out. The caller frees @owners->owners. */
bool list_owners(const struct hwcnt_cluster *cluster, struct owners *owners);
/* @text is such as "192.0.2.1" or "lid12". Returns NULL if no host has it, or several. */
const struct owner *find_sole_owner(const struct owners *owners, const char *text);

#endif
