/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Judges a port's modules: by their own limits, their other lanes and their past. */
#ifndef HWCNT_HEALTH_OPTICS_H
#define HWCNT_HEALTH_OPTICS_H

#include "host_check.h"

void judge_optics(const struct host_check *check, const struct subject *subject,
		  const struct hwcnt_port *port);

#endif
