// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "restarts.h"
#include "model/identity.h"

/* A boot takes a link down when the driver starts, and again when the link is configured. */
#define DOWNS_OF_BOOT 2

static bool has_fallen(const struct hwcnt_value *value)
{
	return value && value->flags & HWCNT_VALUE_RESET && !(value->flags & HWCNT_VALUE_IN_DOUBT);
}

/* Anyone can clear the PMA, but only the driver's start clears its own counters. */
static bool has_driver_restarted(const struct hwcnt_snapshot *start,
				 const struct hwcnt_port *growth)
{
	FOR_EACH_RAW(value, &growth->values)
		if (has_fallen(value) && starts_with(value->name, HW_COUNTERS))
			return true;
	/* An old snapshot cannot rule a reboot out. */
	return !start->boot_id && has_fallen(hwcnt_values_find(&growth->values, "rx_packets"));
}

unsigned int downs_of_restart(const struct hwcnt_snapshot *start, const struct hwcnt_snapshot *now,
			      const struct hwcnt_port *growth)
{
	if (has_rebooted(start, now))
		return DOWNS_OF_BOOT;
	return has_driver_restarted(start, growth) ? 1 : 0;
}
