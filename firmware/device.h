/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A device. One mutex serializes all that is not the packet path. */
#ifndef FW_DEVICE_H
#define FW_DEVICE_H

#include "classifier.h"
#include "optional.h"
#include "pma.h"
#include "port.h"
#include "quota.h"
#include "refresh.h"

/* Steps of a long loop between calls of fw_yield(). */
#define FW_BATCH 1024

/* The tables of one direction. BYPASS is two, since only one trapping rule can win. */
struct fw_stages {
	struct fw_classifier counters;
	struct fw_classifier passing;
	struct fw_classifier trapping;
};

struct hwcnt_fw {
	/* The packet path reads these, so what every command writes lies well after them. */
	struct fw_stages stages[HWCNT_DIRECTIONS];
	struct fw_classifier defaults;
	struct fw_classifier sniffers;
	struct fw_refresh refresh;
	struct hwcnt_fw_config config;
	struct fw_port port;
	struct fw_congestion congestion;
	struct fw_tally_pool tallies;

	struct fw_mutex *mutex;
	bool halted;
	u64 epoch; /* advances when tallies must be read anew */
	u64 rules_created;
	u64 probes; /* belongs to lane 0 */
	u32 rules;
	u32 privileged_sets;
	struct fw_list contexts;
	struct fw_port_reading port_reading;
	struct fw_list port_sets; /* those that have port points */
	struct fw_optional optionals[FW_OPTIONALS];
	struct fw_pma pma;
	struct fw_quotas quotas;
	struct fw_reclaim reclaim;
	u64 payload[HWCNT_MAX_CHAIN * HWCNT_DESC_DATA / sizeof(u64)]; /* of the running command */
};

#endif
