// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The process's endpoints, and their entries in the run's directory of QPs. */
#include <utlist.h>

#include "congestion.h"
#include "util/container.h"

static void end_pause(struct roce_timer *timer)
{
	struct roce_endpoint *endpoint = CONTAINER_OF(timer, struct roce_endpoint, pacing);

	endpoint->was_paused = true;
	endpoint->ops->transmit(endpoint);
	endpoint->was_paused = false;
}

/* A process that dies leaves its entries behind, so those of a slot that nobody holds are free. */
static bool claim(struct roce_port *port, u32 number)
{
	u16 *entry = &port->directory->owners[number];
	u16 owner = hwcnt_load(entry);

	if (owner && owner <= RUN_SLOTS && shared_slot_is_held(port, owner - 1))
		return false;
	return __atomic_compare_exchange_n(entry, &owner, port->slot + 1, false, __ATOMIC_SEQ_CST,
					   __ATOMIC_RELAXED);
}

/* Returns 0 if there is none. */
static u32 claim_any(struct roce_port *port)
{
	for (u32 tries = 0; tries < RUN_QP_NUMBERS; tries++) {
		u32 number = run_next_qp_number(port->run);

		if (claim(port, number))
			return number;
	}
	return 0;
}

int roce_endpoint_open(struct roce_port *port, struct roce_endpoint *endpoint, u32 number)
{
	int error = number == ROCE_GSI_QP ? 0 : uplink_ask(port);

	if (error)
		return error;
	if (number && !claim(port, number))
		return EADDRINUSE;
	endpoint->number = number ?: claim_any(port);
	if (!endpoint->number)
		return ENOSPC;
	endpoint->port = port;
	endpoint->pacing.fire = end_pause;
	roce_endpoint_reset(endpoint);
	roce_endpoint_set_owing(endpoint, false);
	HASH_ADD(hh, port->endpoints, number, sizeof(u32), endpoint);
	if (endpoint->hh.tbl)
		return 0;
	hwcnt_store(&port->directory->owners[endpoint->number], 0);
	return ENOMEM;
}

void roce_endpoint_close(struct roce_endpoint *endpoint)
{
	struct roce_port *port = endpoint->port;

	if (endpoint->awaited)
		DL_DELETE(endpoint->awaited->waiting, endpoint);
	roce_timer_stop(port, &endpoint->pacing);
	HASH_DELETE(hh, port->endpoints, endpoint);
	if (port->is_inherited)
		return;
	reaction_stop(endpoint);
	roce_endpoint_set_owing(endpoint, false);
	hwcnt_store(&port->directory->owners[endpoint->number], 0);
}

void roce_endpoint_set_owing(struct roce_endpoint *endpoint, bool owes)
{
	u8 *entry = &endpoint->port->directory->owes_responses[endpoint->number];

	if (hwcnt_load(entry) == owes)
		return;
	if (!owes)
		peers_publish(endpoint->port);
	hwcnt_store_release(entry, owes);
}

void roce_endpoint_limit_rnr_retries(struct roce_endpoint *endpoint, bool is_limited)
{
	hwcnt_store(&endpoint->port->directory->limits_rnr_retries[endpoint->number], is_limited);
}

bool roce_peer_limits_rnr_retries(const struct roce_endpoint *endpoint,
				  const struct roce_path *path, u32 dest_qp)
{
	const struct qp_directory *directory = endpoint->port->directory;

	return path->is_local &&
	       hwcnt_load(&directory->limits_rnr_retries[dest_qp % RUN_QP_NUMBERS]);
}

/* In the order in which the peer clears these signs, each after it has set the next. */
static bool is_behind(const struct roce_endpoint *endpoint, const struct roce_peer *peer,
		      const struct roce_path *path, u32 dest_qp)
{
	const u8 *owes = &endpoint->port->directory->owes_responses[dest_qp % RUN_QP_NUMBERS];
	u64 head = hwcnt_load_acquire(&peer->out->head);

	if (peer->backlog || head < MAX(endpoint->last_position, peer->backlog_end))
		return true;
	if (path->is_local && hwcnt_load_acquire(owes))
		return true;
	if (network_is_late(peer->port, peer->port->shared) ||
	    network_is_late(peer->port, &peer->port->run->slots[peer->slot]))
		return true;
	return hwcnt_load_acquire(&peer->in->has_backlog);
}

bool roce_peer_is_slow(struct roce_endpoint *endpoint, const struct roce_path *path, u32 dest_qp)
{
	struct roce_peer *peer = endpoint->last_peer;

	if (!peer)
		return false;
	if (is_behind(endpoint, peer, path, dest_qp) && peer_lives(peer))
		return true;
	receive_from(peer);
	return false;
}
