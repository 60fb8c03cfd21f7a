// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "port_values.h"
#include "congestion/congestion.h"
#include "optional.h"
#include "port/port.h"
#include "queue/queue.h"

const u64 *fw_port_values(struct fw_counters *counters)
{
	const struct hwcnt_fw_config *config = &counters->core->config;
	struct fw_port_reading *reading = &counters->port_reading;

	fw_assert_locked(counters->core);
	if (reading->epoch == counters->epoch)
		return reading->values;
	reading->epoch = counters->epoch;

	for (u32 counter = 0; counter < HWCNT_COUNTERS; counter++)
		reading->values[counter] = HWCNT_COUNTER_INVALID;
	fw_port_read(counters->sources.port, reading->values);
	fw_queues_read(counters->sources.queues, reading->values);
	fw_congestion_read(counters->sources.congestion, reading->values);
	fw_optionals_read(counters, reading->values);
	if (config->ops->add_port_counts)
		config->ops->add_port_counts(config->host, reading->values);
	return reading->values;
}

/* No counter falls, so their sum changes if any does. */
bool fw_port_has_changed(struct fw_counters *counters)
{
	const u64 *values = fw_port_values(counters);
	u64 before = counters->port_reading.refreshed_sum;
	u64 sum = 0;

	for (u32 counter = 0; counter < HWCNT_COUNTERS; counter++)
		if (values[counter] != HWCNT_COUNTER_INVALID)
			sum += values[counter];
	counters->port_reading.refreshed_sum = sum;
	return sum != before;
}
