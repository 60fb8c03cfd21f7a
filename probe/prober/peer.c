// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <netinet/ip.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "peer.h"
#include "route.h"

/* As often as ARP asks, since a lossy link also loses that. */
#define ATTEMPTS 3

struct peer *peer_new(const struct port *port, const struct prober_run *run, uint32_t index,
		      const struct prober_address *address)
{
	struct peer *peer = calloc(1, sizeof(*peer));

	if (!peer)
		return NULL;
	peer->port = port;
	peer->run = run;
	peer->index = index;
	peer->address = *address;
	if (!port->info.is_infiniband)
		peer->route_ttl = route_ttl(&port->info.address.gid, &address->gid, port->ifindex);
	return peer;
}

static void join_thread(struct peer *peer)
{
	if (peer->has_thread)
		pthread_join(peer->thread, NULL);
	peer->has_thread = false;
}

void peer_free(struct peer *peer)
{
	peer->must_stop = true;
	join_thread(peer);
	for (int source = 0; source < PROBE_MAX_SOURCES; source++)
		for (int class_id = 0; class_id < CLASSES; class_id++)
			if (peer->handles[source][class_id])
				ibv_destroy_ah(peer->handles[source][class_id]);
	free(peer);
}

/* Asking for the route's TTL gives the same one whether or not the kernel replaces it. */
static uint8_t hop_limit(const struct peer *peer)
{
	return peer->route_ttl ? peer->route_ttl : IPDEFTTL;
}

uint8_t peer_ttl(const struct peer *peer)
{
	return peer->port->driver->keeps_hop_limit ? hop_limit(peer) : peer->route_ttl;
}

/* Sources that differ only in their QP share their handles. */
static uint16_t row_of(const struct peer *peer, uint16_t source)
{
	return peer->port->driver->rule == SOURCE_PORT_OF_QP ? 0 : source;
}

static int make_handle(struct peer *peer, uint16_t source, enum probe_class class_id)
{
	const struct port *port = peer->port;
	struct ibv_ah_attr attributes = {
		.grh = { .flow_label = driver_flow_label(port->driver, source),
			 .sgid_index = port->gid_index,
			 .hop_limit = hop_limit(peer),
			 .traffic_class = class_id == CLASS_OTHER ? peer->run->other_class :
								    peer->run->traffic_class },
		.dlid = peer->address.lid,
		.is_global = port->needs_grh,
		.port_num = port->info.number,
	};
	int error = ETIMEDOUT;

	memcpy(attributes.grh.dgid.raw, &peer->address.gid, sizeof(attributes.grh.dgid.raw));
	for (int i = 0; i < ATTEMPTS && error == ETIMEDOUT && !peer->must_stop; i++) {
		errno = 0;
		peer->handles[source][class_id] = ibv_create_ah(port->pd, &attributes);
		if (peer->handles[source][class_id])
			return 0;
		error = errno ? errno : EIO;
	}
	return error;
}

static bool is_missing(const struct peer *peer, uint16_t source, enum probe_class class_id)
{
	return !peer->error && peer->is_wanted[source] && !peer->handles[source][class_id];
}

static void *make_handles(void *context)
{
	struct peer *peer = context;

	for (int source = 0; source < PROBE_MAX_SOURCES; source++)
		for (int class_id = 0; class_id < CLASSES; class_id++)
			if (is_missing(peer, source, class_id))
				peer->error = make_handle(peer, source, class_id);
	peer->is_resolving = false;
	return NULL;
}

bool peer_want(struct peer *peer, uint16_t source)
{
	if (peer->is_resolving)
		return false;
	peer->is_wanted[row_of(peer, source)] = true;
	return true;
}

static bool lacks_handles(const struct peer *peer)
{
	for (int source = 0; source < PROBE_MAX_SOURCES; source++)
		if (is_missing(peer, source, CLASS_OTHER))
			return true;
	return false;
}

void peer_resolve(struct peer *peer)
{
	sigset_t all, before;

	if (peer->is_resolving || !lacks_handles(peer))
		return;
	join_thread(peer);
	peer->is_resolving = true;

	/* Signals are for the caller's thread. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	peer->has_thread = !pthread_create(&peer->thread, NULL, make_handles, peer);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (!peer->has_thread)
		make_handles(peer);
}

struct ibv_ah *peer_handle(const struct peer *peer, uint16_t source, enum probe_class class_id)
{
	return peer->handles[row_of(peer, source)][class_id];
}

/* ENODATA is the kernel's answer for a neighbour that has failed. */
bool peer_is_unreachable(const struct peer *peer)
{
	return peer->error == ETIMEDOUT || peer->error == ENODATA || peer->error == ENETUNREACH ||
	       peer->error == EHOSTUNREACH;
}
