/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Whether other RDMA programs could take a hwcnt device for a card. */
#ifndef HWCNT_SETUP_ORDER_H
#define HWCNT_SETUP_ORDER_H

#include "inspection.h"

void check_neighbours(const struct inspection *inspection);

#endif
