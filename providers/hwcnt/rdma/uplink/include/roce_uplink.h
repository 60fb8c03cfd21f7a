/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Carries the run's RoCE packets to and from other hosts, on a live interface. */
#ifndef ROCE_UPLINK_H
#define ROCE_UPLINK_H

struct roce_port;

/*
 * For the process that has QP 1, without the port's lock. It is never closed. Returns 0 or a
 * positive errno, which is EBUSY if another run has its uplink on the interface.
 */
int roce_uplink_open(struct roce_port *port, unsigned int interface);

#endif
