/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Builds the attribute of ibv_create_flow(), from specs or from text. */
#ifndef FLOW_ATTR_H
#define FLOW_ATTR_H

#include <infiniband/hwcntdv.h>

/* More than a device accepts, so that a test can pass the limit. */
#define FLOW_ATTR_MAX_SPECS 16

struct flow_attr {
	struct ibv_flow_attr attr;
	uint8_t specs[FLOW_ATTR_MAX_SPECS * sizeof(struct ibv_flow_spec)];
	bool count_only;
	const char *complaint; /* about the word that a parse has found wrong, such as "is ..." */
};

/* A NORMAL rule on port 1, with no flag and no spec. */
void flow_attr_init(struct flow_attr *flow);

/* Appends @size bytes as one spec, whatever they hold. Returns false if there is no room. */
bool flow_attr_add(struct flow_attr *flow, const void *spec, size_t size);
bool flow_attr_add_count(struct flow_attr *flow, struct ibv_counters *counters);

/*
 * Initializes @flow from @text, whose form docs/flows.md describes. Returns NULL, or the place in
 * @text of the first word that is wrong.
 */
const char *flow_attr_parse(struct flow_attr *flow, const char *text);
/* The same for a count-only rule, which has no type, priority or action. */
const char *flow_attr_parse_match(struct flow_attr *flow, const char *text);

/*
 * Creates the flow on @qp, or the count-only rule on its context. It is inline, so that a program
 * that only parses needs no libibverbs.
 */
static inline struct ibv_flow *flow_attr_create(struct flow_attr *flow, struct ibv_qp *qp)
{
	if (flow->count_only)
		return hwcntdv_create_count_rule(qp->context, &flow->attr);
	return ibv_create_flow(qp, &flow->attr);
}

#endif
