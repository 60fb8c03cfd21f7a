/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Requests to the RDMA core. Each call returns 0 or a negative errno, as the kernel gave it. */
#ifndef HWCNT_NETLINK_H
#define HWCNT_NETLINK_H

#include <netlink/attr.h>
#include <netlink/msg.h>
#include <rdma/rdma_netlink.h>

#include "model/snapshot.h"

/* The headers of Linux 5.10 lack these. They are enumerators, so #ifndef could not tell. */
#define RDMA_NLDEV_CMD_RES_CTX_GET 22
#define RDMA_NLDEV_CMD_STAT_GET_STATUS 24
#define RDMA_NLDEV_ATTR_RES_CTX 86
#define RDMA_NLDEV_ATTR_STAT_HWCOUNTER_INDEX 94
#define RDMA_NLDEV_ATTR_STAT_HWCOUNTER_DYNAMIC 95

#define ATTR(name) RDMA_NLDEV_ATTR_##name
#define NO_PORT UINT32_MAX

int netlink_open(struct nl_sock **socket);
/* The same, for another family than the RDMA core's. */
int netlink_open_protocol(struct nl_sock **socket, int protocol);

/* Returns NULL if memory runs out. @index may be NO_INDEX, and @port NO_PORT. */
struct nl_msg *netlink_request(int command, int flags, uint32_t index, uint32_t port);

/* Takes the attributes of one reply. Returns false to give up on the rest. */
typedef bool netlink_handler(const struct nlattr *first, int length, void *argument);

/* Sends and frees @request, which may be NULL. Without @handle, it waits for an acknowledgement. */
int netlink_call(struct nl_sock *socket, struct nl_msg *request, netlink_handler *handle,
		 void *argument);

static inline const struct nlattr *nested(const struct nlattr *nest, int type)
{
	return nla_find(nla_data(nest), nla_len(nest), type);
}

#endif
