/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What one port needs to send to another: the route's TTL, and address handles. */
#ifndef HWCNT_PROBER_PEER_H
#define HWCNT_PROBER_PEER_H

#include <pthread.h>
#include <stdatomic.h>

#include "port.h"

enum probe_class {
	CLASS_OF_JOB,
	CLASS_OTHER,
	CLASSES,
};

struct peer {
	const struct port *port;
	const struct prober_run *run;
	uint32_t index;
	struct prober_address address;
	uint8_t route_ttl; /* 0 unless the route is known to leave by the port */

	/*
	 * Making a handle blocks while the kernel resolves the next hop, for a second if that is
	 * dead. So a thread does it, which owns the members below while @is_resolving.
	 */
	pthread_t thread;
	bool has_thread;
	atomic_bool is_resolving;
	atomic_bool must_stop;

	bool is_wanted[PROBE_MAX_SOURCES];
	struct ibv_ah *handles[PROBE_MAX_SOURCES][CLASSES];
	int error; /* of the handle that could not be made. No other is tried after it */
};

struct peer *peer_new(const struct port *port, const struct prober_run *run, uint32_t index,
		      const struct prober_address *address);
void peer_free(struct peer *peer);

/* Asks for the handles of a source. Returns false, and does nothing, while the peer resolves. */
bool peer_want(struct peer *peer, uint16_t source);
/* Starts to make the handles that are wanted. */
void peer_resolve(struct peer *peer);
/* Only while the peer does not resolve. NULL if it was not made. */
struct ibv_ah *peer_handle(const struct peer *peer, uint16_t source, enum probe_class class_id);
/* Whether its error is the network's, and not a lack in this host. */
bool peer_is_unreachable(const struct peer *peer);
/* The TTL that probes leave with, or 0 if that is not sure. */
uint8_t peer_ttl(const struct peer *peer);

#endif
