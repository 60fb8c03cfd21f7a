/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The set-up of the card that is being read: see vocabulary/card_attributes.h. */
#ifndef HWCNT_SOURCES_CARD_H
#define HWCNT_SOURCES_CARD_H

#include "scan.h"

void card_read_setup(const struct scan_scope *scope);

#endif
