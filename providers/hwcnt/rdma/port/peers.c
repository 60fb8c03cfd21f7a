// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The way to each other process. When its ring is full, only the endpoints that send to that
 * process wait, and no frame is lost.
 */
#include <stdlib.h>

#include <utlist.h>

#include "state.h"
#include "util/container.h"

/* For the frames that never wait. Unlike the backlog, the ring outlives a sender that is killed. */
#define RESERVE (16 << 10)
/* A ring that is empty starts again from here on, so that light traffic touches few pages. */
#define SHORT_LAP (1 << 10)
/* The receiver starts on a long burst after so many bytes. */
#define PUBLISHED_AT_ONCE (32 << 10)
#define PACKETS_IN_A_TURN 64
/* Only a peer that sends and never reads can reach this. */
#define MAX_BACKLOG_BYTES (64 << 20)
#define WATCH_NS (NS_PER_SECOND / 10)

static struct backlog_entry *pop_backlog(struct roce_peer *peer)
{
	struct backlog_entry *entry = peer->backlog;

	DL_DELETE(peer->backlog, entry);
	peer->backlog_bytes -= entry->length;
	return entry;
}

static void give_turn(struct roce_peer *peer)
{
	struct roce_endpoint *endpoint = peer->waiting;

	DL_DELETE(peer->waiting, endpoint);
	endpoint->awaited = NULL;
	endpoint->turn = PACKETS_IN_A_TURN;
	endpoint->ops->transmit(endpoint);
	endpoint->turn = 0;
}

/* Asking the kernel is slow, and thousands of QPs may time out while their peers wait for a CPU. */
bool peer_lives(struct roce_peer *peer)
{
	struct roce_port *port = peer->port;
	u64 head = hwcnt_load(&peer->out->head);

	if (head == peer->seen_head) {
		if (port->now_ns - peer->seen_ns < WATCH_NS)
			return true;
		if (!shared_slot_is_held(port, peer->slot))
			return false;
		/*
		 * The last ring is lost if the peer could not map its ring then, or was replaced.
		 */
		shared_ring_doorbell(&port->run->slots[peer->slot], port->slot);
	}
	peer->seen_head = head;
	peer->seen_ns = port->now_ns;
	return true;
}

static void watch(struct roce_timer *timer)
{
	struct roce_peer *peer = CONTAINER_OF(timer, struct roce_peer, watch);
	struct roce_port *port = peer->port;

	if (!peer->backlog && !peer->waiting)
		return;
	peer->dead_generation = hwcnt_load_acquire(&port->run->slots[peer->slot].generation);
	peer->is_dead = !peer_lives(peer);
	while (peer->is_dead && peer->backlog)
		free(pop_backlog(peer));
	while (peer->is_dead && peer->waiting)
		give_turn(peer);
	peer_resume(peer);
}

struct roce_peer *peer_get(struct roce_port *port, u32 slot)
{
	struct roce_peer *peer = port->peers[slot];

	if (peer)
		return peer;
	peer = calloc(1, sizeof(*peer));
	if (!peer)
		return NULL;
	peer->out = shared_map_ring(port->slot, slot);
	peer->in = peer->out ? shared_map_ring(slot, port->slot) : NULL;
	if (!peer->in) {
		if (peer->out)
			shared_unmap_ring(peer->out);
		free(peer);
		return NULL;
	}
	peer->port = port;
	peer->slot = slot;
	peer->watch.fire = watch;
	/* An earlier process of this slot may have used the ring, and died at any point. */
	peer->known_head = hwcnt_load_acquire(&peer->out->start);
	peer->tail = peer->published = MAX(hwcnt_load(&peer->out->tail), peer->known_head);
	hwcnt_store(&peer->out->has_backlog, false);
	port->peers[slot] = peer;
	return peer;
}

struct roce_peer *peer_find(struct roce_port *port, const struct roce_path *path, u32 dest_qp)
{
	struct roce_peer *peer;
	u32 slot;

	if (!path->is_local && !port->run->has_uplink)
		return NULL;
	if (!path->is_local)
		dest_qp = ROCE_GSI_QP;
	slot = hwcnt_load(&port->directory->owners[dest_qp % RUN_QP_NUMBERS]) - 1u;
	peer = slot < RUN_SLOTS ? peer_get(port, slot) : NULL;
	if (peer && peer->is_dead)
		peer->is_dead =
			hwcnt_load(&port->run->slots[slot].generation) == peer->dead_generation;
	return peer && !peer->is_dead ? peer : NULL;
}

/* The receiver could write anything there, so only a plausible head is taken. */
static void read_head(struct roce_peer *peer)
{
	u64 head = __atomic_load_n(&peer->out->head, __ATOMIC_SEQ_CST);

	if (head > peer->known_head && head <= peer->tail)
		peer->known_head = head;
}

static bool has_room(struct roce_peer *peer, bool never_waits)
{
	u64 most_in_use = RING_SIZE - RING_MAX_RECORD - (never_waits ? 0 : RESERVE);

	if (peer->tail - peer->known_head > most_in_use)
		read_head(peer);
	return peer->tail - peer->known_head <= most_in_use;
}

static void start_lap_if_empty(struct roce_peer *peer)
{
	read_head(peer);
	if (peer->known_head != peer->tail)
		return;
	peer->tail = peer->published = peer->known_head = roundup(peer->tail, RING_SIZE);
	hwcnt_store_release(&peer->out->start, peer->tail);
}

static u8 *reserve(struct roce_peer *peer, bool never_waits)
{
	if (peer->tail == peer->published && peer->tail % RING_SIZE >= SHORT_LAP)
		start_lap_if_empty(peer);
	return has_room(peer, never_waits) ? ring_record_at(peer->out, peer->tail)->frame : NULL;
}

u8 *peer_reserve(struct roce_peer *peer, bool never_waits)
{
	return peer->backlog ? NULL : reserve(peer, never_waits);
}

void peer_commit(struct roce_peer *peer, u32 length, u32 flags)
{
	struct ring_record *record = ring_record_at(peer->out, peer->tail);
	struct roce_port *port = peer->port;

	record->length = length;
	record->flags = flags;
	peer->tail += RING_RECORD_SIZE(length);
	if (!peer->is_unpublished) {
		peer->is_unpublished = true;
		LL_PREPEND2(port->unpublished, peer, next_unpublished);
	}
	if (peer->tail - peer->published >= PUBLISHED_AT_ONCE) {
		peers_publish(port);
		port->now_ns = run_clock_ns();
	}
}

/* The receiver rings the doorbell when half of the ring is free. */
static void await_room(struct roce_peer *peer)
{
	struct roce_port *port = peer->port;
	u64 wanted_head = peer->tail > RING_SIZE / 2 ? peer->tail - RING_SIZE / 2 : 1;

	__atomic_store_n(&peer->out->wake_at, wanted_head, __ATOMIC_SEQ_CST);
	read_head(peer);
	/* It may have got there before it could see the wish. */
	if (peer->known_head >= wanted_head)
		shared_ring_doorbell(port->shared, peer->slot);
	else /* The process that last took the doorbell may have died, and left the rest unread. */
		shared_ring_doorbell(&port->run->slots[peer->slot], port->slot);
	if (!peer->watch.due_ns)
		roce_timer_start(port, &peer->watch, port->now_ns + WATCH_NS);
}

void peer_send_copy(struct roce_peer *peer, const u8 *frame, u32 length, u32 flags)
{
	u8 *room = peer_reserve(peer, true);
	struct backlog_entry *entry;

	if (room) {
		memcpy(room, frame, length);
		peer_commit(peer, length, flags);
		return;
	}
	entry = peer->backlog_bytes < MAX_BACKLOG_BYTES ? malloc(sizeof(*entry) + length) : NULL;
	if (!entry)
		return;
	entry->length = length;
	entry->flags = flags;
	memcpy(entry->frame, frame, length);
	if (!peer->backlog) {
		hwcnt_store_release(&peer->out->has_backlog, true);
		await_room(peer);
	}
	DL_APPEND(peer->backlog, entry);
	peer->backlog_bytes += length;
}

void peer_add_waiter(struct roce_peer *peer, struct roce_endpoint *endpoint)
{
	if (endpoint->awaited == peer)
		return;
	if (endpoint->awaited)
		DL_DELETE(endpoint->awaited->waiting, endpoint);
	if (!peer->waiting)
		await_room(peer);
	endpoint->awaited = peer;
	DL_APPEND(peer->waiting, endpoint);
}

static void send_backlog(struct roce_peer *peer)
{
	u8 *room;

	while (peer->backlog && (room = reserve(peer, true))) {
		struct backlog_entry *entry = pop_backlog(peer);

		memcpy(room, entry->frame, entry->length);
		peer_commit(peer, entry->length, entry->flags);
		peer->backlog_end = peer->tail;
		free(entry);
	}
	peers_publish(peer->port);
	hwcnt_store_release(&peer->out->has_backlog, peer->backlog != NULL);
}

void peer_resume(struct roce_peer *peer)
{
	if (peer->backlog)
		send_backlog(peer);
	while (!peer->backlog && peer->waiting && has_room(peer, false))
		give_turn(peer);
	if (peer->backlog || peer->waiting)
		await_room(peer);
}

void peers_publish(struct roce_port *port)
{
	struct roce_peer *peer;

	/* First, so that a program which has got a packet finds it counted. */
	firmware_publish(port);
	while ((peer = port->unpublished)) {
		port->unpublished = peer->next_unpublished;
		peer->is_unpublished = false;
		peer->published = peer->tail;
		hwcnt_store_release(&peer->out->tail, peer->tail);
		shared_ring_doorbell(&port->run->slots[peer->slot], port->slot);
	}
}

void peer_note_awaited(struct roce_peer *peer, struct roce_endpoint *endpoint)
{
	endpoint->last_peer = peer;
	endpoint->last_position = peer->tail;
	atomic_store_explicit(&peer->port->last_peer, peer, memory_order_release);
}
