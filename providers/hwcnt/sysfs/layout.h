/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the maker of the tree and the stand-ins agree on. */
#ifndef HWCNT_SYSFS_LAYOUT_H
#define HWCNT_SYSFS_LAYOUT_H

#include "hwcnt_sysfs.h"

#define ROOT_SIZE 256

/* It has the place of a card's PCI function. */
#define PARENT_NAME "hwcnt_embedded"
#define PARENT "/sys/devices/" PARENT_NAME
#define CM_CLASS "/sys/class/misc/rdma_cm"
#define NODES "/dev/infiniband"
#define CM_NODE NODES "/rdma_cm"
/* Any user may open it, and it is a character device. The tree's nodes are links to it. */
#define NODE_TARGET "/dev/null"
/* A link to the port's directory, for those that do not know the device's name. */
#define PORT_LINK "/port"

/* host.c */

/* Those that list the host's devices beside ours. Up to a NULL. */
extern const char *const shared_directories[];

bool is_host_only(void);
/* Gives @copy a link to each entry of the host's @directory, and takes out those that have gone. */
void link_host_entries(const char *directory, const char *copy);

#endif
