/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Judges the PCIe links between a card and the CPU. */
#ifndef HWCNT_HEALTH_PCIE_H
#define HWCNT_HEALTH_PCIE_H

#include "subject.h"

void judge_pcie(const struct subject *subject, const struct hwcnt_device *device);

#endif
