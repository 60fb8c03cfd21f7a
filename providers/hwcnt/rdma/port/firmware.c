// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The firmware's stages that the port's packets pass. They count straight into the run's memory, so
 * a packet is counted before anything can come of it, and stays so if its process is killed.
 */
#include "hwcnt_fw_user.h"
#include "state.h"

static void count(u64 *value)
{
	hwcnt_store(value, hwcnt_load(value) + 1);
}

bool firmware_pass_out(struct roce_endpoint *endpoint, struct roce_outgoing *packet)
{
	const struct hwcnt_frame frame =
		hwcnt_whole_frame(packet->frame, packet->layout.end, HWCNT_TX);
	struct roce_port *port = endpoint->port;
	enum run_way way =
		!packet->path->is_local && port->run->has_uplink ? RUN_UPLINK : RUN_INSIDE;
	struct hwcnt_roce_packet roce;

	hwcnt_fw_tally(&port->shared->port_counts[way].directions[HWCNT_TX], &frame, false, &roce);
	return true;
}

/* What leads from the device to itself has its MAC for both addresses. */
static enum run_way find_way(const struct run *run, const u8 *data, u32 length)
{
	if (!run->has_uplink || length < HWCNT_ETHERNET_SIZE)
		return RUN_INSIDE;
	return memcmp(data + sizeof(run->mac), run->mac, sizeof(run->mac)) ? RUN_UPLINK :
									     RUN_INSIDE;
}

bool firmware_pass_in(struct roce_port *port, const u8 *data, u32 length, u32 flags)
{
	const struct hwcnt_frame frame = hwcnt_whole_frame(data, length, HWCNT_RX);
	struct run_port_counts *counts;
	struct hwcnt_roce_packet roce;
	bool is_intact;

	port->latest_way = find_way(port->run, data, length);
	counts = &port->shared->port_counts[port->latest_way];
	is_intact = hwcnt_fw_tally(&counts->directions[HWCNT_RX], &frame, flags & FRAME_HAS_ICRC,
				   &roce);
	if (!is_intact)
		count(&counts->events[RUN_WRONG_ICRC]);
	return is_intact;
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
}
