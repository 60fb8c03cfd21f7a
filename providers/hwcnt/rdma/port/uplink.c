// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Packets to and from other hosts pass through the process that has QP 1. It only hands them on:
 * the process of the QP counts them.
 */
#include <string.h>

#include "hwcnt_fw.h"
#include "hwcnt_run_request.h"
#include "state.h"

int uplink_ask(struct roce_port *port)
{
	struct run_answer answer;
	int error;

	if (!port->run->has_uplink || port->is_uplink_open)
		return 0;
	error = run_ask_server(RUN_OPEN_UPLINK, NULL, 0, &answer);
	if (error == EBUSY)
		run_complain("another run has RC, UC or UD QPs on this interface");
	else if (error)
		run_complain("the run's server cannot use the interface: %s", strerror(error));
	port->is_uplink_open = !error;
	return error;
}

void roce_port_set_uplink(struct roce_port *port, struct roce_uplink *uplink)
{
	port->uplink = uplink;
	port->is_uplink_open = true;
}

bool uplink_send(struct roce_port *port, const u8 *data, u32 length, u32 flags)
{
	u8 copy[RING_MAX_FRAME];
	const struct hwcnt_frame frame = hwcnt_whole_frame(copy, length, HWCNT_TX);
	struct hwcnt_packet_layout layout;
	struct hwcnt_headers headers;
	struct hwcnt_route route;

	memcpy(copy, data, length);
	if (!hwcnt_packet_read(&frame, &route, &headers, &layout) || layout.end > length ||
	    run_find_gid(port->run, &route.destination) >= 0)
		return false;
	if (!(flags & FRAME_HAS_ICRC))
		hwcnt_packet_put_icrc(copy, &layout);
	port->uplink->send(port->uplink, &route, copy + layout.ip, layout.end - layout.ip);
	return true;
}

/* This process counts the packets that are for no QP. */
void roce_port_take_from_uplink(struct roce_port *port, const u8 *data, u32 length)
{
	const struct hwcnt_frame frame = hwcnt_whole_frame(data, length, HWCNT_RX);
	struct roce_path path = { .is_local = true };
	struct hwcnt_packet_layout layout;
	struct roce_peer *peer = NULL;
	struct hwcnt_headers headers;

	if (hwcnt_packet_read(&frame, &path.route, &headers, &layout))
		peer = peer_find(port, &path, headers.dest_qp);
	if (!peer)
		peer = peer_get(port, port->slot);
	network_carry_in(port, peer, data, length, FRAME_HAS_ICRC | FRAME_FROM_UPLINK);
}
