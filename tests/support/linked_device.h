/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The provider and the embedded device, linked into the test so that tools see all of them. */
#ifndef LINKED_DEVICE_H
#define LINKED_DEVICE_H

#include <stdlib.h>

#include "hwcnt_environment.h"
#include "hwcnt_run.h"
#include "verbs_util.h"

/* On the example capture. */
static inline struct ibv_context *linked_device_open(void)
{
	setenv(HWCNT_ENV_PCAP, EXAMPLE_CAPTURE, 0);
	if (!run_get())
		run_create();
	return device_open("hwcnt0");
}

#endif
