/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef HWCNT_JSON_LOAD_SWEEP_H
#define HWCNT_JSON_LOAD_SWEEP_H

#include "loader.h"

/* Adds the nodes and their ports. */
void load_sweep(struct loader *loader);

#endif
