// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* DCQCN's notification point. It answers CE marks with CNPs. */
#include "congestion.h"

static void send_cnp(struct roce_endpoint *endpoint, const struct hwcnt_route *came, u32 dest_qp,
		     u8 dscp)
{
	const struct roce_address back = { .source = came->destination,
					   .destination = came->source,
					   .traffic_class = dscp << 2 | ECN_ECT0 };
	struct roce_path path;
	struct roce_outgoing cnp = {
		.path = &path,
		.headers = { .opcode = HWCNT_OPCODE_CNP, .becn = true, .dest_qp = dest_qp },
		.payload_size = CNP_RESERVED,
		.never_waits = true,
	};
	u8 *reserved;

	if (roce_path_init(&path, endpoint->port->run, &back, endpoint->number, dest_qp))
		return;
	path.route.source_port = came->source_port;
	reserved = roce_begin_packet(endpoint, &cnp);
	if (!reserved)
		return;
	memset(reserved, 0, CNP_RESERVED);
	port_count_event(endpoint->port, RUN_CNP_SENT);
	roce_end_packet(endpoint, &cnp);
}

void notification_answer(struct roce_endpoint *endpoint, const struct roce_packet *packet)
{
	struct roce_port *port = endpoint->port;
	struct hwcnt_dcqcn_settings settings = {};
	u32 source_qp;

	if ((packet->route.traffic_class & ECN_BITS) != ECN_CE)
		return;
	settings.parameters = reaction_parameters(port);
	if (!(settings.parameters[HWCNT_CC_np_enable] >> priority_of(&packet->route) & 1))
		return;
	source_qp = packet->opcode->transport == HWCNT_ROCE_UD ? packet->headers.source_qp :
								 endpoint->peer_qp;
	if (source_qp && hwcnt_cnp_is_due(&endpoint->next_cnp_ns, &settings, port->now_ns))
		send_cnp(endpoint, &packet->route, source_qp,
			 settings.parameters[HWCNT_CC_np_cnp_dscp]);
}
