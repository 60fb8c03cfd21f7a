/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Whether the RDMA CM gives a hwcnt device for the addresses of its interface. */
#ifndef HWCNT_RDMA_CM_H
#define HWCNT_RDMA_CM_H

#include "config/config.h"
#include "reading/scope.h"

/* Reports a failure with its line in @path. */
bool rdma_cm_apply(const char *path, const struct section *section, const struct scope *scope);

#endif
