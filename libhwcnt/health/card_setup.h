/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Judges what a host's cards have beside their ports: see vocabulary/card_attributes.h. */
#ifndef HWCNT_HEALTH_CARD_SETUP_H
#define HWCNT_HEALTH_CARD_SETUP_H

#include "host_check.h"

void judge_card_setup(const struct host_check *check);

#endif
