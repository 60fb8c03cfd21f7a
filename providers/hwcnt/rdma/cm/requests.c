// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A peer asks for a connection, or for a datagram service's QP. */
#include "state.h"

#define TRANSPORT_RC 0

/*
 * Programs such as perftest tell their peer to connect just before they listen. Between two hosts
 * the listener wins that race, but on one it may have to wait for the CPU.
 */
#define LISTENER_GRACE_NS (NS_PER_SECOND / 2)
#define MAX_EARLY_REQUESTS 4096

static bool is_sidr(const u8 *mad)
{
	return mad_get(mad, MAD_ATTRIBUTE) == MAD_SIDR_REQ;
}

static void refuse(struct cm *cm, const struct roce_address *reply, const u8 *request,
		   enum reject_reason reason)
{
	u8 mad[CM_MAD_SIZE];

	mad_start(mad, is_sidr(request) ? MAD_SIDR_REP : MAD_REJ,
		  mad_get(request, MAD_TRANSACTION));
	if (is_sidr(request)) {
		mad_set(mad, MAD_LOCAL_ID, mad_get(request, MAD_LOCAL_ID));
		mad_set(mad, SIDR_REP_STATUS,
			reason == REJECT_INVALID_SERVICE ? SIDR_UNSUPPORTED : SIDR_REJECTED);
		mad_set(mad, SIDR_REP_SERVICE, mad_get(request, MAD_SERVICE));
	} else {
		mad_set(mad, MAD_REMOTE_ID, mad_get(request, MAD_LOCAL_ID));
		mad_set(mad, MAD_ANSWERED, ANSWERS_REQ);
		mad_set(mad, REJ_REASON, reason);
	}
	cm->host->send(reply, mad);
}

static void take_duplicate(struct cm_connection *connection, const u8 *request)
{
	enum mad_attribute answer = mad_get(connection->sent, MAD_ATTRIBUTE);

	if (connection->state == REQ_RECEIVED)
		send_mra(connection, ANSWERS_REQ);
	else if (connection->state == REP_SENT || answer == MAD_REJ || answer == MAD_SIDR_REP)
		connection_send(connection, connection->sent);
	else if (connection->state == TIMEWAIT)
		refuse(connection->cm, &connection->path, request, REJECT_STALE);
}

/* Another host cannot reach a loopback address, or any other than its packet was sent to. */
static bool can_reach(const struct cm *cm, const struct roce_address *reply,
		      const struct cm_address *local)
{
	if (address_is_loopback(local))
		return run_find_gid(cm->host->run, &reply->destination) >= 0;
	return address_equals(&local->ip, &reply->source);
}

/* Returns 0, or why the request is to be refused. */
static enum reject_reason find_listener(struct cm *cm, const struct roce_address *reply,
					const u8 *mad, struct cm_address *local,
					struct cm_address *remote, struct cm_id **listener)
{
	u64 service = mad_get(mad, MAD_SERVICE), mtu = mad_get(mad, REQ_MTU);
	u16 space = service >> 16;
	bool is_served;

	if (service != service_id(space, service))
		return REJECT_INVALID_SERVICE;
	if (!mad_get_ip_header(mad + (is_sidr(mad) ? SIDR_REQ_IP_HEADER : REQ_IP_HEADER), remote,
			       local))
		return REJECT_CONSUMER;
	local->port = service;
	*listener = port_find_listener(cm, space, local, &is_served);
	if (!is_served)
		return REJECT_INVALID_SERVICE;
	if (!*listener || (*listener)->is_datagram != is_sidr(mad) || !can_reach(cm, reply, local))
		return REJECT_CONSUMER;
	if (is_sidr(mad))
		return (*listener)->backlog ? 0 : REJECT_CONSUMER;
	if (mad_get(mad, REQ_TRANSPORT) != TRANSPORT_RC)
		return REJECT_INVALID_TRANSPORT;
	return mtu < IBV_MTU_256 || mtu > cm->host->path_mtu() ? REJECT_INVALID_MTU : 0;
}

/* What the peer can take as a responder is what this side may ask as an initiator. */
static void read_req(struct cm_id *id, const u8 *mad, struct rdma_ucm_conn_param *parameters)
{
	struct cm_connection *connection = id->connection;

	id->mtu = mad_get(mad, REQ_MTU);
	id->path.flow_label = mad_get(mad, REQ_FLOW_LABEL);
	id->path.traffic_class = mad_get(mad, REQ_TRAFFIC_CLASS);
	id->path.hop_limit = mad_get(mad, REQ_HOP_LIMIT);
	connection->path = id->path;
	connection->state = REQ_RECEIVED;
	connection->remote_qp = mad_get(mad, REQ_QP);
	connection->send_psn = mad_get(mad, REQ_PSN);
	connection->initiator_depth = mad_get(mad, REQ_RESPONDER_RESOURCES);
	connection->responder_resources = mad_get(mad, REQ_INITIATOR_DEPTH);
	connection->retry_count = mad_get(mad, REQ_RETRY_COUNT);
	connection->rnr_retry_count = mad_get(mad, REQ_RNR_RETRY_COUNT);
	connection->ack_timeout = mad_get(mad, REQ_ACK_TIMEOUT);
	connection->timeout_ns = duration_ns(mad_get(mad, REQ_LOCAL_TIMEOUT));
	connection->max_retries = mad_get(mad, REQ_CM_RETRIES);

	parameters->qp_num = connection->remote_qp;
	parameters->srq = mad_get(mad, REQ_SRQ);
	parameters->responder_resources = connection->responder_resources;
	parameters->initiator_depth = connection->initiator_depth;
	parameters->flow_control = mad_get(mad, REQ_FLOW_CONTROL);
	parameters->retry_count = connection->retry_count;
	parameters->rnr_retry_count = connection->rnr_retry_count;
	parameters->private_data_len = mad_get_private(mad, REQ_PRIVATE, parameters->private_data);
}

/* Without memory, the peer's next attempt may succeed. */
static void report(struct cm_id *listener, struct cm_id *id, const struct request_key *key,
		   const u8 *mad)
{
	struct cm_connection *connection = connection_create(id, key);
	struct cm_event *event = connection ? event_post(listener, EVENT_CONNECT_REQUEST, 0) : NULL;
	struct rdma_ucm_ud_param *datagram;

	if (!event) {
		id_destroy(id);
		return;
	}
	listener->backlog--;
	event->request = id;
	event->response.id = id->handle;
	connection->remote_id = key->id;
	connection->transaction = mad_get(mad, MAD_TRANSACTION);
	if (!is_sidr(mad)) {
		read_req(id, mad, &event->response.param.conn);
		return;
	}
	connection->state = SIDR_REQ_RECEIVED;
	datagram = &event->response.param.ud;
	datagram->private_data_len = mad_get_private(mad, SIDR_REQ_PRIVATE, datagram->private_data);
}

static struct request_key key_of(const struct roce_address *reply, const u8 *mad)
{
	return (struct request_key){ reply->destination, mad_get(mad, MAD_LOCAL_ID),
				     mad_get(mad, MAD_ATTRIBUTE) };
}

/* False if it @may_wait, and nothing listens on its port. */
static bool serve(struct cm *cm, const struct roce_address *reply, const u8 *mad, bool may_wait)
{
	const struct request_key key = key_of(reply, mad);
	struct cm_address local, remote;
	struct cm_connection *known;
	struct cm_id *listener, *id;
	enum reject_reason reason;

	HASH_FIND(request_hh, cm->requests, &key, sizeof(key), known);
	if (known) {
		take_duplicate(known, mad);
		return true;
	}
	reason = find_listener(cm, reply, mad, &local, &remote, &listener);
	if (reason == REJECT_INVALID_SERVICE && may_wait)
		return false;
	if (reason) {
		refuse(cm, reply, mad, reason);
		return true;
	}
	/* A REQ beyond the backlog is not refused, so that the peer tries again. */
	id = listener->backlog ? id_create(cm, listener->space, listener->is_datagram) : NULL;
	if (!id)
		return true;
	id->state = ID_CONNECTING;
	id->local = local;
	id->remote = remote;
	id->has_device = true;
	id->path = *reply;
	report(listener, id, &key, mad);
	return true;
}

void take_request(struct cm *cm, const struct roce_address *reply, const u8 *mad)
{
	bool is_local = run_find_gid(cm->host->run, &reply->destination) >= 0;
	struct early_request *early;

	if (serve(cm, reply, mad, is_local && cm->early_count < MAX_EARLY_REQUESTS))
		return;
	early = malloc(sizeof(*early));
	if (!early)
		return;
	early->reply = *reply;
	memcpy(early->mad, mad, CM_MAD_SIZE);
	early->due_ns = cm->host->now_ns() + LISTENER_GRACE_NS;
	DL_APPEND(cm->early, early);
	cm->early_count++;
}

static void forget(struct cm *cm, struct early_request *early)
{
	// NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the list holds it
	DL_DELETE(cm->early, early);
	cm->early_count--;
	free(early);
}

void retry_early_requests(struct cm *cm, bool only_those_due)
{
	u64 now_ns = cm->host->now_ns();
	struct early_request *early, *next;

	DL_FOREACH_SAFE(cm->early, early, next) {
		bool may_wait = early->due_ns > now_ns;

		if (may_wait && only_those_due)
			break;
		if (serve(cm, &early->reply, early->mad, may_wait))
			forget(cm, early);
	}
}

void withdraw_early_request(struct cm *cm, const struct request_key *key)
{
	struct early_request *early, *next;

	DL_FOREACH_SAFE(cm->early, early, next) {
		const struct request_key own = key_of(&early->reply, early->mad);

		if (!memcmp(&own, key, sizeof(own)))
			forget(cm, early);
	}
}
