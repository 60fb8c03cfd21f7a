// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "query.h"
#include "counters/port_values.h"
#include "state.h"

#define REVISION 1

void fw_query_version(struct hwcnt_cmd_hw_ver *cmd)
{
	*cmd = (struct hwcnt_cmd_hw_ver){
		.major = HWCNT_VERSION_MAJOR,
		.minor = HWCNT_VERSION_MINOR,
		.patch = HWCNT_VERSION_PATCH,
		.revision = REVISION,
	};
}

void fw_query_caps(const struct hwcnt_fw *fw, struct hwcnt_cmd_caps *cmd)
{
	cmd->caps = fw->core.config.caps;
	if (fw_congestion_exists(&fw->congestion))
		cmd->caps |= HWCNT_CAP_CC_QUERY | HWCNT_CAP_CC_MODIFY;
	__builtin_memcpy(cmd->guid, fw->core.config.guid, sizeof(cmd->guid));
	cmd->max_rules = FW_MAX_RULES;
	cmd->max_masks = FW_MAX_RULES;
	cmd->max_sets = FW_MAX_SETS;
	cmd->max_indexes = FW_MAX_INDEXES;
	cmd->max_points = FW_MAX_POINTS;
	cmd->flow_priorities = FW_FLOW_PRIORITIES;
	cmd->rx_count_priorities = FW_RX_COUNT_PRIORITIES;
	cmd->tx_count_priorities = FW_TX_COUNT_PRIORITIES;
	cmd->user_max_sets = FW_USER_MAX_SETS;
	cmd->user_max_bytes = FW_USER_MAX_BYTES;
	cmd->cache_period_us = FW_CACHE_PERIOD_US;
	cmd->max_pd = HWCNT_MAX_PD;
	cmd->max_cq = HWCNT_MAX_CQ;
	cmd->max_qp = HWCNT_MAX_QP;
	cmd->max_cqe = HWCNT_MAX_CQE;
	cmd->max_qp_wr = HWCNT_MAX_QP_WR;
	cmd->max_sge = HWCNT_MAX_SGE;
}

int fw_query_port(const struct hwcnt_fw *fw, struct hwcnt_cmd_port *cmd)
{
	if (cmd->port != HWCNT_PORT || cmd->reserved)
		return -EINVAL;
	cmd->link = (struct hwcnt_link){};
	return fw->core.config.ops->query_link(fw->core.config.host, &cmd->link);
}

int fw_query_counters(struct hwcnt_fw *fw, struct hwcnt_cmd_counters *cmd, size_t size)
{
	if (cmd->port != HWCNT_PORT)
		return -EINVAL;
	__builtin_memset((u8 *)cmd + sizeof(*cmd), 0xff, size - sizeof(*cmd));
	__builtin_memcpy(cmd->values, fw_port_values(&fw->counters), sizeof(cmd->values));
	return 0;
}
