/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A topology is a sweep without counters. */
#ifndef HWCNT_FABRIC_TOPOLOGY_H
#define HWCNT_FABRIC_TOPOLOGY_H

#include "mad/port_info.h"
#include "mad/datagram.h"
#include "model/cables.h"

/* Its texts belong to @names, whoever holds those of @sweep. Returns NULL if memory runs out. */
struct hwcnt_snapshot *topology_copy(const struct hwcnt_snapshot *sweep, struct names *names);
/*
 * Where nothing answered behind a link of the sealed @topology, puts back the node that @earlier
 * had there, so that it can be named and asked. Both have the same names. Returns 0 or -ENOMEM.
 */
int topology_recall_silent(struct hwcnt_snapshot *topology, const struct hwcnt_snapshot *earlier);
/* Whether no port tells what it supports, as in a sweep that release 0.2 saved. */
bool topology_lacks_modes(const struct hwcnt_snapshot *topology);
/* Whether it lacks the port that sends the queries, as a sweep of some hosts' cables may. */
bool topology_lacks_origin(const struct hwcnt_snapshot *topology);
/* Whether a link has an end that is not known. */
bool topology_has_strangers(const struct hwcnt_snapshot *topology);

/*
 * For each node, the port by which a shortest way from the origin enters it, or NULL. The caller
 * frees the array. No way passes a node that does not answer. Returns NULL if memory runs out.
 */
const struct hwcnt_port **topology_find_entries(const struct hwcnt_snapshot *topology);
/* Returns false if there is no way to @port's agent. */
bool topology_route(const struct hwcnt_port *const *entries, const struct hwcnt_port *port,
		    struct route *route);
/* To a silent switch, by another of its cables than the entry. Returns false if there is none. */
bool topology_other_route(const struct hwcnt_port *const *entries,
			  const struct hwcnt_device *device, struct route *route);
/* The route to the switch of @port, and out by that port. */
bool topology_route_through(const struct hwcnt_port *const *entries, const struct hwcnt_port *port,
			    struct route *route);
/* Whether @info tells of the link that @port has. @port is NULL for one that was empty. */
bool topology_has_link(const struct hwcnt_port *port, struct port_info info);

#endif
