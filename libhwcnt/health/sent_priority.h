/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Finds the priority that RDMA packets really left on, where the card counts by priority. */
#ifndef HWCNT_HEALTH_SENT_PRIORITY_H
#define HWCNT_HEALTH_SENT_PRIORITY_H

#include "subject.h"

/* @start is the same port when @growth began, or NULL. */
void judge_sent_priority(const struct subject *subject, const struct hwcnt_port *port,
			 const struct hwcnt_port *start, const struct hwcnt_values *growth);

#endif
