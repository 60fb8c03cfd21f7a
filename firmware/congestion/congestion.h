/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Congestion control, as the parts above see it. */
#ifndef FW_CONGESTION_H
#define FW_CONGESTION_H

#include "packet/packet.h"
#include "state.h"

int fw_congestion_init(struct fw_congestion *congestion, const struct fw_core *core);
/* Lets go of every frame that is still held. */
void fw_congestion_destroy(struct fw_congestion *congestion);

/* Under the device's mutex. */
void fw_congestion_select_template(struct fw_congestion *congestion,
				   struct hwcnt_cc_template *template);

/* The rest take no lock. A device has congestion control once it has a template. */
static inline bool fw_congestion_exists(const struct fw_congestion *congestion)
{
	return congestion->template;
}

void fw_congestion_set_speed(struct fw_congestion *congestion, u32 mbps);
bool fw_congestion_is_enabled(const struct fw_congestion *congestion);
/* Sets this part's counters among @values, which hold the port's already. */
void fw_congestion_read(const struct fw_congestion *congestion, u64 values[HWCNT_COUNTERS]);

/* Packet path, for a RoCE frame that the rules gave @verdict. Returns the final one. */
enum hwcnt_frame_verdict fw_congestion_process(const struct fw_congestion *congestion,
					       const struct fw_packet *packet,
					       enum hwcnt_frame_verdict verdict);
/* Packet path. */
void fw_congestion_report_cnp(const struct fw_congestion *congestion, u32 lane, bool was_sent);

#endif
