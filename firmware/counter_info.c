// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "hwcnt_counters.h"

const struct hwcnt_counter_info hwcnt_counter_info[HWCNT_COUNTERS] = { HWCNT_PORT_COUNTERS(
	HWCNT_COUNTER_INFO) };
