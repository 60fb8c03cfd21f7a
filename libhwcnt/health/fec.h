/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Judges how near a link is to errors that FEC cannot mend. */
#ifndef HWCNT_HEALTH_FEC_H
#define HWCNT_HEALTH_FEC_H

#include "host_check.h"

void judge_fec(const struct host_check *check, const struct subject *subject,
	       const struct hwcnt_port *port);

#endif
