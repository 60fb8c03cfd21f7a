/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What a live interface says of itself. It is named by its index, which a rename leaves alone. */
#ifndef HWCNT_INTERFACE_H
#define HWCNT_INTERFACE_H

#include <stdbool.h>
#include <sys/socket.h>

#include <hwcnt/cmd.h>

/* These two ask through any socket. The MTU is 0 if the interface has gone. */
u32 interface_query_mtu(int fd, unsigned int index);
/* Returns 0 or a positive errno, which is EMEDIUMTYPE for an interface that is not Ethernet. */
int interface_query_link(int fd, unsigned int index, struct hwcnt_link *link);

#endif
