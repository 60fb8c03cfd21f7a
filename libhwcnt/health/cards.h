/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * What the ports of a host say of each other. Twins are ports of cards of one kind, on one layer.
 */
#ifndef HWCNT_HEALTH_CARDS_H
#define HWCNT_HEALTH_CARDS_H

#include "model/snapshot.h"

/* What most of a port's active twins have, itself included. A tie goes to the higher. */
struct norm {
	const struct hwcnt_port *example;
	uint64_t rate_bps;
	uint32_t width;
	uint64_t tied_rate_bps; /* a lower rate that as many have, and more than one; or 0 */
	bool is_of_other_positions; /* no twin is the same port of another card */
};

struct norms {
	struct norm *norms;
	size_t count;
};

#define FOR_EACH_PORT(port, snapshot)                                          \
	FOR_EACH(port##_device, (snapshot)->devices, (snapshot)->device_count) \
		FOR_EACH(port, port##_device->ports, port##_device->port_count)

bool port_is_virtual(const struct hwcnt_port *port);
/* Whether a deadline has left it open how many ports there are, or how many are active. */
bool has_unread_ports(const struct hwcnt_snapshot *snapshot);
bool are_on_one_card(const struct hwcnt_device *a, const struct hwcnt_device *b);
/* A virtual function and a software device have no twin, and are not their own. */
bool are_twins(const struct hwcnt_port *a, const struct hwcnt_port *b);
/* The second ports of all cards often lead to another network than the first. */
bool have_one_position(const struct hwcnt_port *a, const struct hwcnt_port *b);
/* All zeros for a port that is no card's. The caller frees @known->norms. */
struct norm find_norm(struct norms *known, const struct hwcnt_port *port);
/* Whether @other is among the ports that @norm is of. */
bool is_peer(const struct norm *norm, const struct hwcnt_port *other);
bool card_has_active_port(const struct hwcnt_device *device);
/* Whether most cards of its kind have this port active, and more active ports than its card. */
bool card_lacks_ports(const struct hwcnt_port *port);

#endif
