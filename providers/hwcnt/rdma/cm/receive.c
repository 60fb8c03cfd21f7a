// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The messages of a connection that this side already knows. */
#include "state.h"

static struct cm_connection *find(struct cm *cm, const struct roce_address *reply, u32 local_id)
{
	struct cm_connection *connection;

	HASH_FIND(hh, cm->connections, &local_id, sizeof(local_id), connection);
	if (!connection || !address_equals(&connection->path.destination, &reply->destination))
		return NULL;
	return connection;
}

static struct cm_connection *find_addressee(struct cm *cm, const struct roce_address *reply,
					    const u8 *mad)
{
	const struct request_key key = { reply->destination, mad_get(mad, MAD_LOCAL_ID), MAD_REQ };
	struct cm_connection *connection;

	/* A peer that gives up before it has a REP does not know this side's ID. */
	if (mad_get(mad, MAD_ATTRIBUTE) == MAD_REJ && !mad_get(mad, MAD_REMOTE_ID)) {
		withdraw_early_request(cm, &key);
		HASH_FIND(request_hh, cm->requests, &key, sizeof(key), connection);
		return connection;
	}
	connection = find(cm, reply, mad_get(mad, MAD_REMOTE_ID));
	if (connection && connection->state != REQ_SENT && connection->remote_id != key.id)
		return NULL;
	return connection;
}

static void take_mra(struct cm_connection *connection, const u8 *mad)
{
	enum answered answered = mad_get(mad, MAD_ANSWERED);

	if ((connection->state == REQ_SENT && answered == ANSWERS_REQ) ||
	    (connection->state == REP_SENT && answered == ANSWERS_REP))
		connection_set_timer(connection, duration_ns(mad_get(mad, MRA_SERVICE_TIMEOUT)) +
							 duration_ns(connection->ack_timeout));
}

static void take_rej(struct cm_connection *connection, const u8 *mad)
{
	struct rdma_ucm_conn_param *parameters;
	struct cm_event *event;

	switch (connection->state) {
	case REQ_SENT:
	case REQ_RECEIVED:
	case REP_SENT:
		connection_enter(connection, CONNECTION_IDLE);
		break;
	case REP_RECEIVED:
	case ESTABLISHED:
	case DREQ_SENT:
		connection_enter(connection, TIMEWAIT);
		break;
	default:
		return;
	}
	event = event_post(connection->id, EVENT_REJECTED, (int)mad_get(mad, REJ_REASON));
	if (!event)
		return;
	parameters = &event->response.param.conn;
	parameters->private_data_len = mad_get_private(mad, REJ_PRIVATE, parameters->private_data);
}

static void take_first_rep(struct cm_connection *connection, const u8 *mad)
{
	struct cm_event *event = event_post(connection->id, EVENT_CONNECT_RESPONSE, 0);
	struct rdma_ucm_conn_param *parameters;

	if (!event)
		return;
	connection_enter(connection, REP_RECEIVED);
	connection->remote_id = mad_get(mad, MAD_LOCAL_ID);
	connection->remote_qp = mad_get(mad, REP_QP);
	connection->send_psn = mad_get(mad, REP_PSN);
	connection->initiator_depth = mad_get(mad, REP_RESPONDER_RESOURCES);
	connection->responder_resources = mad_get(mad, REP_INITIATOR_DEPTH);
	connection->rnr_retry_count = mad_get(mad, REP_RNR_RETRY_COUNT);

	parameters = &event->response.param.conn;
	parameters->qp_num = connection->remote_qp;
	parameters->srq = mad_get(mad, REP_SRQ);
	parameters->responder_resources = connection->responder_resources;
	parameters->initiator_depth = connection->initiator_depth;
	parameters->flow_control = mad_get(mad, REP_FLOW_CONTROL);
	parameters->rnr_retry_count = connection->rnr_retry_count;
	parameters->private_data_len = mad_get_private(mad, REP_PRIVATE, parameters->private_data);
}

static void take_rep(struct cm_connection *connection, const u8 *mad)
{
	if (connection->state == REQ_SENT)
		take_first_rep(connection, mad);
	else if (connection->state == REP_RECEIVED)
		send_mra(connection, ANSWERS_REP);
	else if (connection->state == ESTABLISHED && !connection->is_passive)
		connection_send(connection, connection->sent);
}

static void take_rtu(struct cm_connection *connection)
{
	if (connection->state != REP_SENT)
		return;
	connection_enter(connection, ESTABLISHED);
	event_post(connection->id, EVENT_ESTABLISHED, 0);
}

static void confirm_disconnect(struct cm *cm, const struct roce_address *reply, const u8 *request)
{
	u8 mad[CM_MAD_SIZE];

	mad_start(mad, MAD_DREP, mad_get(request, MAD_TRANSACTION));
	mad_set(mad, MAD_LOCAL_ID, mad_get(request, MAD_REMOTE_ID));
	mad_set(mad, MAD_REMOTE_ID, mad_get(request, MAD_LOCAL_ID));
	cm->host->send(reply, mad);
}

/* The DREP waits for the program's own disconnect, unless that has already been. */
static void take_dreq(struct cm_connection *connection, const u8 *mad)
{
	if (mad_get(mad, DREQ_QP) != connection->local_qp)
		return;
	switch (connection->state) {
	case REP_SENT:
	case ESTABLISHED:
		connection->transaction = mad_get(mad, MAD_TRANSACTION);
		connection_enter(connection, DREQ_RECEIVED);
		connection_note_disconnect(connection, 0);
		break;
	case DREQ_SENT:
		connection_enter(connection, TIMEWAIT);
		connection_note_disconnect(connection, 0);
		confirm_disconnect(connection->cm, &connection->path, mad);
		break;
	case TIMEWAIT:
	case CONNECTION_IDLE:
		confirm_disconnect(connection->cm, &connection->path, mad);
		break;
	default:
		break;
	}
}

static void take_drep(struct cm_connection *connection)
{
	if (connection->state != DREQ_SENT)
		return;
	connection_enter(connection, TIMEWAIT);
	connection_note_disconnect(connection, 0);
}

static void take_sidr_rep(struct cm_connection *connection, const u8 *mad)
{
	int status = (int)mad_get(mad, SIDR_REP_STATUS);
	struct rdma_ucm_ud_param *parameters;
	struct cm_event *event;

	if (!connection || connection->state != SIDR_REQ_SENT)
		return;
	event = event_post(connection->id, status ? EVENT_UNREACHABLE : EVENT_ESTABLISHED, status);
	if (!event)
		return;
	connection_enter(connection, CONNECTION_IDLE);
	parameters = &event->response.param.ud;
	parameters->private_data_len =
		mad_get_private(mad, SIDR_REP_PRIVATE, parameters->private_data);
	if (status)
		return;
	parameters->qp_num = mad_get(mad, SIDR_REP_QP);
	parameters->qkey = mad_get(mad, SIDR_REP_QKEY);
	query_address_vector(connection->id, &parameters->ah_attr);
}

static void take_message(struct cm *cm, const struct roce_address *reply, const u8 *mad)
{
	struct cm_connection *connection = find_addressee(cm, reply, mad);
	u16 attribute = mad_get(mad, MAD_ATTRIBUTE);

	if (!connection) {
		if (attribute == MAD_DREQ)
			confirm_disconnect(cm, reply, mad);
		return;
	}
	switch (attribute) {
	case MAD_MRA:
		take_mra(connection, mad);
		break;
	case MAD_REJ:
		take_rej(connection, mad);
		break;
	case MAD_REP:
		take_rep(connection, mad);
		break;
	case MAD_RTU:
		take_rtu(connection);
		break;
	case MAD_DREQ:
		take_dreq(connection, mad);
		break;
	case MAD_DREP:
		take_drep(connection);
		break;
	default:
		break;
	}
}

void cm_receive(struct cm *cm, const struct roce_address *reply, const u8 mad[CM_MAD_SIZE])
{
	u16 attribute = mad_get(mad, MAD_ATTRIBUTE);

	if (!mad_is_for_cm(mad) || run_find_gid(cm->host->run, &reply->source) < 0)
		return;
	if (attribute == MAD_REQ || attribute == MAD_SIDR_REQ)
		take_request(cm, reply, mad);
	else if (attribute == MAD_SIDR_REP)
		take_sidr_rep(find(cm, reply, mad_get(mad, MAD_LOCAL_ID)), mad);
	else
		take_message(cm, reply, mad);
}

u64 cm_run_timers(struct cm *cm)
{
	u64 due_ns;

	retry_early_requests(cm, true);
	due_ns = connections_run_timers(cm);
	if (cm->early && (!due_ns || cm->early->due_ns < due_ns))
		return cm->early->due_ns;
	return due_ns;
}
