/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * mlx5's variant of DCQCN, as arithmetic. Its periods are shorter than a timer could serve, so each
 * call first works out what has happened since the last. Time must not go back. "hwcnt cc sim"
 * calls this too.
 */
#ifndef HWCNT_LIMITER_H
#define HWCNT_LIMITER_H

#include <hwcnt/cc.h>

/* For a link that does not know its speed. */
#define HWCNT_CC_ASSUMED_MBPS 10000

struct hwcnt_dcqcn_settings {
	const u32 *parameters; /* by enum hwcnt_cc_parameter_number, and each in its range */
	u32 line_kbps;
};

/* A QP's rate limiter, which is idle when zeroed. */
struct hwcnt_limiter {
	u64 free_ns; /* when the next packet may leave */
	u64 next_cut_ns;
	u64 next_alpha_ns;
	u64 next_increase_ns;
	u32 rate_kbps; /* 0 while idle */
	u32 target_kbps;
	u32 alpha;
	u32 bytes; /* towards the next increase */
	u32 time_remainder;
	u8 timer_stage;
	u8 byte_stage;
	bool owes_cut;
	bool owes_alpha;
};

void hwcnt_limiter_advance(struct hwcnt_limiter *limiter,
			   const struct hwcnt_dcqcn_settings *settings, u64 now_ns);
/* A CNP has come. Returns true if the limiter was idle. */
bool hwcnt_limiter_notify(struct hwcnt_limiter *limiter,
			  const struct hwcnt_dcqcn_settings *settings, u64 now_ns);
/* A packet leaves now, which has been there since @ready_ns. */
void hwcnt_limiter_send(struct hwcnt_limiter *limiter, const struct hwcnt_dcqcn_settings *settings,
			u64 now_ns, u64 ready_ns, u32 bytes);
/* In 1/1024. */
u32 hwcnt_limiter_alpha(const struct hwcnt_limiter *limiter);

/* The notification point: whether a mark yields a CNP now. *@next_cnp_ns starts as 0. */
bool hwcnt_cnp_is_due(u64 *next_cnp_ns, const struct hwcnt_dcqcn_settings *settings, u64 now_ns);

#endif
