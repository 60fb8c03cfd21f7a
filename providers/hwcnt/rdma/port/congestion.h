/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* DCQCN for the port's endpoints. */
#ifndef ROCE_CONGESTION_H
#define ROCE_CONGESTION_H

#include "state.h"

#define ECN_BITS 3
#define ECN_ECT0 2
#define ECN_CE 3
/* The bytes between a CNP's BTH and its ICRC. */
#define CNP_RESERVED 16

static inline u8 priority_of(const struct hwcnt_route *route)
{
	return route->tag_count ? route->tags[0].tci >> 13 : route->traffic_class >> 5;
}

/* reaction.c */

/* The run's settings, by enum hwcnt_cc_parameter_number. */
const u32 *reaction_parameters(struct roce_port *port);
/* Marks a packet as ECN capable, and sets the time at which its QP may send the next. */
void reaction_take_sent(struct roce_endpoint *endpoint, struct roce_outgoing *packet);
/* Returns true if the CNP has reached a QP's limiter. */
bool reaction_take_cnp(struct roce_port *port, const struct hwcnt_roce_packet *cnp);
/* Ends an endpoint's pacing, if it is paced. */
void reaction_stop(struct roce_endpoint *endpoint);

/* notification.c. Sends a CNP if the packet has a CE mark, and one is due. */
void notification_answer(struct roce_endpoint *endpoint, const struct roce_packet *packet);

#endif
