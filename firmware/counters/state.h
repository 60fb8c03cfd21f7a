/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The state of the part that turns what the others count into values for a process. All of it is
 * under the device's mutex, but for the refresh's flag.
 */
#ifndef FW_COUNTERS_STATE_H
#define FW_COUNTERS_STATE_H

#include "core/core.h"

#define FW_OPTIONALS 4

struct fw_optional {
	struct fw_counted_rule *rule; /* NULL while off */
	u64 earlier; /* what earlier rules counted */
	u32 holds; /* its points, and its switch */
	bool switched_on;
};

struct fw_refresh {
	bool armed; /* the packet path sets this */
	struct fw_work *work;
	struct fw_work *settle_work;
};

struct fw_port_reading {
	u64 epoch;
	u64 values[HWCNT_COUNTERS];
	u64 refreshed_sum;
};

/* The parts that count. */
struct fw_counter_sources {
	struct fw_steering *steering;
	const struct fw_port *port;
	const struct fw_queues *queues;
	const struct fw_congestion *congestion;
};

struct fw_counters {
	struct fw_refresh refresh;
	struct fw_core *core;
	struct fw_counter_sources sources;
	u8 gap[FW_CACHE_LINE]; /* the packet path reads the above, and commands write the rest */

	u64 epoch; /* within one, each source is read only once */
	u32 privileged_sets;
	bool has_new_rules; /* a frame that predates one may still be in a lane */
	struct fw_list stale_sets; /* which a refresh is about to publish */
	struct fw_list port_sets; /* those that have port points */
	struct fw_port_reading port_reading;
	struct fw_optional optionals[FW_OPTIONALS];
};

/* From now on, a value includes all that has been counted so far. */
static inline void fw_counters_new_epoch(struct fw_counters *counters)
{
	fw_assert_locked(counters->core);
	counters->epoch++;
}

#endif
