// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The device's and the port's attributes, from the firmware. */
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include <hwcnt/rates.h>

#include "rss.h"

/* Timestamps are the nanoseconds of CLOCK_REALTIME. */
#define CLOCK_KHZ 1000000

enum phys_state {
	PHYS_POLLING = 2,
	PHYS_DISABLED = 3,
	PHYS_LINK_UP = 5,
};

static int query(struct ibv_context *context, u16 opcode, void *payload, size_t size)
{
	return hwcnt_command(to_context(context), opcode, payload, size, size, NULL);
}

/* The caller may have been built with a shorter or a longer structure. */
static void copy_out(void *to, size_t to_size, const void *from, size_t from_size)
{
	memset(to, 0, to_size);
	memcpy(to, from, MIN(to_size, from_size));
}

static void add_rdma_limits(struct ibv_device_attr *attr)
{
	attr->max_sge_rd = attr->max_sge;
	attr->max_qp_rd_atom = attr->max_qp_init_rd_atom = HWCNT_MAX_READS;
	attr->max_res_rd_atom = HWCNT_MAX_READS * attr->max_qp;
	attr->atomic_cap = IBV_ATOMIC_HCA;
	attr->max_ah = INT32_MAX;
	attr->device_cap_flags |= IBV_DEVICE_RC_RNR_NAK_GEN | IBV_DEVICE_SYS_IMAGE_GUID;
}

int hwcnt_query_device(struct ibv_context *context, const struct ibv_query_device_ex_input *input,
		       struct ibv_device_attr_ex *attr, size_t attr_size)
{
	struct ibv_device_attr_ex all = {
		.phys_port_cnt_ex = 1,
		.completion_timestamp_mask = UINT64_MAX,
		.hca_core_clock = CLOCK_KHZ,
		.packet_pacing_caps = { .qp_rate_limit_min = 1,
					.qp_rate_limit_max = HWCNT_MAX_RATE_KBPS,
					.supported_qpts = 1 << IBV_QPT_RAW_PACKET },
		.rss_caps = { .supported_qpts = 1 << IBV_QPT_RAW_PACKET,
			      .max_rwq_indirection_tables = HWCNT_MAX_TABLES,
			      .max_rwq_indirection_table_size = 1 << HWCNT_MAX_LOG_TABLE_SIZE,
			      .rx_hash_fields_mask = HWCNT_HASH_FIELDS,
			      .rx_hash_function = IBV_RX_HASH_FUNC_TOEPLITZ },
		.raw_packet_caps = IBV_RAW_PACKET_CAP_IP_CSUM,
	};
	struct ibv_device_attr *base = &all.orig_attr;
	struct hwcnt_cmd_hw_ver version = {};
	struct hwcnt_cmd_caps caps = {};
	int error;

	if (input && input->comp_mask)
		return EINVAL;
	error = query(context, HWCNT_OP_QUERY_HW_VER, &version, sizeof(version));
	if (!error)
		error = query(context, HWCNT_OP_QUERY_CAPS, &caps, sizeof(caps));
	if (error)
		return error;

	snprintf(base->fw_ver, sizeof(base->fw_ver), "%u.%u.%u", version.major, version.minor,
		 version.patch);
	base->vendor_id = HWCNT_VENDOR_ID;
	base->hw_ver = version.revision;
	memcpy(&base->node_guid, caps.guid, sizeof(caps.guid));
	base->sys_image_guid = base->node_guid;
	base->page_size_cap = sysconf(_SC_PAGESIZE);
	base->max_pd = caps.max_pd;
	base->max_cq = caps.max_cq;
	base->max_cqe = most_cqes(to_context(context));
	base->max_qp = caps.max_qp;
	all.max_wq_type_rq = caps.max_qp;
	base->max_qp_wr = caps.max_qp_wr;
	base->max_sge = caps.max_sge;
	base->max_srq = HWCNT_MAX_SRQ;
	base->max_srq_wr = HWCNT_MAX_QP_WR;
	base->max_srq_sge = HWCNT_MAX_SGE;
	base->max_mr = HWCNT_MAX_REGIONS;
	base->max_mr_size = HWCNT_MAX_REGION_SIZE;
	base->max_mcast_grp = base->max_total_mcast_qp_attach = (int)caps.max_rules;
	base->max_mcast_qp_attach = base->max_qp;
	base->max_pkeys = 1;
	base->phys_port_cnt = 1;
	/* Some programs look at the flag for UD before a raw send. */
	base->device_cap_flags = IBV_DEVICE_MANAGED_FLOW_STEERING | IBV_DEVICE_PORT_ACTIVE_EVENT |
				 IBV_DEVICE_RAW_IP_CSUM | IBV_DEVICE_UD_IP_CSUM;
	if (has_rdma(to_context(context)))
		add_rdma_limits(base);
	all.device_cap_flags_ex = base->device_cap_flags;
	copy_out(attr, attr_size, &all, sizeof(all));
	return 0;
}

int hwcnt_query_port(struct ibv_context *context, uint8_t port, struct ibv_port_attr *attr)
{
	struct hwcnt_cmd_port cmd = { .port = port };
	int error = query(context, HWCNT_OP_QUERY_PORT, &cmd, sizeof(cmd));
	struct hwcnt_context *owner = to_context(context);
	const struct hwcnt_rate *rate;
	int gid_slots = 1;

	if (!error && owner->transport->query_gid_slots)
		error = owner->transport->query_gid_slots(owner->session, &gid_slots);
	if (error)
		return error;
	rate = hwcnt_find_rate(cmd.link.speed_mbps);

	/* The library has zeroed the rest. */
	attr->state = cmd.link.running ? IBV_PORT_ACTIVE : IBV_PORT_DOWN;
	attr->phys_state = cmd.link.enabled ? PHYS_POLLING : PHYS_DISABLED;
	if (cmd.link.running)
		attr->phys_state = PHYS_LINK_UP;
	attr->max_mtu = IBV_MTU_4096;
	attr->active_mtu = hwcnt_mtu_within(cmd.link.mtu);
	attr->max_msg_sz = HWCNT_MAX_MESSAGE;
	if (has_rdma(owner)) {
		attr->active_mtu = hwcnt_roce_mtu_within(cmd.link.mtu);
		attr->max_msg_sz = HWCNT_MAX_RDMA_MESSAGE;
		attr->port_cap_flags = IBV_PORT_CM_SUP | IBV_PORT_IP_BASED_GIDS;
		attr->flags = IBV_QPF_GRH_REQUIRED;
	}
	attr->gid_tbl_len = gid_slots;
	attr->pkey_tbl_len = 1;
	attr->max_vl_num = 1;
	attr->active_width = rate->width;
	attr->active_speed = rate->speed;
	attr->link_layer = IBV_LINK_LAYER_ETHERNET;
	return 0;
}

int hwcnt_query_clock(struct ibv_context *context, struct ibv_values_ex *values)
{
	struct timespec now;

	if (values->comp_mask & ~IBV_VALUES_MASK_RAW_CLOCK)
		return EINVAL;
	clock_gettime(CLOCK_REALTIME, &now);
	/* As with mlx5, all the ticks are in tv_nsec. */
	values->raw_clock = (struct timespec){ .tv_nsec = now.tv_sec * 1000000000LL + now.tv_nsec };
	return 0;
}

int hwcntdv_query_device(struct ibv_context *context, struct hwcntdv_device_attr *attr,
			 size_t attr_size)
{
	struct hwcntdv_device_attr all;
	struct hwcnt_cmd_caps caps = {};
	int error;

	if (!hwcntdv_is_supported(context->device))
		return EOPNOTSUPP;
	error = query(context, HWCNT_OP_QUERY_CAPS, &caps, sizeof(caps));
	if (error)
		return error;

	/* The padding too, which may be a member in a later release. */
	memset(&all, 0, sizeof(all));
	if (caps.caps & HWCNT_CAP_DROP)
		all.caps |= HWCNTDV_CAP_DROP;
	if (caps.caps & HWCNT_CAP_EMBEDDED)
		all.caps |= HWCNTDV_CAP_EMBEDDED;
	if (caps.caps & HWCNT_CAP_CC_QUERY)
		all.caps |= HWCNTDV_CAP_CC_QUERY;
	if (caps.caps & HWCNT_CAP_CC_MODIFY)
		all.caps |= HWCNTDV_CAP_CC_MODIFY;
	all.max_rules = caps.max_rules;
	all.max_masks = caps.max_masks;
	all.max_counter_sets = caps.max_sets;
	all.max_indexes = caps.max_indexes;
	all.max_points = caps.max_points;
	all.max_specs = HWCNT_MAX_SPECS;
	all.flow_priorities = caps.flow_priorities;
	all.rx_count_priorities = caps.rx_count_priorities;
	all.tx_count_priorities = caps.tx_count_priorities;
	all.user_max_counter_sets = caps.user_max_sets;
	all.user_max_bytes = caps.user_max_bytes;
	all.cache_period_us = caps.cache_period_us;
	copy_out(attr, attr_size, &all, sizeof(all));
	return 0;
}
