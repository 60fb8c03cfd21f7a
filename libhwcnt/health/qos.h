/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Contradictions in a port's flow control and traffic classes. Lossy RoCE by itself is none. */
#ifndef HWCNT_HEALTH_QOS_H
#define HWCNT_HEALTH_QOS_H

#include "subject.h"

extern const struct diagnosis lossy_class;

/* @port is active. */
void judge_qos(const struct subject *subject, const struct hwcnt_port *port);
/* The priorities with PFC. None if it is there for another protocol, such as iSCSI. */
uint8_t lossless_for_roce(const struct hwcnt_port *port);

#endif
