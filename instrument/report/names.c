// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <infiniband/verbs.h>

#include "report.h"
#include "statuses/statuses.h"

const char *qp_type_name(const struct qp_identity *identity)
{
	enum vendor vendor = vendor_identify(identity->vendor_id, identity->device);

	switch (identity->type) {
	case IBV_QPT_RC:
		return "RC";
	case IBV_QPT_UC:
		return "UC";
	case IBV_QPT_UD:
		return "UD";
	case IBV_QPT_RAW_PACKET:
		return "RAW_PACKET";
	case IBV_QPT_XRC_SEND:
		return "XRC_SEND";
	case IBV_QPT_XRC_RECV:
		return "XRC_RECV";
	case IBV_QPT_DRIVER:
		if (vendor == VENDOR_MELLANOX)
			return "DC";
		return vendor == VENDOR_AMAZON ? "SRD" : "DRIVER";
	default:
		return "unknown";
	}
}

const char *qp_state_name(uint32_t state)
{
	static const char *const names[] = {
		[IBV_QPS_RESET] = "RESET", [IBV_QPS_INIT] = "INIT", [IBV_QPS_RTR] = "RTR",
		[IBV_QPS_RTS] = "RTS",	   [IBV_QPS_SQD] = "SQD",   [IBV_QPS_SQE] = "SQE",
		[IBV_QPS_ERR] = "ERR",
	};

	return state <= IBV_QPS_ERR ? names[state] : "unknown";
}

const char *operation_name(enum operation operation)
{
	static const char *const names[OPERATIONS] = {
		[OPERATION_SEND] = "send",	 [OPERATION_WRITE] = "write",
		[OPERATION_READ] = "read",	 [OPERATION_ATOMIC] = "atomic",
		[OPERATION_RECEIVE] = "receive", [OPERATION_OTHER] = "other",
	};

	return names[operation];
}
