// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A frame's way from one port to another. */
#include "state.h"

void network_carry_in(struct roce_port *port, struct roce_peer *peer, const u8 *frame, u32 length,
		      u32 flags)
{
	if (peer)
		peer_send_copy(peer, frame, length, flags);
}
