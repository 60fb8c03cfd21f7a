/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Contradictions in a port's flow control and traffic classes. Lossy RoCE by itself is none. */
#ifndef HWCNT_HEALTH_QOS_H
#define HWCNT_HEALTH_QOS_H

#include "subject.h"

/* @port is active. */
void judge_qos(const struct subject *subject, const struct hwcnt_port *port);
/* Finds the priority that RDMA packets really left on, where the card counts by priority. */
void judge_sent_priority(const struct subject *subject, const struct hwcnt_port *port,
			 const struct hwcnt_port *start, const struct hwcnt_values *growth);

#endif
