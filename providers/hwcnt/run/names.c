// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What the device is called. */
#include <stdio.h>

#include "hwcnt_run.h"

struct run_names run_get_names(const struct run *run)
{
	struct run_names names;

	snprintf(names.device, sizeof(names.device), RUN_DEVICE_STEM "%u",
		 run ? run->device_number : 0);
	snprintf(names.node, sizeof(names.node), RUN_NODE_STEM "%u", run ? run->node_number : 0);
	return names;
}
