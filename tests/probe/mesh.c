// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "mesh.h"

#define NO_WAY 100

uint32_t mesh_node(const struct mesh *mesh, char letter)
{
	if (islower(letter))
		return letter - 'a';
	return mesh->hosts + letter - 'A';
}

static void add_link(struct mesh *mesh, uint32_t from, uint32_t to)
{
	uint32_t lane = 0;

	if (mesh->link_count == MESH_MOST_LINKS)
		abort();
	for (size_t i = 0; i < mesh->link_count; i++)
		lane += mesh->links[i].from == from && mesh->links[i].to == to;
	mesh->links[mesh->link_count++] = (struct clos_link){ from, to, lane };
	mesh->distances[from][to] = 1;
	mesh->nodes = MAX(mesh->nodes, MAX(from, to) + 1);
}

/* Hosts do not forward. */
static void find_distances(struct mesh *mesh)
{
	for (uint32_t node = 0; node < mesh->nodes; node++)
		mesh->distances[node][node] = 0;
	for (uint32_t via = mesh->hosts; via < mesh->nodes; via++)
		for (uint32_t from = 0; from < mesh->nodes; from++)
			for (uint32_t to = 0; to < mesh->nodes; to++)
				mesh->distances[from][to] =
					MIN(mesh->distances[from][to],
					    mesh->distances[from][via] + mesh->distances[via][to]);
}

void mesh_parse(struct mesh *mesh, const char *cabling)
{
	*mesh = (struct mesh){};
	memset(mesh->distances, NO_WAY, sizeof(mesh->distances));
	for (const char *at = cabling; *at; at++)
		if (islower(*at))
			mesh->hosts = MAX(mesh->hosts, mesh_node(mesh, *at) + 1);
	for (const char *word = cabling; *word; word += strspn(word, " ")) {
		uint32_t node = mesh_node(mesh, word[0]);
		bool is_cable = word[1] == ':';

		for (word += 2; isalpha(*word); word++) {
			add_link(mesh, node, mesh_node(mesh, *word));
			if (is_cable)
				add_link(mesh, mesh_node(mesh, *word), node);
		}
	}
	find_distances(mesh);
}

struct clos_link mesh_next_link(const struct mesh *mesh, uint32_t node, uint32_t to, uint64_t hash)
{
	const struct clos_link *choices[MESH_MOST_LINKS];
	size_t count = 0;

	for (const struct clos_link *link = mesh->links; link < mesh->links + mesh->link_count;
	     link++)
		if (link->from == node && (link->to == to || link->to >= mesh->hosts) &&
		    mesh->distances[link->to][to] + 1 == mesh->distances[node][to])
			choices[count++] = link;
	if (!count)
		abort();
	return *choices[hash % count];
}
