// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "netlink.h"

/* The most that the kernel puts in one part of a dump. */
#define BUFFER_SIZE 32768

struct call {
	netlink_handler *handle;
	void *argument;
	int error;
};

int netlink_open_protocol(struct nl_sock **socket, int protocol)
{
	int error;

	*socket = nl_socket_alloc();
	if (!*socket)
		return -ENOMEM;
	nl_socket_disable_auto_ack(*socket);
	nl_socket_disable_msg_peek(*socket);
	nl_socket_set_msg_buf_size(*socket, BUFFER_SIZE);
	if (!nl_connect(*socket, protocol))
		return 0;
	error = -errno;
	nl_socket_free(*socket);
	*socket = NULL;
	return error;
}

int netlink_open(struct nl_sock **socket)
{
	return netlink_open_protocol(socket, NETLINK_RDMA);
}

struct nl_msg *netlink_request(int command, int flags, uint32_t index, uint32_t port)
{
	struct nl_msg *request =
		nlmsg_alloc_simple(RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, command), flags);

	if (request && index != NO_INDEX)
		nla_put_u32(request, ATTR(DEV_INDEX), index);
	if (request && port != NO_PORT)
		nla_put_u32(request, ATTR(PORT_INDEX), port);
	return request;
}

static int on_reply(struct nl_msg *reply, void *argument)
{
	const struct nlmsghdr *header = nlmsg_hdr(reply);
	struct call *call = argument;

	if (!call->handle ||
	    call->handle(nlmsg_attrdata(header, 0), nlmsg_attrlen(header, 0), call->argument))
		return NL_OK;
	call->error = -EMSGSIZE;
	return NL_STOP;
}

static int on_error(struct sockaddr_nl *sender, struct nlmsgerr *message, void *argument)
{
	((struct call *)argument)->error = message->error;
	return NL_STOP;
}

/* A dump that fails half way says so only here, and libnl does not look. */
static int on_done(struct nl_msg *reply, void *argument)
{
	const struct nlmsghdr *header = nlmsg_hdr(reply);
	int error = 0;

	if (nlmsg_datalen(header) >= (int)sizeof(error))
		memcpy(&error, nlmsg_data(header), sizeof(error));
	if (error < 0)
		((struct call *)argument)->error = error;
	return NL_STOP;
}

int netlink_call(struct nl_sock *socket, struct nl_msg *request, netlink_handler *handle,
		 void *argument)
{
	struct call call = { handle, argument, 0 };
	int result;

	if (!request)
		return -ENOMEM;
	nl_socket_modify_cb(socket, NL_CB_VALID, NL_CB_CUSTOM, on_reply, &call);
	nl_socket_modify_cb(socket, NL_CB_FINISH, NL_CB_CUSTOM, on_done, &call);
	nl_socket_modify_err_cb(socket, NL_CB_CUSTOM, on_error, &call);
	if (!handle)
		nlmsg_hdr(request)->nlmsg_flags |= NLM_F_ACK;
	result = nl_send_auto(socket, request);
	nlmsg_free(request);
	if (result >= 0)
		result = nl_recvmsgs_default(socket);
	if (call.error || result >= 0)
		return call.error;
	return result == -NLE_NOMEM ? -ENOMEM : -EIO;
}
