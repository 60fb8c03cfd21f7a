/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Takes a parsed frame through the parts, in their order. */
#ifndef FW_PACKET_PATH_H
#define FW_PACKET_PATH_H

#include "counters/refresh.h"
#include "state.h"
#include "packet/roce.h"
#include "steering/traversal.h"

static fw_inline enum hwcnt_frame_verdict fw_process(struct hwcnt_fw *fw,
						     struct fw_traversal *traversal)
{
	struct fw_packet *packet = &traversal->packet;
	bool is_roce = false;
	enum hwcnt_frame_verdict verdict;

	if (fw_port_may_count(packet)) {
		is_roce = fw_is_roce(packet);
		if (is_roce)
			fw_port_count(&fw->port, packet);
		else
			traversal->has_counted |= fw_port_count_pause(&fw->port, packet);
	}
	verdict = fw_steer(traversal);
	if (is_roce && fw_congestion_exists(&fw->congestion))
		verdict = fw_congestion_process(&fw->congestion, packet, verdict);
	if (is_roce || traversal->has_counted)
		fw_refresh_arm(&fw->counters);
	return verdict;
}

#endif
