/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The performance management agent. */
#ifndef FW_PMA_H
#define FW_PMA_H

#include "sample.h"

#define FW_PMA_FIELDS 13

struct fw_pma {
	struct fw_sampler sampler;
	u64 link_readings[HWCNT_LINK_COUNTS]; /* what the host last gave */
	u64 link_totals[HWCNT_LINK_COUNTS]; /* since the device was made */
	u64 unicast[HWCNT_DIRECTIONS]; /* the highest yet, sent and received */
	/* A reset moves these, and so lowers no other view of a counter. One for each attribute. */
	u64 baselines[2][FW_PMA_FIELDS];
};

int fw_pma_init(struct hwcnt_fw *fw);
void fw_pma_destroy(struct fw_pma *pma);

#endif
