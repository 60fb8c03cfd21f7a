/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Cabling of any shape for the simulated fabric, with ECMP over the shortest paths. */
#ifndef MESH_H
#define MESH_H

#include "clos.h"

#define MESH_MOST_NODES 52
#define MESH_MOST_LINKS 256

struct mesh {
	uint32_t hosts;
	uint32_t nodes;
	struct clos_link links[MESH_MOST_LINKS];
	size_t link_count;
	uint8_t distances[MESH_MOST_NODES][MESH_MOST_NODES];
};

/*
 * Hosts are small letters, and routers capitals, both from the start of the alphabet. In
 * "A:ab B:c C:AAB A>B", A has cables to a and b, C has two to A, and a link is routed only from A
 * to B.
 */
void mesh_parse(struct mesh *mesh, const char *cabling);
uint32_t mesh_node(const struct mesh *mesh, char letter);
/* The link by which a packet with @hash leaves @node for the host @to. */
struct clos_link mesh_next_link(const struct mesh *mesh, uint32_t node, uint32_t to, uint64_t hash);

#endif
