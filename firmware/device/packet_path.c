// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The host's calls in the packet path. Whatever counts something arms the refresh afterwards. */
#include "packet_path.h"
#include "congestion/pacer.h"

enum hwcnt_frame_verdict hwcnt_fw_process(struct hwcnt_fw *fw, u32 lane,
					  const struct hwcnt_frame *frame)
{
	struct fw_traversal traversal fw_uninitialized;

	fw_traversal_begin(&traversal, &fw->steering, lane, frame);
	return fw_process(fw, &traversal);
}

void hwcnt_fw_loop_back(struct hwcnt_fw_queue *sender, u32 lane, const struct hwcnt_frame *frame)
{
	struct hwcnt_fw *fw = fw_of_queue(sender);
	struct fw_traversal traversal;

	fw_traversal_begin(&traversal, &fw->steering, lane, frame);
	fw_steer_back(&traversal, sender);
	if (traversal.has_counted)
		fw_refresh_arm(&fw->counters);
}

bool hwcnt_fw_has_room(struct hwcnt_fw *fw, const struct hwcnt_frame *frame)
{
	struct fw_traversal traversal;

	fw_traversal_begin(&traversal, &fw->steering, 0, frame);
	return fw_steer_dry(&traversal);
}

void hwcnt_fw_queue_count_sends(struct hwcnt_fw_queue *queue, u32 lane, u32 completions)
{
	fw_assert_packet_path();
	fw_queue_count_sends(queue, lane, completions);
	fw_refresh_arm(&fw_of_queue(queue)->counters);
}

bool hwcnt_fw_hold(struct hwcnt_fw *fw, const struct hwcnt_treatment *treatment,
		   struct hwcnt_held *held, u32 memory)
{
	return fw_pacer_hold(&fw->congestion, treatment, held, memory);
}

void hwcnt_fw_report_cnp(struct hwcnt_fw *fw, u32 lane, bool was_sent)
{
	fw_assert_packet_path();
	fw_congestion_report_cnp(&fw->congestion, lane, was_sent);
	fw_refresh_arm(&fw->counters);
}
