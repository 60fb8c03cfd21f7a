// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* For a host whose RoCE packets are counted in one process, and steered in others. */
#include "device/packet_path.h"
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

void hwcnt_fw_note_port_counts(struct hwcnt_fw *fw)
{
	fw_refresh_arm(&fw->counters);
}

bool hwcnt_fw_steer_tallied(struct hwcnt_fw *fw, u32 lane, const struct hwcnt_frame *frame)
{
	struct fw_traversal traversal fw_uninitialized;
	bool is_dropped;

	fw_traversal_begin(&traversal, &fw->steering, lane, frame);
	is_dropped = fw_steer_copy(&traversal);
	if (traversal.has_counted)
		fw_refresh_arm(&fw->counters);
	return is_dropped;
}

struct hwcnt_rule_census hwcnt_fw_count_rules(struct hwcnt_fw *fw)
{
	struct hwcnt_rule_census census;

	fw_lock(&fw->core);
	census = (struct hwcnt_rule_census){ fw->rules, fw->dropping_rules };
	fw_unlock(&fw->core);
	return census;
}
