/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What a process needs, beyond hwcnt_fw.h, to host the firmware. */
#ifndef HWCNT_FW_USER_H
#define HWCNT_FW_USER_H

#include "hwcnt_fw.h"

/*
 * These enclose a batch of hwcnt_fw_process() calls, for fw_synchronize() to wait on. A batch must
 * not block, nest or run a command.
 */
void hwcnt_fw_batch_begin(void);
void hwcnt_fw_batch_end(void);

/*
 * To fork, the host freezes each firmware and keeps frames out of it, and then thaws it in both
 * processes. The child first forgets the batches of threads that it does not have, and last resumes
 * each firmware that it keeps. One with congestion control cannot be kept.
 */
void hwcnt_fw_freeze(struct hwcnt_fw *fw);
void hwcnt_fw_thaw(struct hwcnt_fw *fw);
void hwcnt_fw_forget_batches(void);
int hwcnt_fw_resume_in_child(struct hwcnt_fw *fw);

/*
 * The port's part of the packet path, for a host that keeps the totals itself. It needs no device,
 * and follows no PSNs. Only one thread at a time may count in @totals, and any may read them.
 * Returns false if @checks_icrc and the packet's is wrong. A frame that is no RoCE is not counted,
 * and leaves @roce malformed.
 */
bool hwcnt_fw_tally(struct hwcnt_roce_totals *totals, const struct hwcnt_frame *frame,
		    bool checks_icrc, struct hwcnt_roce_packet *roce);

/* Packet path. What the host's add_port_counts op gives has grown, and cached reads must follow. */
void hwcnt_fw_note_port_counts(struct hwcnt_fw *fw);
/*
 * Packet path. Takes a frame that was tallied through the rules alone. Returns true if a DROP rule
 * wins; a flow that traps only gets a copy.
 */
bool hwcnt_fw_steer_tallied(struct hwcnt_fw *fw, u32 lane, const struct hwcnt_frame *frame);

struct hwcnt_rule_census {
	u32 rules;
	u32 dropping_rules;
};

/* Of all contexts. */
struct hwcnt_rule_census hwcnt_fw_count_rules(struct hwcnt_fw *fw);

#define HWCNT_MAX_BURST 64

/*
 * hwcnt_fw_process() for up to HWCNT_MAX_BURST frames of one direction, and faster. They get no
 * verdict and no congestion control, and a ring may get them out of order.
 */
void hwcnt_fw_process_burst(struct hwcnt_fw *fw, u32 lane, const struct hwcnt_frame *frames,
			    u32 count);

#endif
