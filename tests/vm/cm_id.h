/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef CM_ID_H
#define CM_ID_H

#include <err.h>
#include <netdb.h>

#include <rdma/rdma_cma.h>

/* With port 0. It is never freed. */
static inline struct sockaddr *parse_address(const char *text)
{
	const struct addrinfo hints = { .ai_flags = AI_NUMERICHOST };
	struct addrinfo *info;

	if (getaddrinfo(text, NULL, &hints, &info))
		errx(2, "%s is not an address", text);
	return info->ai_addr;
}

/* With an event channel of its own. */
static inline struct rdma_cm_id *create_id(enum rdma_port_space space)
{
	struct rdma_event_channel *channel = rdma_create_event_channel();
	struct rdma_cm_id *id;

	if (!channel || rdma_create_id(channel, &id, NULL, space))
		err(1, "cannot create an ID");
	return id;
}

#endif
