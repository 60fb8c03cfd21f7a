/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Pairs an end that answers with the only one that it can be answering. */
#ifndef CONNECTIONS_BY_PSN_H
#define CONNECTIONS_BY_PSN_H

#include "event_list.h"

void pair_by_psn(const struct pairing_group *group);

#endif
