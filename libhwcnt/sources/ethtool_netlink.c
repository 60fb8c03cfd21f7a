// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>

#include "ethtool_netlink.h"

/* It has this number in each request. */
#define A_HEADER 1

struct handler {
	netlink_handler *handle;
	void *argument;
};

static int find_family(struct ethtool_socket *socket)
{
	int family;

	socket->socket = nl_socket_alloc();
	if (!socket->socket)
		return -ENOMEM;
	if (genl_connect(socket->socket))
		return -EIO;
	family = genl_ctrl_resolve(socket->socket, ETHTOOL_GENL_NAME);
	nl_socket_disable_auto_ack(socket->socket);
	return family < 0 ? -EOPNOTSUPP : family;
}

struct nl_msg *ethtool_request(struct ethtool_socket *socket, int command, const char *interface,
			       uint32_t flags)
{
	struct nl_msg *request;
	struct nlattr *header;

	if (!socket->family)
		socket->family = find_family(socket);
	request = socket->family < 0 ? NULL : nlmsg_alloc();
	if (!request)
		return NULL;
	genlmsg_put(request, NL_AUTO_PORT, NL_AUTO_SEQ, socket->family, 0, 0, command,
		    ETHTOOL_GENL_VERSION);
	header = nla_nest_start(request, A_HEADER | NLA_F_NESTED);
	nla_put_string(request, ETHTOOL_A_HEADER_DEV_NAME, interface);
	nla_put_u32(request, ETHTOOL_A_HEADER_FLAGS, flags | ETHTOOL_FLAG_COMPACT_BITSETS);
	nla_nest_end(request, header);
	return request;
}

static bool skip_generic_header(const struct nlattr *first, int length, void *argument)
{
	const struct handler *handler = argument;

	return handler->handle((const void *)((const char *)first + GENL_HDRLEN),
			       length - (int)GENL_HDRLEN, handler->argument);
}

int ethtool_call(struct ethtool_socket *socket, struct nl_msg *request, netlink_handler *handle,
		 void *argument)
{
	if (socket->family < 0)
		return socket->family;
	return netlink_call(socket->socket, request, skip_generic_header,
			    &(struct handler){ handle, argument });
}

void ethtool_close(struct ethtool_socket *socket)
{
	nl_socket_free(socket->socket);
	*socket = (struct ethtool_socket){};
}
