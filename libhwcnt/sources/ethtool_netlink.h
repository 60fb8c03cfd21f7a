/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Requests to ethtool's netlink family. */
#ifndef HWCNT_SOURCES_ETHTOOL_NETLINK_H
#define HWCNT_SOURCES_ETHTOOL_NETLINK_H

#include <linux/ethtool_netlink.h>

#include "netlink.h"

/* It starts as zeros, and connects with the first request. */
struct ethtool_socket {
	struct nl_sock *socket;
	int family; /* or a negative errno */
};

/* Returns NULL on failure, which ethtool_call() then reports. */
struct nl_msg *ethtool_request(struct ethtool_socket *socket, int command, const char *interface,
			       uint32_t flags);
/* As netlink_call(). */
int ethtool_call(struct ethtool_socket *socket, struct nl_msg *request, netlink_handler *handle,
		 void *argument);
void ethtool_close(struct ethtool_socket *socket);

#endif
