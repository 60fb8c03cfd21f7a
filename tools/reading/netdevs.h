/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Finds the ports that a user has named by a network interface. */
#ifndef HWCNT_READING_NETDEVS_H
#define HWCNT_READING_NETDEVS_H

#include <hwcnt.h>

#include "common/text.h"

/* With no counter, since reading those of a card takes time. @sysfs may be NULL. */
struct hwcnt_snapshot *list_devices(const char *sysfs);
bool is_hwcnt_device(const struct hwcnt_device *device);

/* False for a glob, for DEVICE/PORT and for an RDMA device's name. This asks no card. */
bool may_name_netdev(const char *sysfs, const char *word);
/* If @word is an interface of this host, returns its DEVICE/PORT, held in *@port. Else @word. */
char *look_up_port(char *word, struct text *port);

/* A DEVICE that may be the name of an interface. */
struct netdev_word {
	const char *word; /* NULL once it is looked up for good */
	const char **glob; /* its place in device_globs, or NULL if it excludes */
	char *port; /* owned: DEVICE/PORT, if it names just one */
};

/* Adds the ports of such words to a reader's selection. */
struct netdevs {
	struct hwcnt_reader *reader;
	struct netdev_word *words;
	size_t count;
};

void netdevs_init(struct netdevs *netdevs, struct hwcnt_reader *reader, size_t capacity);
void netdevs_finish(struct netdevs *netdevs);
/* If @word turns out to name just one port, *@glob becomes that port. */
void netdevs_add(struct netdevs *netdevs, const char *word, const char **glob);
bool netdevs_are_pending(const struct netdevs *netdevs);
/* @all has every port, selected or not. This frees it. */
void netdevs_look_up(const struct netdevs *netdevs, struct hwcnt_snapshot *all);
void netdevs_look_up_here(const struct netdevs *netdevs, const char *sysfs);
/* Call this when the reader takes or loads a snapshot, since that fixes its selection. */
void netdevs_close(const struct netdevs *netdevs);

#endif
