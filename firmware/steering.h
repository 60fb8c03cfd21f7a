/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The two halves of hwcnt_fw_process(). */
#ifndef FW_STEERING_H
#define FW_STEERING_H

#include "parser.h"
#include "passage.h"

static fw_inline void fw_passage_begin(struct fw_passage *passage, struct hwcnt_fw *fw, u32 lane,
				       const struct hwcnt_frame *frame)
{
	passage->fw = fw;
	passage->frame = frame;
	passage->lane = lane;
	passage->sender = NULL;
	passage->probe = 0;
	passage->hashed = NULL;
	fw_parse(frame, &passage->key, &passage->layout);
}

enum hwcnt_verdict fw_steer(struct fw_passage *passage);

#endif
