/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the connections that lose packets have in common, and the others lack. */
#ifndef FINDINGS_LOSSY_H
#define FINDINGS_LOSSY_H

#include "verdict.h"

void compare_lossy_connections(struct verdict *verdict);

#endif
