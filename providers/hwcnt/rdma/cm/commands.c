// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The commands of <rdma/rdma_user_cm.h>. */
#include <sys/param.h>

#include "state.h"

#define MAX_ACK_TIMEOUT 31

/* Of Linux 6.18. */
#define COMMAND_WRITE_EVENT 24
struct write_event {
	u32 id;
	u32 reserved;
	u32 event;
	u32 status;
	u64 argument;
};

union arguments {
	struct rdma_ucm_create_id create;
	struct rdma_ucm_destroy_id destroy;
	struct rdma_ucm_bind_ip bind_ip;
	struct rdma_ucm_bind bind;
	struct rdma_ucm_resolve_ip resolve_ip;
	struct rdma_ucm_resolve_addr resolve_addr;
	struct rdma_ucm_query query;
	struct rdma_ucm_connect connect;
	struct rdma_ucm_listen listen;
	struct rdma_ucm_accept accept;
	struct rdma_ucm_reject reject;
	struct rdma_ucm_init_qp_attr qp_attr;
	struct rdma_ucm_get_event get_event;
	struct rdma_ucm_set_option option;
	struct rdma_ucm_notify notify;
	struct rdma_ucm_migrate_id migrate;
	struct write_event write_event;
	u8 bytes[CM_MAX_MESSAGE];
};

struct call {
	const struct cm_request *request;
	struct cm_response *response;
	struct cm_channel *channel;
	struct cm_id *id;
	union arguments in;
};

static int respond(struct call *call, u64 address, const void *bytes, size_t size)
{
	call->response->address = address;
	call->response->size = MIN(size, call->request->room);
	memcpy(call->response->bytes, bytes, call->response->size);
	return 0;
}

static struct cm_channel *find_channel(struct cm *cm, u64 name)
{
	struct cm_channel *channel;

	HASH_FIND(hh, cm->channels, &name, sizeof(name), channel);
	return channel;
}

static int find_id(struct call *call, const struct cm_channel *channel, u32 handle)
{
	HASH_FIND(hh, channel->cm->ids, &handle, sizeof(handle), call->id);
	if (!call->id)
		return ENOENT;
	return call->id->channel == channel ? 0 : EINVAL;
}

static int create_id(struct call *call)
{
	u16 space = call->in.create.ps;
	u8 type = call->in.create.qp_type;
	struct cm_id *id;

	/* Only RDMA_PS_IB leaves the type to the program. */
	if (space == RDMA_PS_TCP)
		type = IBV_QPT_RC;
	else if (space == RDMA_PS_UDP)
		type = IBV_QPT_UD;
	else if (space != RDMA_PS_IB)
		return space == RDMA_PS_IPOIB ? EOPNOTSUPP : EINVAL;
	if (type != IBV_QPT_RC && type != IBV_QPT_UD)
		return EOPNOTSUPP;
	id = id_create(call->channel->cm, space, type == IBV_QPT_UD);
	if (!id)
		return ENOMEM;
	id->context = call->in.create.uid;
	id_move(id, call->channel);
	return respond(call, call->in.create.response, &id->handle, sizeof(u32));
}

static int destroy_id(struct call *call)
{
	respond(call, call->in.destroy.response, &call->id->events_reported, sizeof(u32));
	id_destroy(call->id);
	return 0;
}

/* From the error for AF_IB, librdmacm learns not to use that family. */
static int bind_to(struct cm_id *id, const void *socket_address)
{
	struct cm_address address;

	return address_import(&address, socket_address) ? resolve_bind(id, &address) : EAFNOSUPPORT;
}

static int bind_ip(struct call *call)
{
	return bind_to(call->id, &call->in.bind_ip.addr);
}

static int bind_addr(struct call *call)
{
	return bind_to(call->id, &call->in.bind.addr);
}

static int resolve(struct cm_id *id, const void *from, const void *to)
{
	struct cm_address source, destination;

	if ((!address_import(&source, from) && source.family) || !address_import(&destination, to))
		return EAFNOSUPPORT;
	return resolve_destination(id, &source, &destination);
}

static int resolve_ip(struct call *call)
{
	return resolve(call->id, &call->in.resolve_ip.src_addr, &call->in.resolve_ip.dst_addr);
}

static int resolve_addr(struct call *call)
{
	return resolve(call->id, &call->in.resolve_addr.src_addr, &call->in.resolve_addr.dst_addr);
}

static int find_route(struct call *call)
{
	return resolve_route(call->id);
}

static int get_route(struct call *call)
{
	struct rdma_ucm_query_route_resp route = {};

	query_route(call->id, &route);
	return respond(call, call->in.query.response, &route, sizeof(route));
}

/* The other queries are for AF_IB. */
static int get_addresses(struct call *call)
{
	struct rdma_ucm_query_addr_resp addresses = {};

	if (call->in.query.option != RDMA_USER_CM_QUERY_ADDR)
		return EOPNOTSUPP;
	if (call->request->room < offsetof(struct rdma_ucm_query_addr_resp, ibdev_index))
		return ENOSPC;
	query_addresses(call->id, &addresses);
	return respond(call, call->in.query.response, &addresses, sizeof(addresses));
}

static int get_qp_attributes(struct call *call)
{
	struct ib_uverbs_qp_attr attr = {};

	return query_qp_attributes(call->id, call->in.qp_attr.qp_state, &attr) ?:
		       respond(call, call->in.qp_attr.response, &attr, sizeof(attr));
}

static int connect_id(struct call *call)
{
	return send_request(call->id, &call->in.connect.conn_param);
}

static int listen_id(struct call *call)
{
	int error = id_listen(call->id, call->in.listen.backlog);

	if (!error)
		retry_early_requests(call->id->cm, false);
	return error;
}

static int accept_id(struct call *call)
{
	int error = send_accept(call->id, &call->in.accept.conn_param);

	if (!error && call->in.accept.conn_param.valid)
		call->id->context = call->in.accept.uid;
	return error;
}

static int reject_id(struct call *call)
{
	const struct rdma_ucm_reject *in = &call->in.reject;
	u8 reason = in->reason ?: REJECT_CONSUMER;

	if (reason != REJECT_CONSUMER && reason != REJECT_VENDOR_OPTION)
		return EINVAL;
	return send_reject(call->id, reason, in->private_data, in->private_data_len);
}

static int disconnect_id(struct call *call)
{
	if (!call->id->connection)
		return EINVAL;
	send_disconnect(call->id->connection);
	return 0;
}

/* Data has come before the RTU. */
static int notify(struct call *call)
{
	struct cm_connection *connection = call->id->connection;

	if (!connection || call->in.notify.event != IBV_EVENT_COMM_EST)
		return EINVAL;
	if (connection->state != REP_SENT)
		return connection->state == ESTABLISHED ? EISCONN : EINVAL;
	connection_enter(connection, ESTABLISHED);
	event_post(call->id, EVENT_ESTABLISHED, 0);
	return 0;
}

static int get_event(struct call *call)
{
	struct cm_event *event = call->channel->events;

	if (!event)
		return EAGAIN;
	event_remove(call->channel, event);
	event->id->events_reported++;
	if (event->request) {
		event->id->backlog++;
		id_move(event->request, call->channel);
	}
	respond(call, call->in.get_event.response, &event->response, sizeof(event->response));
	free(event);
	return 0;
}

static int write_event(struct call *call)
{
	const struct write_event *in = &call->in.write_event;
	struct cm_event *event;

	if (in->event != EVENT_USER && in->event != EVENT_INTERNAL)
		return EINVAL;
	event = event_post(call->id, in->event, (int)in->status);
	if (!event)
		return ENOMEM;
	memcpy(&event->response.param, &in->argument, sizeof(in->argument));
	return 0;
}

static int set_option(struct call *call)
{
	const struct rdma_ucm_set_option *in = &call->in.option;
	u8 byte = call->request->option[0];
	struct cm_id *id = call->id;
	int flag;

	memcpy(&flag, call->request->option, sizeof(flag));
	if (in->level != RDMA_OPTION_ID)
		return ENOSYS;
	switch (in->optname) {
	case RDMA_OPTION_ID_TOS:
		if (in->optlen != sizeof(byte))
			return EINVAL;
		/* A route that has been resolved keeps its class. */
		if (!id->mtu)
			id->path.traffic_class = byte;
		return 0;
	case RDMA_OPTION_ID_REUSEADDR:
		if (in->optlen != sizeof(flag) || id->state == ID_LISTENING ||
		    (!flag && id->state != ID_IDLE))
			return EINVAL;
		id->reuses_address = flag;
		return 0;
	case RDMA_OPTION_ID_AFONLY:
		if (in->optlen != sizeof(flag) || id->state > ID_BOUND)
			return EINVAL;
		id->is_family_only = flag;
		id->has_set_family_only = true;
		return 0;
	case RDMA_OPTION_ID_ACK_TIMEOUT:
		if (in->optlen != sizeof(byte) || id->is_datagram || byte > MAX_ACK_TIMEOUT)
			return EINVAL;
		id->ack_timeout = byte;
		id->has_set_ack_timeout = true;
		return 0;
	default:
		return ENOSYS;
	}
}

static int migrate_id(struct call *call)
{
	const struct cm_channel *old = find_channel(call->channel->cm, call->request->old_channel);
	int error = old ? find_id(call, old, call->in.migrate.id) : EINVAL;

	if (error)
		return error;
	id_move(call->id, call->channel);
	return respond(call, call->in.migrate.response, &call->id->events_reported, sizeof(u32));
}

#define NO_ID (-1)
#define ID_OF(type) offsetof(struct rdma_ucm_##type, id)

/* Those that are left out are for multicast and for InfiniBand's services. */
static const struct command {
	int (*execute)(struct call *call);
	int id_offset;
	u32 least_room; /* for the response, as the oldest library has it */
} commands[] = {
	[RDMA_USER_CM_CMD_CREATE_ID] = { create_id, NO_ID, sizeof(u32) },
	[RDMA_USER_CM_CMD_DESTROY_ID] = { destroy_id, ID_OF(destroy_id), sizeof(u32) },
	[RDMA_USER_CM_CMD_BIND_IP] = { bind_ip, ID_OF(bind_ip), 0 },
	[RDMA_USER_CM_CMD_RESOLVE_IP] = { resolve_ip, ID_OF(resolve_ip), 0 },
	[RDMA_USER_CM_CMD_RESOLVE_ROUTE] = { find_route, ID_OF(resolve_route), 0 },
	[RDMA_USER_CM_CMD_QUERY_ROUTE] = { get_route, ID_OF(query),
					   offsetof(struct rdma_ucm_query_route_resp,
						    ibdev_index) },
	[RDMA_USER_CM_CMD_CONNECT] = { connect_id, ID_OF(connect), 0 },
	[RDMA_USER_CM_CMD_LISTEN] = { listen_id, ID_OF(listen), 0 },
	[RDMA_USER_CM_CMD_ACCEPT] = { accept_id, ID_OF(accept), 0 },
	[RDMA_USER_CM_CMD_REJECT] = { reject_id, ID_OF(reject), 0 },
	[RDMA_USER_CM_CMD_DISCONNECT] = { disconnect_id, ID_OF(disconnect), 0 },
	[RDMA_USER_CM_CMD_INIT_QP_ATTR] = { get_qp_attributes, ID_OF(init_qp_attr),
					    sizeof(struct ib_uverbs_qp_attr) },
	[RDMA_USER_CM_CMD_GET_EVENT] = { get_event, NO_ID,
					 offsetof(struct rdma_ucm_event_resp, reserved) },
	[RDMA_USER_CM_CMD_SET_OPTION] = { set_option, ID_OF(set_option), 0 },
	[RDMA_USER_CM_CMD_NOTIFY] = { notify, ID_OF(notify), 0 },
	[RDMA_USER_CM_CMD_MIGRATE_ID] = { migrate_id, NO_ID, sizeof(u32) },
	[RDMA_USER_CM_CMD_QUERY] = { get_addresses, ID_OF(query), 0 },
	[RDMA_USER_CM_CMD_BIND] = { bind_addr, ID_OF(bind), 0 },
	[RDMA_USER_CM_CMD_RESOLVE_ADDR] = { resolve_addr, ID_OF(resolve_addr), 0 },
	[COMMAND_WRITE_EVENT] = { write_event, offsetof(struct write_event, id), 0 },
};

int cm_execute(struct cm *cm, const struct cm_request *request, struct cm_response *response)
{
	struct call call = { .request = request,
			     .response = response,
			     .channel = find_channel(cm, request->channel) };
	const struct command *command;
	u32 handle;

	response->size = 0;
	if (!call.channel)
		return EBADF;
	if (request->command >= sizeof(commands) / sizeof(*commands))
		return EINVAL;
	command = &commands[request->command];
	if (!command->execute)
		return EOPNOTSUPP;
	if (request->room < command->least_room)
		return ENOSPC;
	memcpy(call.in.bytes, request->arguments, sizeof(call.in.bytes));
	if (command->id_offset == NO_ID)
		return command->execute(&call);
	memcpy(&handle, call.in.bytes + command->id_offset, sizeof(handle));
	return find_id(&call, call.channel, handle) ?: command->execute(&call);
}
