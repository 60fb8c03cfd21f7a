// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The messages that follow from a program's commands. */
#include <sys/param.h>

#include "state.h"

#define PERMISSIVE_LID 0xffff
#define MAX_RETRY_COUNT 7
#define QP_BITS 0xffffff

static bool write_req(const struct cm_id *id, const struct rdma_ucm_conn_param *parameters)
{
	struct cm_connection *connection = id->connection;
	u8 *mad = connection->sent;

	connection_start_mad(connection, mad, MAD_REQ);
	mad_set(mad, MAD_SERVICE, service_id(id->space, id->remote.port));
	mad_set(mad, REQ_GUID, id->cm->guid);
	mad_set(mad, REQ_QP, connection->local_qp);
	mad_set(mad, REQ_RESPONDER_RESOURCES, parameters->responder_resources);
	mad_set(mad, REQ_INITIATOR_DEPTH, parameters->initiator_depth);
	mad_set(mad, REQ_REMOTE_TIMEOUT, RESPONSE_TIMEOUT);
	mad_set(mad, REQ_FLOW_CONTROL, !!parameters->flow_control);
	mad_set(mad, REQ_PSN, connection->receive_psn);
	mad_set(mad, REQ_LOCAL_TIMEOUT, RESPONSE_TIMEOUT);
	mad_set(mad, REQ_RETRY_COUNT, connection->retry_count);
	mad_set(mad, REQ_PKEY, ROCE_DEFAULT_PKEY);
	mad_set(mad, REQ_MTU, id->mtu);
	mad_set(mad, REQ_RNR_RETRY_COUNT, MIN(parameters->rnr_retry_count, MAX_RETRY_COUNT));
	mad_set(mad, REQ_CM_RETRIES, CM_RETRIES);
	mad_set(mad, REQ_SRQ, !!parameters->srq);
	mad_set(mad, REQ_LOCAL_LID, PERMISSIVE_LID);
	mad_set(mad, REQ_REMOTE_LID, PERMISSIVE_LID);
	memcpy(mad + REQ_LOCAL_GID, &id->path.source, sizeof(id->path.source));
	memcpy(mad + REQ_REMOTE_GID, &id->path.destination, sizeof(id->path.destination));
	mad_set(mad, REQ_FLOW_LABEL, id->path.flow_label);
	mad_set(mad, REQ_TRAFFIC_CLASS, id->path.traffic_class);
	mad_set(mad, REQ_HOP_LIMIT, id->path.hop_limit);
	mad_set(mad, REQ_ACK_TIMEOUT, connection->ack_timeout);
	mad_put_ip_header(mad + REQ_IP_HEADER, &id->local, &id->remote);
	return mad_put_private(mad, REQ_PRIVATE, parameters->private_data,
			       parameters->private_data_len);
}

static bool write_sidr_req(const struct cm_id *id, const struct rdma_ucm_conn_param *parameters)
{
	u8 *mad = id->connection->sent;

	connection_start_mad(id->connection, mad, MAD_SIDR_REQ);
	mad_set(mad, SIDR_REQ_PKEY, ROCE_DEFAULT_PKEY);
	mad_set(mad, MAD_SERVICE, service_id(id->space, id->remote.port));
	mad_put_ip_header(mad + SIDR_REQ_IP_HEADER, &id->local, &id->remote);
	return mad_put_private(mad, SIDR_REQ_PRIVATE, parameters->private_data,
			       parameters->private_data_len);
}

int send_request(struct cm_id *id, const struct rdma_ucm_conn_param *parameters)
{
	struct cm_connection *connection;
	int error;

	if (id->state != ID_ROUTE_RESOLVED || !parameters->valid)
		return EINVAL;
	error = id->cm->host->prepare();
	if (error)
		return error;
	connection = connection_create(id, NULL);
	if (!connection)
		return ENOMEM;
	connection->transaction = cm_random(id->cm);
	connection->local_qp = parameters->qp_num & QP_BITS;
	connection->responder_resources = parameters->responder_resources;
	connection->retry_count = MIN(parameters->retry_count, MAX_RETRY_COUNT);
	connection->ack_timeout = id->has_set_ack_timeout ? id->ack_timeout : DEFAULT_ACK_TIMEOUT;
	connection->timeout_ns = duration_ns(RESPONSE_TIMEOUT);
	connection->max_retries = CM_RETRIES;
	if (id->is_datagram ? !write_sidr_req(id, parameters) : !write_req(id, parameters)) {
		connection_free(connection);
		id->connection = NULL;
		return EINVAL;
	}
	id->state = ID_CONNECTING;
	connection_await_answer(connection, id->is_datagram ? SIDR_REQ_SENT : REQ_SENT);
	return 0;
}

static int send_sidr_rep(struct cm_id *id, enum sidr_status status, u32 qp, const u8 *data, u8 size)
{
	struct cm_connection *connection = id->connection;
	u8 *mad = connection->sent;

	mad_start(mad, MAD_SIDR_REP, connection->transaction);
	mad_set(mad, MAD_LOCAL_ID, connection->remote_id);
	mad_set(mad, SIDR_REP_STATUS, status);
	mad_set(mad, SIDR_REP_QP, qp);
	mad_set(mad, SIDR_REP_SERVICE, service_id(id->space, id->local.port));
	mad_set(mad, SIDR_REP_QKEY, status == SIDR_SUCCESS ? UDP_QKEY : 0);
	if (!mad_put_private(mad, SIDR_REP_PRIVATE, data, size))
		return EINVAL;
	connection_enter(connection, SIDR_REP_SENT);
	connection_send(connection, mad);
	return 0;
}

static int send_rep(struct cm_connection *connection, const struct rdma_ucm_conn_param *parameters)
{
	u8 *mad = connection->sent;

	connection_start_mad(connection, mad, MAD_REP);
	mad_set(mad, REP_QP, parameters->qp_num);
	mad_set(mad, REP_PSN, connection->receive_psn);
	mad_set(mad, REP_RESPONDER_RESOURCES, parameters->responder_resources);
	mad_set(mad, REP_INITIATOR_DEPTH, parameters->initiator_depth);
	mad_set(mad, REP_FLOW_CONTROL, !!parameters->flow_control);
	mad_set(mad, REP_RNR_RETRY_COUNT, MIN(parameters->rnr_retry_count, MAX_RETRY_COUNT));
	mad_set(mad, REP_SRQ, !!parameters->srq);
	mad_set(mad, REP_GUID, connection->cm->guid);
	if (!mad_put_private(mad, REP_PRIVATE, parameters->private_data,
			     parameters->private_data_len))
		return EINVAL;
	connection->local_qp = parameters->qp_num & QP_BITS;
	connection->responder_resources = parameters->responder_resources;
	connection->initiator_depth = parameters->initiator_depth;
	connection_await_answer(connection, REP_SENT);
	return 0;
}

static void send_bare(struct cm_connection *connection, enum mad_attribute attribute,
		      enum connection_state state)
{
	connection_start_mad(connection, connection->sent, attribute);
	connection_enter(connection, state);
	connection_send(connection, connection->sent);
}

/* On the active side, a program accepts the REP, and gives no parameters. */
int send_accept(struct cm_id *id, const struct rdma_ucm_conn_param *parameters)
{
	enum connection_state state = id->connection ? id->connection->state : CONNECTION_IDLE;
	int error;

	if (state == REP_RECEIVED && !parameters->valid) {
		send_bare(id->connection, MAD_RTU, ESTABLISHED);
		return 0;
	}
	if (state == REQ_RECEIVED && parameters->valid)
		error = send_rep(id->connection, parameters);
	else if (state == SIDR_REQ_RECEIVED && parameters->valid)
		error = send_sidr_rep(id, SIDR_SUCCESS, parameters->qp_num,
				      parameters->private_data, parameters->private_data_len);
	else
		return EINVAL;
	if (error)
		send_reject(id, REJECT_CONSUMER, NULL, 0);
	return error;
}

int send_reject(struct cm_id *id, enum reject_reason reason, const u8 *data, u8 size)
{
	struct cm_connection *connection = id->connection;
	enum connection_state state = connection ? connection->state : CONNECTION_IDLE;
	enum answered answered = ANSWERS_OTHER;
	u8 mad[CM_MAD_SIZE];

	if (state == SIDR_REQ_RECEIVED)
		return send_sidr_rep(id, SIDR_REJECTED, 0, data, size);
	if (state == REQ_RECEIVED)
		answered = ANSWERS_REQ;
	else if (state == REP_RECEIVED)
		answered = ANSWERS_REP;
	else if (state != REQ_SENT && state != REP_SENT)
		return EINVAL;
	connection_start_mad(connection, mad, MAD_REJ);
	mad_set(mad, MAD_ANSWERED, answered);
	mad_set(mad, REJ_REASON, reason);
	if (reason == REJECT_TIMEOUT) {
		mad_set(mad, REJ_INFO_LENGTH, sizeof(id->cm->guid));
		mad_set(mad, REJ_GUID, id->cm->guid);
	}
	if (!mad_put_private(mad, REJ_PRIVATE, data, size))
		return EINVAL;
	memcpy(connection->sent, mad, sizeof(mad));
	connection_enter(connection, state == REP_SENT ? TIMEWAIT : CONNECTION_IDLE);
	connection_send(connection, mad);
	return 0;
}

void send_disconnect(struct cm_connection *connection)
{
	if (connection->state == DREQ_RECEIVED) {
		send_bare(connection, MAD_DREP, TIMEWAIT);
	} else if (connection->state == ESTABLISHED) {
		connection->transaction = cm_random(connection->cm);
		connection_start_mad(connection, connection->sent, MAD_DREQ);
		mad_set(connection->sent, DREQ_QP, connection->remote_qp);
		connection_await_answer(connection, DREQ_SENT);
	}
}

/* Of the two messages, at most one suits the state. */
void send_farewell(struct cm_id *id)
{
	struct cm_connection *connection = id->connection;

	send_reject(id, connection->state == REQ_SENT ? REJECT_TIMEOUT : REJECT_CONSUMER, NULL, 0);
	send_disconnect(connection);
	connection->id = NULL;
	if (connection->state != DREQ_SENT && connection->state != TIMEWAIT)
		connection_free(connection);
}

void send_mra(const struct cm_connection *connection, enum answered answered)
{
	u8 mad[CM_MAD_SIZE];

	connection_start_mad(connection, mad, MAD_MRA);
	mad_set(mad, MAD_ANSWERED, answered);
	mad_set(mad, MRA_SERVICE_TIMEOUT, SERVICE_TIMEOUT);
	connection_send(connection, mad);
}
