// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "congestion.h"
#include "notification.h"
#include "pacer.h"
#include "packet/roce.h"
#include "qp_table.h"
#include "reaction.h"

int fw_congestion_init(struct fw_congestion *congestion, const struct fw_core *core)
{
	congestion->core = core;
	fw_congestion_set_speed(congestion, 0);
	congestion->lanes = fw_alloc_lanes(core, sizeof(*congestion->lanes));
	return congestion->lanes ? 0 : -ENOMEM;
}

void fw_congestion_destroy(struct fw_congestion *congestion)
{
	fw_pacer_stop(congestion);
	fw_free(congestion->lanes);
}

void fw_congestion_select_template(struct fw_congestion *congestion,
				   struct hwcnt_cc_template *template)
{
	fw_assert_locked(congestion->core);
	congestion->template = template;
	congestion->cleared_ns = fw_clock_ns();
}

void fw_congestion_set_speed(struct fw_congestion *congestion, u32 mbps)
{
	hwcnt_store(&congestion->line_kbps,
		    fw_min(mbps ? mbps : HWCNT_CC_ASSUMED_MBPS, HWCNT_CC_MAX_MBPS) * 1000);
}

bool fw_congestion_is_enabled(const struct fw_congestion *congestion)
{
	return hwcnt_load(&congestion->rp_priorities) || hwcnt_load(&congestion->np_priorities);
}

void fw_congestion_read(const struct fw_congestion *congestion, u64 values[HWCNT_COUNTERS])
{
	if (!fw_congestion_exists(congestion))
		return;
	values[HWCNT_COUNTER_rp_cnp_handled] = fw_cc_total(congestion, FW_CC_CNP_HANDLED);
	values[HWCNT_COUNTER_rp_cnp_ignored] = fw_cc_total(congestion, FW_CC_CNP_IGNORED);
	values[HWCNT_COUNTER_np_cnp_sent] = fw_cc_total(congestion, FW_CC_CNP_SENT);
	values[HWCNT_COUNTER_np_ecn_marked_roce_packets] = values[HWCNT_COUNTER_ecn_doorbell];
}

static bool acts_on(const u8 *priorities, const struct fw_packet *packet)
{
	u8 enabled = hwcnt_load_acquire(priorities);

	return enabled && enabled >> fw_cc_priority(packet) & 1 && packet->frame->treatment &&
	       packet->roce.kind < HWCNT_ROCE_CNP && fw_is_roce_v2(&packet->key.outer);
}

enum hwcnt_frame_verdict fw_congestion_process(const struct fw_congestion *congestion,
					       const struct fw_packet *packet,
					       enum hwcnt_frame_verdict verdict)
{
	const struct hwcnt_frame *frame = packet->frame;
	bool is_handled;

	if (frame->direction == HWCNT_TX) {
		if (verdict == HWCNT_PASS && acts_on(&congestion->rp_priorities, packet))
			fw_cc_pace(congestion, packet, frame->treatment);
		return verdict;
	}
	if (packet->roce.kind == HWCNT_ROCE_CNP) {
		is_handled = verdict == HWCNT_PASS && fw_cc_take_cnp(congestion, packet);
		fw_cc_count(congestion, packet->lane,
			    is_handled ? FW_CC_CNP_HANDLED : FW_CC_CNP_IGNORED);
		/* A merged buffer has one fate, and may hold more than CNPs. */
		return is_handled && !frame->is_segment ? HWCNT_DROP : verdict;
	}
	if (packet->roce.events & 1u << HWCNT_EVENT_CE && verdict == HWCNT_PASS &&
	    !frame->is_for_others && acts_on(&congestion->np_priorities, packet) &&
	    !frame->treatment->cnp_size)
		fw_cc_notify(congestion, packet, frame->treatment);
	return verdict;
}

void fw_congestion_report_cnp(const struct fw_congestion *congestion, u32 lane, bool was_sent)
{
	fw_cc_count(congestion, lane, was_sent ? FW_CC_CNP_SENT : HWCNT_CC_UNSENT_CNP);
}
