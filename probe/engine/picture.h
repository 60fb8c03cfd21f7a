/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Makes the result: the nodes with their names, the links, the pairs and the coverage. */
#ifndef HWCNT_PROBE_PICTURE_H
#define HWCNT_PROBE_PICTURE_H

#include "inference.h"

struct picture {
	struct probe_result *result;
	uint32_t *nodes; /* the result's index for each node of the routers, or NONE */
	uint32_t *links; /* the same for each part */
	bool *is_judged; /* of each port */
};

/* Returns false if memory runs out. The result is the caller's to free even then. */
bool picture_make(struct survey *survey, const struct paths *paths, double needed_score,
		  struct picture *picture);
void picture_free(struct picture *picture);

static inline const struct probe_node *picture_node(const struct picture *picture, uint32_t node)
{
	return &picture->result->nodes[picture->nodes[node]];
}

#endif
