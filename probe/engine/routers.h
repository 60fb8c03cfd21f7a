/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Finds which addresses are one router's. It may answer from one address, from that of the port
 * that a trace came in by, or from that of the port that the answer leaves by.
 */
#ifndef HWCNT_PROBE_ROUTERS_H
#define HWCNT_PROBE_ROUTERS_H

#include "survey.h"

/*
 * Nodes are numbered in this order: the ports, a leaf for each port, the addresses, and those that
 * stand for unknown routers. A router goes by the lowest of its leaves and addresses.
 */
struct routers {
	uint32_t *sets;
	size_t node_count;
	uint32_t first_leaf;
	uint32_t first_address;
	uint32_t first_silent; /* any router that does not answer, by its hop */
	uint32_t dead_end; /* whatever follows the last router that a dead flow reaches */
	bool *is_inbound; /* of each router: an address tells the link that a trace came in by */
};

/* Returns false if memory runs out. */
bool routers_find(struct survey *survey, struct routers *routers);
void routers_free(struct routers *routers);

uint32_t leaf_of(const struct routers *routers, uint32_t port);
/* The node at @hop of @flow, counted from 0. */
uint32_t router_at(const struct survey *survey, const struct routers *routers,
		   const struct flow *flow, unsigned int hop);

static inline bool is_unknown_node(const struct routers *routers, uint32_t node)
{
	return node >= routers->first_silent;
}

/* One that has answered, and is no port's leaf. */
static inline bool is_upper_router(const struct routers *routers, uint32_t node)
{
	return node >= routers->first_address && !is_unknown_node(routers, node);
}

#endif
