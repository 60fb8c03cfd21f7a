/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the maker of the tree and the stand-ins agree on. */
#ifndef HWCNT_SYSFS_TREE_H
#define HWCNT_SYSFS_TREE_H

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

/* counters.c */

struct counter_file {
	const char *directory; /* below the port's */
	const char *name;
};

/* False past the last. */
bool counter_file_get(unsigned int index, struct counter_file *file);
/* HWCNT_COUNTER_INVALID if the device lacks it. */
u64 counter_file_read(const struct run *run, unsigned int index);

/* The files of the port that tell of its link. Up to a NULL. */
extern const char *const link_files[];

#endif
