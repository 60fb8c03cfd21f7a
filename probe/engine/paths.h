/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The parts of the fabric that can be at fault, and those that each flow crosses. */
#ifndef HWCNT_PROBE_PATHS_H
#define HWCNT_PROBE_PATHS_H

#include "routers.h"

enum part_type {
	PART_LINK, /* one direction, between two nodes */
	PART_ROUTER,
	/* All that a port sends or receives, where the path is not known. */
	PART_SENDER,
	PART_RECEIVER,
	PART_EVERYTHING,
};

/* Has the layout of a struct table_key. */
struct part {
	uint32_t type; /* enum part_type */
	uint32_t from; /* a node, or the only one */
	uint32_t to;
	uint32_t address; /* of @to, to tell parallel links apart. Otherwise NONE */
};

/* Lists of numbers. That of @index runs from members[starts[index]] to the next one's start. */
struct lists {
	uint32_t *starts;
	uint32_t *members;
};

#define FOR_EACH_IN(member, lists, index)                                          \
	for (const uint32_t *(member) = (lists)->members + (lists)->starts[index]; \
	     (member) < (lists)->members + (lists)->starts[(index) + 1]; (member)++)

static inline uint32_t list_length(const struct lists *lists, uint32_t index)
{
	return lists->starts[index + 1] - lists->starts[index];
}

struct paths {
	struct routers routers;
	struct part *parts;
	size_t part_count;
	struct table table;
	struct lists parts_of_flow; /* empty for a flow that is not used */
	struct lists flows_of_part;
	bool *has_paths; /* of each port */
};

/* Returns false if memory runs out. */
bool paths_build(struct survey *survey, struct paths *paths);
void paths_free(struct paths *paths);

/* Each gives a part, or NONE if no flow crosses it. */
uint32_t find_everything(const struct paths *paths);
uint32_t find_router(const struct paths *paths, uint32_t node);
uint32_t find_link(const struct paths *paths, uint32_t from, uint32_t to);

bool crosses(const struct paths *paths, uint32_t flow, uint32_t part);

static inline bool is_port(const struct paths *paths, uint32_t node)
{
	return node < paths->routers.first_leaf;
}

static inline bool has_unknown_end(const struct paths *paths, const struct part *link)
{
	return is_unknown_node(&paths->routers, link->from) ||
	       is_unknown_node(&paths->routers, link->to);
}

static inline bool is_between_routers(const struct paths *paths, const struct part *link)
{
	return link->type == PART_LINK && !has_unknown_end(paths, link) &&
	       !is_port(paths, link->from) && !is_port(paths, link->to);
}

#endif
