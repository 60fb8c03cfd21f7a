/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* hwcnt top --fabric. */
#ifndef HWCNT_TOP_FABRIC_H
#define HWCNT_TOP_FABRIC_H

#include "health/monitor.h"

/* Returns when the user quits. Exits if the first sweep fails. */
void follow_fabric(struct hwcnt_fabric *fabric, struct monitor *monitor, uint64_t interval_ns);

#endif
