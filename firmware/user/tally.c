// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Counts RoCE packets in the host's own memory, which may be shared between processes. */
#include "hwcnt_fw_user.h"
#include "packet/icrc.h"
#include "packet/parser.h"
#include "packet/roce.h"

static void add(u64 *total, u64 amount)
{
	hwcnt_store(total, hwcnt_load(total) + amount);
}

bool hwcnt_fw_tally(struct hwcnt_roce_totals *totals, const struct hwcnt_frame *frame,
		    bool checks_icrc, struct hwcnt_roce_packet *roce)
{
	struct fw_packet packet fw_uninitialized;

	fw_packet_parse(&packet, 0, frame, false);
	if (!fw_is_roce(&packet)) {
		*roce = (struct hwcnt_roce_packet){ .kind = HWCNT_ROCE_MALFORMED };
		return true;
	}
	fw_roce_decode(&packet);
	*roce = packet.roce;

	add(&totals->packets[roce->kind], frame->packets);
	if (roce->kind != HWCNT_ROCE_MALFORMED) {
		add(&totals->well_formed_packets, frame->packets);
		add(&totals->well_formed_bytes, frame->bytes);
	}
	for (u32 events = roce->events; events; events &= events - 1)
		add(&totals->events[__builtin_ctz(events)], 1);
	return !checks_icrc || !fw_icrc_is_wrong(&packet);
}
