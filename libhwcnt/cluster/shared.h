/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the ports that have one fault have in common, and the sound ones do not. */
#ifndef HWCNT_CLUSTER_SHARED_H
#define HWCNT_CLUSTER_SHARED_H

#include "survey.h"

struct shared {
	const char *text; /* to append to the finding's. It may be empty */
	size_t hosts;
	bool is_of_network; /* a rail or a subnet */
	bool is_of_card; /* its firmware or board */
};

/* @items are sorted by device, port and host. */
struct shared find_shared(struct survey *survey, const struct item *items, size_t count);

#endif
