// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A packet's way in. Nothing here waits for the sender, so two processes cannot deadlock. */
#include "congestion.h"
#include "hwcnt_fw.h"
#include "state.h"

/* The sender gets room back after so many bytes. */
#define RELEASED_AT_ONCE (64 << 10)
#define PKEY_NUMBER_BITS 0x7fff

static void take_frame(struct roce_port *port, const u8 *data, u32 length, u32 flags)
{
	const struct hwcnt_frame frame = hwcnt_whole_frame(data, length, HWCNT_RX);
	struct hwcnt_packet_layout layout;
	struct roce_endpoint *endpoint;
	struct roce_packet packet;

	if (port->uplink && uplink_send(port, data, length, flags))
		return;
	if (!firmware_pass_in(port, data, length, flags) ||
	    !hwcnt_packet_read(&frame, &packet.route, &packet.headers, &layout) ||
	    layout.end > length)
		return;
	if ((packet.headers.pkey ^ ROCE_DEFAULT_PKEY) & PKEY_NUMBER_BITS)
		return;
	HASH_FIND(hh, port->endpoints, &packet.headers.dest_qp, sizeof(u32), endpoint);
	if (!endpoint)
		return;
	packet.opcode = &hwcnt_opcodes[packet.headers.opcode];
	packet.ip_header = data + layout.ip;
	packet.payload = data + layout.payload;
	packet.payload_size = layout.padding - layout.payload;
	packet.not_ready = NULL;
	if (port->network.has_faults && !endpoint_meets_faults(endpoint, &packet, data, length))
		return;
	notification_answer(endpoint, &packet);
	endpoint->ops->receive(endpoint, &packet);
}

/* The answers go first: a requester whose packets were all read takes a missing one for lost. */
static void release(struct roce_peer *peer, u64 head)
{
	struct roce_port *port = peer->port;
	u64 wake_at;

	peers_publish(port);
	__atomic_store_n(&peer->in->head, head, __ATOMIC_SEQ_CST);
	wake_at = __atomic_load_n(&peer->in->wake_at, __ATOMIC_SEQ_CST);
	if (wake_at && head >= wake_at &&
	    __atomic_compare_exchange_n(&peer->in->wake_at, &wake_at, 0, false, __ATOMIC_SEQ_CST,
					__ATOMIC_RELAXED))
		shared_ring_doorbell(&port->run->slots[peer->slot], port->slot);
}

void receive_from(struct roce_peer *peer)
{
	struct ring *ring = peer->in;
	u64 tail = hwcnt_load_acquire(&ring->tail);
	u64 start = hwcnt_load_acquire(&ring->start);
	u64 head = hwcnt_load(&ring->head), released;

	head = released = MAX(head, start);
	if (head >= tail)
		return;
	/* Positions or a length that make no sense cost the sender its own frames, and no more. */
	if (tail - head > RING_SIZE || tail > UINT64_MAX - RING_MAX_RECORD)
		head = tail;
	while (head < tail) {
		const struct ring_record *record = ring_record_at(ring, head);
		u32 length = hwcnt_load(&record->length);

		if (length > RING_MAX_FRAME)
			break;
		take_frame(peer->port, record->frame, length, hwcnt_load(&record->flags));
		head += RING_RECORD_SIZE(length);
		if (head < tail && head - released >= RELEASED_AT_ONCE) {
			release(peer, head);
			released = head;
		}
	}
	release(peer, tail);
}
