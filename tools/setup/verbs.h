/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Asks libibverbs what it sees. The command works without that library, and so is not linked to it.
 */
#ifndef HWCNT_SETUP_VERBS_H
#define HWCNT_SETUP_VERBS_H

#include <hwcnt.h>

#include "common/text.h"

/* Holds what a struct hwcnt_setup points to. */
struct verbs {
	struct text text;
	struct hwcnt_verbs_device *devices;
};

/* Fills the members of @setup that are about libibverbs. It lists those of @snapshot, if any. */
void verbs_ask(struct verbs *verbs, const struct hwcnt_snapshot *snapshot,
	       struct hwcnt_setup *setup);
void verbs_finish(struct verbs *verbs);

#endif
