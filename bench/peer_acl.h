/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* DPDK's rte_acl, with native ranges of ports. It only looks a frame up. */
#ifndef PEER_ACL_H
#define PEER_ACL_H

#include "ruleset.h"

struct peer_acl {
	struct rte_acl_ctx *context;
	int method;
	uint32_t burst;
};

void peer_acl_start(const char *program);
/* NULL if it cannot hold the rules. */
struct rte_acl_ctx *peer_acl_build(const struct ruleset *set);
void peer_acl_free(struct rte_acl_ctx *context);

/* The fastest method and burst, or with @singly the fastest method for a frame at a time. */
struct peer_acl peer_acl_tune(struct rte_acl_ctx *context, const uint8_t *frames, bool singly);
/* Returns the nanoseconds that a frame took. Adds to @hits, where rule 0 is at index 1. */
double peer_acl_look_up(const struct peer_acl *peer, const uint8_t *frames, size_t count,
			uint32_t *hits);

#endif
