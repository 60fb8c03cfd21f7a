// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The firmware's stages that the port's packets pass. They count straight into the run's memory, so
 * a packet is counted before anything can come of it, and stays so if its process is killed.
 */
#include "congestion.h"
#include "hwcnt_fw_user.h"

static void count(u64 *value)
{
	hwcnt_store(value, hwcnt_load(value) + 1);
}

/* The rules get the uplink's packets from the interface. Returns false if one drops the frame. */
static bool steer(struct roce_port *port, const struct hwcnt_frame *frame, enum run_way way,
		  bool has_icrc)
{
	port->has_counted = true;
	if (!hwcnt_load(&port->run->observers.active) || way == RUN_UPLINK)
		return true;
	return copies_offer(port, frame, has_icrc);
}

bool firmware_pass_out(struct roce_endpoint *endpoint, struct roce_outgoing *packet)
{
	const struct hwcnt_frame frame =
		hwcnt_whole_frame(packet->frame, packet->layout.end, HWCNT_TX);
	struct roce_port *port = endpoint->port;
	enum run_way way =
		!packet->path->is_local && port->run->has_uplink ? RUN_UPLINK : RUN_INSIDE;
	struct hwcnt_roce_packet roce;

	reaction_take_sent(endpoint, packet);
	hwcnt_fw_tally(&port->shared->port_counts[way].directions[HWCNT_TX], &frame, false, &roce);
	return steer(port, &frame, way, false);
}

bool firmware_pass_in(struct roce_port *port, const u8 *data, u32 length, u32 flags)
{
	const struct hwcnt_frame frame = hwcnt_whole_frame(data, length, HWCNT_RX);
	enum run_way way = flags & FRAME_FROM_UPLINK ? RUN_UPLINK : RUN_INSIDE;
	struct hwcnt_roce_totals *totals = &port->shared->port_counts[way].directions[HWCNT_RX];
	bool has_icrc = flags & FRAME_HAS_ICRC, is_intact, goes_on;
	struct hwcnt_roce_packet roce;

	port->latest_way = way;
	is_intact = hwcnt_fw_tally(totals, &frame, has_icrc, &roce);
	if (!is_intact)
		port_count_event(port, RUN_WRONG_ICRC);
	goes_on = steer(port, &frame, way, has_icrc) && is_intact;
	if (roce.kind != HWCNT_ROCE_CNP)
		return goes_on;
	if (goes_on && reaction_take_cnp(port, &roce))
		port_count_event(port, RUN_CNP_HANDLED);
	else
		port_count_event(port, RUN_CNP_IGNORED);
	return false;
}

void firmware_note_count(struct roce_port *port, enum run_counter counter)
{
	u64 *events = port->shared->port_counts[port->latest_way].directions[HWCNT_RX].events;

	if (counter == RUN_COUNTER_out_of_sequence)
		count(&events[HWCNT_EVENT_GAP]);
	else if (counter == RUN_COUNTER_duplicate_request)
		count(&events[HWCNT_EVENT_DUPLICATE]);
}

void firmware_publish(struct roce_port *port)
{
	if (!port->has_counted)
		return;
	port->has_counted = false;
	run_announce_activity(port->run);
}
