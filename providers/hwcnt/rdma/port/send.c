// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A packet's way out. It is built in its receiver's ring, and passes the firmware there. */
#include "state.h"

static bool is_paced(struct roce_endpoint *endpoint)
{
	struct roce_port *port = endpoint->port;
	u64 until_ns = endpoint->paced_until_ns;

	/* Timers that are due at once run in their order, so frames have left by then. */
	if (port->network.held_bytes && network_full_until_ns(port))
		until_ns = MAX(until_ns, MAX(network_full_until_ns(port), port->now_ns + 1));
	if (until_ns <= port->now_ns)
		return false;
	roce_timer_start(port, &endpoint->pacing, until_ns);
	return true;
}

/* Endpoints take turns at a ring that is full, so that a long message starves no other. */
static u8 *find_room(struct roce_endpoint *endpoint, const struct roce_outgoing *packet)
{
	struct roce_peer *peer = packet->peer;
	u8 *room = NULL;

	if (!peer)
		return endpoint->port->scratch;
	if (packet->never_waits)
		return peer_reserve(peer, true) ?: endpoint->port->scratch;
	if (!peer->waiting || endpoint->turn)
		room = peer_reserve(peer, false);
	if (!room)
		peer_add_waiter(peer, endpoint);
	else if (endpoint->turn)
		endpoint->turn--;
	return room;
}

u8 *roce_begin_packet(struct roce_endpoint *endpoint, struct roce_outgoing *packet)
{
	if (!packet->never_waits && is_paced(endpoint))
		return NULL;
	packet->peer = peer_find(endpoint->port, packet->path, packet->headers.dest_qp);
	packet->frame = find_room(endpoint, packet);
	if (!packet->frame)
		return NULL;
	packet->headers.pkey = ROCE_DEFAULT_PKEY;
	hwcnt_packet_write(packet->frame, &packet->path->route, &packet->headers,
			   packet->payload_size, &packet->layout);
	return packet->frame + packet->layout.payload;
}

void roce_end_packet(struct roce_endpoint *endpoint, struct roce_outgoing *packet)
{
	struct roce_port *port = endpoint->port;
	struct roce_peer *peer = packet->peer;

	hwcnt_packet_pad(packet->frame, &packet->layout);
	if (!firmware_pass_out(endpoint, packet))
		return;
	if (port->network.is_used) {
		network_carry_out(endpoint, packet);
		return;
	}
	if (!peer)
		return;
	if (packet->frame == port->scratch)
		peer_send_copy(peer, packet->frame, packet->layout.end, 0);
	else
		peer_commit(peer, packet->layout.end, 0);
	if (!packet->never_waits)
		peer_note_awaited(peer, endpoint);
}
