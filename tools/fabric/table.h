/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef HWCNT_FABRIC_TABLE_H
#define HWCNT_FABRIC_TABLE_H

#include <hwcnt.h>

/* A row for each cable of a sweep, or with rates if @has_rates and it is a difference. */
void print_cables(const struct hwcnt_snapshot *sweep, bool has_rates);

#endif
