/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Goes through a host's devices and ports. */
#ifndef HWCNT_HEALTH_HOST_H
#define HWCNT_HEALTH_HOST_H

#include "host_check.h"

void judge_host(const struct host_check *check);

#endif
