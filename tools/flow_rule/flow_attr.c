// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "flow_attr.h"

void flow_attr_init(struct flow_attr *flow)
{
	*flow = (struct flow_attr){
		.attr = { .type = IBV_FLOW_ATTR_NORMAL, .size = sizeof(flow->attr), .port = 1 },
	};
}

bool flow_attr_add(struct flow_attr *flow, const void *spec, size_t size)
{
	size_t used = flow->attr.size - sizeof(flow->attr);

	if (flow->attr.num_of_specs == FLOW_ATTR_MAX_SPECS || size > sizeof(flow->specs) - used)
		return false;
	memcpy(flow->specs + used, spec, size);
	flow->attr.size += size;
	flow->attr.num_of_specs++;
	return true;
}

bool flow_attr_add_count(struct flow_attr *flow, struct ibv_counters *counters)
{
	struct ibv_flow_spec_counter_action spec = {
		.type = IBV_FLOW_SPEC_ACTION_COUNT,
		.size = sizeof(spec),
		.counters = counters,
	};

	return flow_attr_add(flow, &spec, sizeof(spec));
}
