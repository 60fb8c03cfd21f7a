/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Compares the firmware of a host's cards. */
#ifndef HWCNT_HEALTH_FIRMWARE_H
#define HWCNT_HEALTH_FIRMWARE_H

#include "judged.h"

/* @cards has one device of each card that is in use. */
void judge_firmware(const struct host_check *check, const struct judged *cards);

#endif
