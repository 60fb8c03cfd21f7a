/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Pairs ends by their UDP source ports, which many senders derive from the QP numbers. */
#ifndef CONNECTIONS_BY_PORT_H
#define CONNECTIONS_BY_PORT_H

#include "event_list.h"

/* It reorders the lists. */
void pair_by_port(struct pairing_group *group);

#endif
