/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Loads a saved snapshot. */
#ifndef HWCNT_READING_SAVED_H
#define HWCNT_READING_SAVED_H

#include "netdevs.h"

/* "-" is standard input. Exits with a message on failure. */
struct hwcnt_snapshot *load_saved(struct hwcnt_reader *reader, const struct netdevs *netdevs,
				  const char *path);

#endif
