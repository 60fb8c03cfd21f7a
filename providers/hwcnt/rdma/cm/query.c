// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What a program learns of an id. Each structure is zeroed when it comes here. */
#include <hwcnt/cmd.h>

#include "state.h"

/* librdmacm then finds the device by its GUID alone. */
#define NO_DEVICE_INDEX UINT32_MAX
#define SELECT_EXACTLY 2

void query_address_vector(const struct cm_id *id, struct ib_uverbs_ah_attr *attr)
{
	memcpy(attr->grh.dgid, &id->path.destination, sizeof(attr->grh.dgid));
	attr->grh.flow_label = id->path.flow_label;
	attr->grh.sgid_index = run_find_gid(id->cm->host->run, &id->path.source);
	attr->grh.hop_limit = id->path.hop_limit;
	attr->grh.traffic_class = id->path.traffic_class;
	attr->is_global = true;
	attr->port_num = HWCNT_PORT;
}

static u8 find_ack_timeout(const struct cm_id *id)
{
	if (id->has_set_ack_timeout)
		return id->ack_timeout;
	return id->connection ? id->connection->ack_timeout : DEFAULT_ACK_TIMEOUT;
}

void query_route(const struct cm_id *id, struct rdma_ucm_query_route_resp *route)
{
	struct ib_user_path_rec *path = route->ib_route;

	address_export(&id->local, &route->src_addr);
	address_export(&id->remote, &route->dst_addr);
	route->ibdev_index = NO_DEVICE_INDEX;
	if (!id->has_device)
		return;
	memcpy(&route->node_guid, run_guid, sizeof(route->node_guid));
	route->port_num = HWCNT_PORT;
	memcpy(path->sgid, &id->path.source, sizeof(path->sgid));
	memcpy(path->dgid, &id->path.destination, sizeof(path->dgid));
	path->pkey = ROCE_DEFAULT_PKEY;
	if (!id->mtu)
		return;
	route->num_paths = path->numb_path = path->reversible = 1;
	path->flow_label = htonl(id->path.flow_label);
	path->hop_limit = id->path.hop_limit;
	path->traffic_class = id->path.traffic_class;
	path->mtu_selector = path->rate_selector = path->packet_life_time_selector = SELECT_EXACTLY;
	path->mtu = id->mtu;
	/* The timeout covers the way there and back. */
	path->packet_life_time = find_ack_timeout(id) ? find_ack_timeout(id) - 1 : 0;
}

void query_addresses(const struct cm_id *id, struct rdma_ucm_query_addr_resp *addresses)
{
	addresses->src_size = address_export(&id->local, &addresses->src_addr);
	addresses->dst_size = address_export(&id->remote, &addresses->dst_addr);
	addresses->ibdev_index = NO_DEVICE_INDEX;
	if (!id->has_device)
		return;
	memcpy(&addresses->node_guid, run_guid, sizeof(addresses->node_guid));
	addresses->port_num = HWCNT_PORT;
	addresses->pkey = ROCE_DEFAULT_PKEY;
}

static void describe_init(const struct cm_id *id, struct ib_uverbs_qp_attr *attr)
{
	attr->qp_attr_mask = IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT;
	attr->port_num = HWCNT_PORT;
	if (id->is_datagram) {
		attr->qp_attr_mask |= IBV_QP_QKEY;
		attr->qkey = UDP_QKEY;
		return;
	}
	attr->qp_attr_mask |= IBV_QP_ACCESS_FLAGS;
	if (id->connection)
		attr->qp_access_flags = IBV_ACCESS_REMOTE_WRITE;
	if (id->connection && id->connection->responder_resources)
		attr->qp_access_flags |= IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_ATOMIC;
}

static void describe_rtr(const struct cm_id *id, struct ib_uverbs_qp_attr *attr)
{
	attr->qp_attr_mask = IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN |
			     IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
	query_address_vector(id, &attr->ah_attr);
	attr->path_mtu = id->mtu;
	attr->dest_qp_num = id->connection->remote_qp;
	attr->rq_psn = id->connection->receive_psn;
	attr->max_dest_rd_atomic = id->connection->responder_resources;
}

static void describe_rts(const struct cm_id *id, struct ib_uverbs_qp_attr *attr)
{
	attr->qp_attr_mask = IBV_QP_STATE | IBV_QP_SQ_PSN | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
			     IBV_QP_MAX_QP_RD_ATOMIC | IBV_QP_TIMEOUT;
	attr->sq_psn = id->connection->send_psn;
	attr->retry_cnt = id->connection->retry_count;
	attr->rnr_retry = id->connection->rnr_retry_count;
	attr->max_rd_atomic = id->connection->initiator_depth;
	attr->timeout = find_ack_timeout(id);
}

int query_qp_attributes(const struct cm_id *id, u32 state, struct ib_uverbs_qp_attr *attr)
{
	const struct cm_connection *connection = id->connection;
	bool knows_peer =
		connection && connection->state >= REQ_RECEIVED && connection->state <= ESTABLISHED;

	if (!id->has_device || state > IBV_QPS_ERR)
		return EINVAL;
	attr->qp_state = state;
	if (!connection || id->is_datagram ||
	    (state == IBV_QPS_INIT && (knows_peer || connection->state == REQ_SENT)))
		describe_init(id, attr);
	else if (state == IBV_QPS_RTR && knows_peer)
		describe_rtr(id, attr);
	else if (state == IBV_QPS_RTS && knows_peer)
		describe_rts(id, attr);
	else
		return EINVAL;
	return 0;
}
