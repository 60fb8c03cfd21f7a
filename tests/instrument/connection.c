// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <arpa/inet.h>
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "connection.h"
#include "counter_set.h"

#define CQ_DEPTH 1024
#define RESOLVE_MS 2000
/* Soft-RoCE takes 7 as "for ever". */
#define RETRIES 6
#define PSN_MASK 0xffffff

struct memory requester_memory, responder_memory;

/* One for each role, so that the order of the two ends' events does not matter. */
static struct rdma_event_channel *requester_channel, *responder_channel;
static struct rdma_cm_id *listener;
static struct sockaddr_in source;

void check(bool holds, const char *condition, const char *file, int line)
{
	if (!holds)
		errx(1, "%s:%d: not %s (errno: %s)", file, line, condition, strerror(errno));
}

bool is_iwarp(void)
{
	return listener->verbs->device->transport_type == IBV_TRANSPORT_IWARP;
}

struct memory register_memory(struct ibv_context *context)
{
	const int access = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE |
			   IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_ATOMIC;
	struct memory memory = { .pd = ibv_alloc_pd(context) };
	void *buffer = calloc(1, BUFFER_SIZE);

	CHECK(memory.pd && buffer);
	memory.mr = ibv_reg_mr(memory.pd, buffer, BUFFER_SIZE, access);
	CHECK(memory.mr);
	return memory;
}

void release_memory(const struct memory *memory)
{
	void *buffer = memory->mr->addr;

	CHECK(!ibv_dereg_mr(memory->mr));
	CHECK(!ibv_dealloc_pd(memory->pd));
	free(buffer);
}

static struct rdma_cm_id *await_event(struct rdma_event_channel *channel,
				      enum rdma_cm_event_type type)
{
	struct rdma_cm_event *event;
	struct rdma_cm_id *id;

	CHECK(!rdma_get_cm_event(channel, &event));
	if (event->event != type)
		errx(1, "got %s (%d), not %s", rdma_event_str(event->event), event->status,
		     rdma_event_str(type));
	id = event->id;
	rdma_ack_cm_event(event);
	return id;
}

static struct rdma_cm_id *resolve_listener(void)
{
	struct rdma_cm_id *id;

	CHECK(!rdma_create_id(requester_channel, &id, NULL, RDMA_PS_TCP));
	CHECK(!rdma_resolve_addr(id, (struct sockaddr *)&source, rdma_get_local_addr(listener),
				 RESOLVE_MS));
	await_event(requester_channel, RDMA_CM_EVENT_ADDR_RESOLVED);
	CHECK(!rdma_resolve_route(id, RESOLVE_MS));
	await_event(requester_channel, RDMA_CM_EVENT_ROUTE_RESOLVED);
	return id;
}

static struct sockaddr_in parse_address(const char *text)
{
	struct sockaddr_in address = { .sin_family = AF_INET };

	if (inet_pton(AF_INET, text, &address.sin_addr) != 1)
		errx(2, "%s is no IPv4 address", text);
	return address;
}

/* librdmacm closes a context with its last id. */
static struct rdma_cm_id *keeper;

void start_listening(const char *from, const char *to)
{
	struct sockaddr_in destination = parse_address(to);

	source = parse_address(from);
	requester_channel = rdma_create_event_channel();
	responder_channel = rdma_create_event_channel();
	CHECK(requester_channel && responder_channel);
	CHECK(!rdma_create_id(responder_channel, &listener, NULL, RDMA_PS_TCP));
	CHECK(!rdma_bind_addr(listener, (struct sockaddr *)&destination));
	CHECK(listener->verbs && !rdma_listen(listener, 1));
	keeper = resolve_listener();
	requester_memory = register_memory(keeper->verbs);
	responder_memory = register_memory(listener->verbs);
}

void stop_listening(void)
{
	release_memory(&requester_memory);
	release_memory(&responder_memory);
	CHECK(!rdma_destroy_id(keeper));
	CHECK(!rdma_destroy_id(listener));
	rdma_destroy_event_channel(requester_channel);
	rdma_destroy_event_channel(responder_channel);
}

struct ibv_cq *create_cq(const struct memory *memory)
{
	struct ibv_cq *cq = ibv_create_cq(memory->pd->context, CQ_DEPTH, NULL, NULL, 0);

	CHECK(cq);
	return cq;
}

struct ibv_qp_init_attr_ex describe_qp(struct end *end, enum ibv_qp_type type)
{
	struct ibv_qp_init_attr_ex attr = {
		.srq = end->srq,
		.cap = { QUEUE_DEPTH, QUEUE_DEPTH, MAX_SGES, 1, MAX_INLINE },
		.qp_type = type,
		.sq_sig_all = end->signals_all,
		.comp_mask = IBV_QP_INIT_ATTR_PD,
		.pd = end->memory->pd,
		.send_ops_flags = end->send_ops,
	};

	end->own_cq = create_cq(end->memory);
	end->send_cq = end->send_cq ?: end->own_cq;
	end->receive_cq = end->receive_cq ?: end->own_cq;
	attr.send_cq = end->send_cq;
	attr.recv_cq = end->receive_cq;
	if (end->send_ops)
		attr.comp_mask |= IBV_QP_INIT_ATTR_SEND_OPS_FLAGS;
	return attr;
}

void release_end(struct end *end)
{
	CHECK(!ibv_destroy_cq(end->own_cq));
	CHECK(!end->counters || !ibv_destroy_counters(end->counters));
}

static void open_end(struct end *end, struct rdma_cm_id *id, const struct memory *memory)
{
	struct ibv_qp_init_attr_ex attr;

	end->id = id;
	end->memory = memory;
	if (end->ack_timeout)
		CHECK(!rdma_set_option(id, RDMA_OPTION_ID, RDMA_OPTION_ID_ACK_TIMEOUT,
				       &end->ack_timeout, sizeof(end->ack_timeout)));
	attr = describe_qp(end, IBV_QPT_RC);
	CHECK(!rdma_create_qp_ex(id, &attr));
	end->qp = id->qp;
	end->counters = attach_counters(end->qp);
}

void open_connection(struct connection *connection)
{
	struct end *requester = &connection->requester, *responder = &connection->responder;
	struct rdma_conn_param parameters = {
		.responder_resources = 4,
		.initiator_depth = 4,
		.retry_count = RETRIES,
		.rnr_retry_count = RETRIES,
	};

	requester->peer = responder;
	responder->peer = requester;
	open_end(requester, resolve_listener(), &requester_memory);
	CHECK(!rdma_connect(requester->id, &parameters));
	open_end(responder, await_event(responder_channel, RDMA_CM_EVENT_CONNECT_REQUEST),
		 &responder_memory);
	CHECK(!rdma_accept(responder->id, &parameters));
	await_event(requester_channel, RDMA_CM_EVENT_ESTABLISHED);
	await_event(responder_channel, RDMA_CM_EVENT_ESTABLISHED);
}

static void close_end(struct end *end)
{
	rdma_destroy_qp(end->id);
	CHECK(!rdma_destroy_id(end->id));
	release_end(end);
}

/* Destroying an id also drops its events that were not read. */
void close_connection(struct connection *connection)
{
	/* On iWARP a failed request has disconnected it already, and this may fail. */
	rdma_disconnect(connection->requester.id);
	close_end(&connection->requester);
	close_end(&connection->responder);
}

static void move_end(struct end *end, enum ibv_qp_state state)
{
	/* Far from the old ones, so that a late ACK is not taken for a new request's. */
	const uint32_t step = 1 << 16;
	struct ibv_qp_attr attr = { .qp_state = state };
	int mask = IBV_QP_STATE;

	if (state != IBV_QPS_RESET)
		CHECK(!rdma_init_qp_attr(end->id, &attr, &mask));
	attr.sq_psn = (attr.sq_psn + step) & PSN_MASK;
	attr.rq_psn = (attr.rq_psn + step) & PSN_MASK;
	CHECK(!ibv_modify_qp(end->qp, &attr, mask));
}

void reset_connection(struct connection *connection)
{
	for (enum ibv_qp_state state = IBV_QPS_RESET; state <= IBV_QPS_RTS; state++) {
		move_end(&connection->requester, state);
		move_end(&connection->responder, state);
	}
}
