/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A device is its parts. Only this folder sees them all, and each part is handed what it needs. */
#ifndef FW_DEVICE_STATE_H
#define FW_DEVICE_STATE_H

#include "congestion/congestion.h"
#include "core/quota.h"
#include "counters/counters.h"
#include "port/pma.h"
#include "queue/queue.h"
#include "steering/tables.h"

struct hwcnt_fw {
	struct fw_steering steering;
	u8 gap[FW_CACHE_LINE]; /* commands write the end of one part, and frames read the next */
	struct fw_port port;
	struct fw_congestion congestion;
	struct fw_queues queues;
	struct fw_counters counters;
	struct fw_pma pma;
	struct fw_core core;

	/* Under the mutex. */
	struct fw_list contexts;
	struct fw_quotas quotas;
	u32 rules; /* of all contexts */
	u32 dropping_rules; /* among them */
	u64 payload[HWCNT_MAX_CHAIN * HWCNT_DESC_DATA / sizeof(u64)]; /* of the running command */
};

static inline struct hwcnt_fw *fw_of_queue(const struct hwcnt_fw_queue *queue)
{
	return fw_container_of(queue->queues, struct hwcnt_fw, queues);
}

#endif
