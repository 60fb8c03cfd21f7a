/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Whether the kernel has hwcnt.ko, or could load it. */
#ifndef HWCNT_SETUP_MODULE_H
#define HWCNT_SETUP_MODULE_H

#include "inspection.h"

/* Returns false if it has found why the module cannot be loaded. */
bool check_module(const struct inspection *inspection);

#endif
