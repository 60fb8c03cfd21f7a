/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Senders that share one marking queue, in virtual time, paced by the firmware's own code. */
#ifndef HWCNT_CC_INCAST_H
#define HWCNT_CC_INCAST_H

#include <stdint.h>

#include "hwcnt_limiter.h"

#define INCAST_MAX_FLOWS 256
#define INCAST_POINTS 400
/* That of the paper's switch. When it is full the senders pause, as under PFC. */
#define INCAST_BUFFER_BYTES 12000000

struct incast {
	u32 parameters[HWCNT_CC_PARAMETER_COUNT];
	size_t flows;
	double gbps; /* of every link */
	uint32_t packet_bytes;
	double kmin_bytes;
	double kmax_bytes;
	double pmax;
	uint64_t feedback_ns;
	uint64_t duration_ns;
	uint64_t seed;
	bool is_unequal; /* all flows but the first start at rp_min_rate */
};

struct incast_result {
	/* Of the second half. */
	double throughput_gbps;
	double jain_index;
	uint64_t queue_p95_bytes;
	double flow_gbps[INCAST_MAX_FLOWS];

	uint64_t queue_peak_bytes;
	uint64_t cnps;
	/* Means over equal parts of the whole run. */
	double trace_gbps[INCAST_MAX_FLOWS][INCAST_POINTS];
	double trace_queue_bytes[INCAST_POINTS];
	/* The most in each of those parts, since a mean hides a short burst. */
	double trace_queue_peak_bytes[INCAST_POINTS];
};

/* @result starts as zeros. */
void incast_run(const struct incast *incast, struct incast_result *result);

#endif
