// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A frame's way from one port to another, in a run with --fault or --write. A frame that is delayed
 * or reordered is held by its sender, and is recorded when it goes on.
 */
#include <stdlib.h>

#include <utlist.h>

#include "hwcnt_fw.h"
#include "roce_faults.h"
#include "state.h"
#include "util/container.h"

/* Senders wait above this. Above twice as much, frames that cannot wait push out the oldest. */
#define FULL_BYTES (16u << 20)
/* How long a frame waits for another to overtake it. It is well below a QP's least timeout. */
#define REORDER_NS 1000000
/* A frame that goes on later than this was kept by its process, and not by a fault. */
#define LATE_NS 1000000

struct transit {
	struct transit *prev, *next;
	struct roce_peer *peer; /* or NULL */
	u64 due_ns;
	u32 sender; /* the number of its endpoint, or 0 */
	u32 dest_qp;
	u32 length;
	u32 flags;
	bool is_response;
	bool is_awaited; /* its sender may be waiting for an answer to it */
	struct frame_fate fate;
	u8 *frame;
};

static void record(struct roce_port *port, const struct transit *transit)
{
	const struct iovec frame = { transit->frame, transit->length };
	struct network *network = &port->network;
	int error;

	if (!network->records)
		return;
	if (own_fd(&network->recording) < 0)
		network->recording = own_file_adopt(run_open_recording());
	if (network->recording.number < 0)
		error = errno;
	else
		error = run_record(port->run, network->recording.number, &frame,
				   transit->fate.is_duplicated);
	if (!error)
		return;
	network->records = false;
	run_fail_recording(port->run, error);
}

static void pass_on(struct roce_port *port, const struct transit *transit)
{
	struct roce_endpoint *sender = NULL;
	struct roce_peer *peer = transit->peer;

	record(port, transit);
	if (!peer || transit->fate.is_lost)
		return;
	peer_send_copy(peer, transit->frame, transit->length, transit->flags);
	if (transit->fate.is_duplicated)
		peer_send_copy(peer, transit->frame, transit->length, transit->flags);
	if (transit->is_awaited)
		HASH_FIND(hh, port->endpoints, &transit->sender, sizeof(u32), sender);
	if (sender)
		peer_note_awaited(peer, sender);
}

static void release(struct roce_port *port, struct transit **list, struct transit *transit)
{
	// NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the list holds the frame
	DL_DELETE(*list, transit);
	port->network.held_bytes -= sizeof(*transit) + transit->length;
	pass_on(port, transit);
	free(transit);
}

static u64 first_due_ns(const struct transit *list)
{
	return list ? list->due_ns : UINT64_MAX;
}

static void schedule(struct roce_port *port)
{
	struct network *network = &port->network;
	u64 due_ns = MIN(first_due_ns(network->delayed), first_due_ns(network->reordered));

	if (due_ns == UINT64_MAX)
		roce_timer_stop(port, &network->timer);
	else
		roce_timer_start(port, &network->timer, due_ns);
	/* The frames first, for a peer that finds nothing overdue and then looks for them. */
	peers_publish(port);
	hwcnt_store_release(&port->shared->held_until_ns, network->timer.due_ns);
}

/* False if there is no memory for it. */
static bool hold(struct roce_port *port, struct transit **list, const struct transit *transit,
		 u64 due_ns)
{
	struct transit *held = malloc(sizeof(*held) + transit->length);
	struct transit *earlier = *list ? (*list)->prev : NULL;

	if (!held)
		return false;
	*held = *transit;
	held->frame = memcpy(held + 1, transit->frame, transit->length);
	held->due_ns = due_ns;
	while (earlier && earlier->due_ns > due_ns)
		earlier = earlier == *list ? NULL : earlier->prev;
	DL_APPEND_ELEM(*list, earlier, held);
	port->network.held_bytes += sizeof(*held) + held->length;
	return true;
}

static struct transit *find_overtaken(const struct network *network, const struct transit *later)
{
	struct transit *each;

	DL_FOREACH(network->reordered, each)
		if (each->sender == later->sender && each->dest_qp == later->dest_qp &&
		    each->is_response == later->is_response)
			return each;
	return NULL;
}

/* A frame that is reordered changes places with the next one of its kind for the same QP. */
static void reorder(struct roce_port *port, const struct transit *transit, u64 now_ns)
{
	struct network *network = &port->network;
	struct transit *overtaken = find_overtaken(network, transit);

	if (!overtaken && transit->fate.reordering && !network->is_closed &&
	    hold(port, &network->reordered, transit, now_ns + REORDER_NS))
		return;
	pass_on(port, transit);
	if (!overtaken)
		return;
	run_fault_count_action(overtaken->fate.reordering);
	release(port, &network->reordered, overtaken);
}

static void end_first_delay(struct roce_port *port)
{
	struct network *network = &port->network;
	struct transit *first = network->delayed;

	DL_DELETE(network->delayed, first);
	network->held_bytes -= sizeof(*first) + first->length;
	reorder(port, first, port->now_ns);
	free(first);
}

static void release_until(struct roce_port *port, u64 until_ns)
{
	struct network *network = &port->network;

	while (network->delayed && network->delayed->due_ns <= until_ns)
		end_first_delay(port);
	while (network->reordered && network->reordered->due_ns <= until_ns)
		release(port, &network->reordered, network->reordered);
	schedule(port);
}

static void release_due(struct roce_timer *timer)
{
	struct roce_port *port = CONTAINER_OF(timer, struct roce_port, network.timer);
	const struct network *network = &port->network;
	u64 due_ns = MIN(first_due_ns(network->delayed), first_due_ns(network->reordered));

	/* The answers to these frames will be just as late. */
	if (port->now_ns > due_ns + LATE_NS)
		hwcnt_store(&port->shared->late_until_ns,
			    port->now_ns + MIN(port->now_ns - due_ns, NS_PER_SECOND));
	release_until(port, port->now_ns);
}

static void carry(struct roce_port *port, struct transit *transit,
		  const struct hwcnt_packet_layout *layout, u64 name)
{
	struct network *network = &port->network;
	bool has_payload = layout->padding > layout->payload;
	/* The headers stay, so that a capture shows which packet it was. */
	const struct faulted_frame faulted = {
		.data = transit->frame,
		.length = transit->length,
		.name = name,
		.is_from_afar = !transit->sender,
		.can_be_held = true,
		.corruptible_start = has_payload ? layout->payload : layout->icrc,
		.corruptible_end = has_payload ? layout->padding : layout->end,
	};
	u64 now_ns = run_clock_ns();
	size_t held_bytes = network->held_bytes;

	transit->fate = faults_apply(port->run, &faulted, now_ns);
	if (transit->fate.is_corrupted)
		transit->flags |= FRAME_HAS_ICRC;
	if (!transit->fate.delay_ns || network->is_closed ||
	    !hold(port, &network->delayed, transit, now_ns + transit->fate.delay_ns))
		reorder(port, transit, now_ns);
	while (network->delayed && network->held_bytes > 2 * (size_t)FULL_BYTES)
		end_first_delay(port);
	if (held_bytes || network->held_bytes)
		schedule(port);
}

void network_carry_out(struct roce_endpoint *endpoint, const struct roce_outgoing *packet)
{
	struct network *network = &endpoint->port->network;
	struct transit transit = {
		.peer = packet->peer,
		.sender = endpoint->number,
		.dest_qp = packet->headers.dest_qp,
		.length = packet->layout.end,
		.is_response = hwcnt_opcodes[packet->headers.opcode].is_response,
		.is_awaited = !packet->never_waits,
		/* Out of the ring, where another frame may now come first. */
		.frame = memcpy(network->frame, packet->frame, packet->layout.end),
	};

	if (network->needs_icrc)
		hwcnt_packet_put_icrc(transit.frame, &packet->layout);
	carry(endpoint->port, &transit, &packet->layout, name_packet(endpoint, &packet->headers));
}

void network_carry_in(struct roce_port *port, struct roce_peer *peer, const u8 *frame, u32 length,
		      u32 flags)
{
	const struct hwcnt_frame whole = hwcnt_whole_frame(frame, length, HWCNT_RX);
	struct transit transit = { .peer = peer, .length = length, .flags = flags };
	struct network *network = &port->network;
	struct hwcnt_packet_layout layout;
	struct hwcnt_headers headers = {};
	struct hwcnt_route route;

	if (!network->is_used) {
		if (peer)
			peer_send_copy(peer, frame, length, flags);
		return;
	}
	if (!hwcnt_packet_read(&whole, &route, &headers, &layout) || layout.end > length)
		layout = (struct hwcnt_packet_layout){};
	transit.dest_qp = headers.dest_qp;
	transit.is_response = hwcnt_opcodes[headers.opcode].is_response;
	transit.frame = memcpy(network->frame, frame, length);
	if (!(flags & FRAME_HAS_ICRC) && layout.end)
		hwcnt_packet_put_icrc(transit.frame, &layout);
	carry(port, &transit, &layout, network->arrivals++);
}

void network_start(struct roce_port *port)
{
	struct network *network = &port->network;

	network->records = run_variable(HWCNT_ENV_WRITE);
	network->recording.number = -1;
	network->has_faults = run_count_faults(port->run);
	network->is_used = network->records || network->has_faults;
	network->needs_icrc = network->records;
	for (u32 i = 0; i < run_count_faults(port->run); i++)
		network->needs_icrc |= port->run->faults.all[i].kind == RUN_FAULT_CORRUPT;
	network->timer.fire = release_due;
	hwcnt_store(&port->shared->held_until_ns, 0);
}

u64 network_full_until_ns(const struct roce_port *port)
{
	return port->network.held_bytes < FULL_BYTES ? 0 : port->network.timer.due_ns;
}

u64 network_empty_at_ns(const struct roce_port *port)
{
	const struct transit *delayed = port->network.delayed;

	return delayed ? delayed->prev->due_ns : 0;
}

void network_close(struct roce_port *port)
{
	port->network.is_closed = true;
	release_until(port, UINT64_MAX);
}

bool network_is_late(const struct roce_port *port, const struct run_slot *slot)
{
	u64 held_until_ns = hwcnt_load_acquire(&slot->held_until_ns);

	return (held_until_ns && held_until_ns + LATE_NS < port->now_ns) ||
	       port->now_ns < hwcnt_load(&slot->late_until_ns);
}
