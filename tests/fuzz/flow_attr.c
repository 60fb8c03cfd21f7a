// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The attribute of ibv_create_flow() and its specs. */
#include "flow_attr.h"
#include "linked_device.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct ibv_counters *counters;
	static struct ibv_qp *qp;
	struct ibv_flow_spec_counter_action action;
	struct flow_attr attr = { .count_only = size % 2 };
	struct ibv_flow *flow;

	if (!qp) {
		qp = raw_qp_create(linked_device_open());
		counters = traffic_counters_create(qp->context);
	}
	consume(&attr.attr, sizeof(attr.attr), &data, &size);
	consume(attr.specs, sizeof(attr.specs), &data, &size);
	/* A pointer to nowhere is the caller's fault, and cannot be told. */
	for (size_t at = 0; at + sizeof(action) <= sizeof(attr.specs); at += action.size) {
		memcpy(&action, attr.specs + at, sizeof(action));
		if (action.type == IBV_FLOW_SPEC_ACTION_COUNT && action.counters)
			action.counters = counters;
		memcpy(attr.specs + at, &action, sizeof(action));
		if (!action.size)
			break;
	}
	flow = flow_attr_create(&attr, qp);
	REQUIRE(flow ? !ibv_destroy_flow(flow) : errno == EINVAL || errno == EOPNOTSUPP);
	return 0;
}
