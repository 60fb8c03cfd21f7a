// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "growth.h"

/*
 * Both look like a fall. A fall is a wrap if it takes no more than this growth to explain it, and
 * the bar is higher if other counters were reset at the same time.
 */
#define MAX_WRAPPED_GROWTH BIT(30)
#define MAX_WRAPPED_GROWTH_AT_RESTART BIT(24)

static bool could_wrap(const struct hwcnt_value *value, uint64_t before, enum driver_id driver,
		       uint32_t max_growth)
{
	/* A reading can pass 2^32, since the kernel adds QPs' own 32-bit sets to it. */
	return value->flags & HWCNT_VALUE_RAW &&
	       name_of(value->name)->traits.wraps_on & BIT(driver) &&
	       before - value->reading <= UINT32_MAX &&
	       (uint32_t)(value->reading - before) < max_growth;
}

/* The same bar, of a quarter of the range. */
static bool could_wrap_in_pma(const struct hwcnt_value *value, uint64_t before,
			      enum driver_id driver, uint64_t *growth)
{
	const struct traits *traits;

	if (!(value->flags & HWCNT_VALUE_RAW))
		return false;
	traits = &name_of(value->name)->traits;
	*growth = (value->reading - before) & traits->pma.sticks_at;
	return traits->pma_wraps_on & BIT(driver) && *growth <= traits->pma.sticks_at / 4;
}

bool shows_restart(const struct hwcnt_value *value, uint64_t before, enum driver_id driver)
{
	return value->reading < before && !value->unavailable &&
	       !(value->flags & HWCNT_VALUE_GAUGE) && starts_with(value->name, HW_COUNTERS) &&
	       !could_wrap(value, before, driver, MAX_WRAPPED_GROWTH);
}

uint64_t growth_since(struct hwcnt_value *value, uint64_t before, enum driver_id driver,
		      bool restarted)
{
	uint64_t growth;

	if (value->reading >= before)
		return value->reading - before;
	if (could_wrap_in_pma(value, before, driver, &growth))
		return growth;
	if (could_wrap(value, before, driver,
		       restarted ? MAX_WRAPPED_GROWTH_AT_RESTART : MAX_WRAPPED_GROWTH))
		return (uint32_t)(value->reading - before);
	value->flags |= HWCNT_VALUE_RESET;
	return value->reading;
}
