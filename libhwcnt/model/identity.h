/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Tells what two snapshots have in common. A name alone proves little: cards are renumbered. */
#ifndef HWCNT_MODEL_IDENTITY_H
#define HWCNT_MODEL_IDENTITY_H

#include "snapshot.h"

/* @device as @snapshot has it, or NULL. */
const struct hwcnt_device *find_same_device(const struct hwcnt_snapshot *snapshot,
					    const struct hwcnt_device *device);
/* @snapshot may be NULL. */
const struct hwcnt_port *find_same_port(const struct hwcnt_snapshot *snapshot,
					const struct hwcnt_port *port);
bool are_of_different_hosts(const struct hwcnt_snapshot *a, const struct hwcnt_snapshot *b);
bool has_rebooted(const struct hwcnt_snapshot *before, const struct hwcnt_snapshot *after);
/* Whether two PCI addresses differ in the function at most. Either may be NULL. */
bool are_one_pci_device(const char *a, const char *b);
bool have_one_system_guid(const struct hwcnt_device *a, const struct hwcnt_device *b);

#endif
