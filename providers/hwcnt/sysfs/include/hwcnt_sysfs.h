/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The embedded device's files under /sys and /dev. They are in a temporary directory, to which the
 * preload library's stand-ins for libc lead the paths.
 */
#ifndef HWCNT_SYSFS_H
#define HWCNT_SYSFS_H

#include <hwcnt/cmd.h>

#include "hwcnt_run.h"

/* The directory that has the tree's sys and dev. */
#define HWCNT_ENV_FILES "HWCNT_RUN_FILES"

#define SYSFS_DEVICES "/sys/class/infiniband"
#define SYSFS_VERBS_DEVICES "/sys/class/infiniband_verbs"

/* tree.c */

/* Gives the device numbers that no device of the kernel has. */
void sysfs_choose_names(struct run *run);
/*
 * For the programs that this process starts, once @run has its addresses. If no temporary directory
 * has room, they go without files.
 */
void sysfs_create_tree(const struct run *run, unsigned int interface);
/* Removes the tree that the environment names, if any. */
void sysfs_remove_tree(void);
/* For a GID that the device has got since the tree was made. */
void sysfs_add_last_gid(const struct run *run, unsigned int interface);

/* attributes.c */

/* Carries out a write to the @file of a RUN_OPEN_SETTING request. Returns 0 or an errno. */
int sysfs_store(struct run *run, u32 file, const char *text);

/* host.c */

/* While this is on, the calling thread sees only the host's own files. Returns the old setting. */
bool sysfs_show_host_only(bool is_on);

/* The preload library defines the rest. */

/* Serves open() of /dev/infiniband/rdma_cm. Returns a descriptor, or -1 with errno set. */
int sysfs_open_cm(int flags);
/* Whether that made @fd, which is a pipe. fstat() then calls it a character device. */
bool sysfs_is_cm(int fd);
/* The link as ibv_query_port() would find it. Returns 0 or an errno. */
int sysfs_query_link(struct hwcnt_link *link);

#endif
