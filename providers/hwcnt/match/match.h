/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Turns the specs that match into a rule's value and mask. It calls nothing of libibverbs. */
#ifndef HWCNT_MATCH_H
#define HWCNT_MATCH_H

#include <hwcnt/rule.h>
#include <infiniband/hwcntdv.h>

union hwcnt_spec {
	struct ibv_flow_spec verbs;
	struct hwcntdv_flow_spec_roce roce;
};

/* The size of a match spec of @type, or 0 if there is none such. */
size_t hwcnt_match_size(u32 type);
int hwcnt_match_add(struct hwcnt_rule *rule, const union hwcnt_spec *spec);

#endif
