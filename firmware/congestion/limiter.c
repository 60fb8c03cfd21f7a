// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "hwcnt_limiter.h"
#include "core/util.h"

/* In 1/1024 alone, rounding would keep alpha from passing 0.8 and send it to 0 too soon. */
#define EXTRA_ALPHA_BITS 20
#define ALPHA_BITS (10 + EXTRA_ALPHA_BITS)
#define BYTE_RESET_UNIT 64
/* A timer that fires this late still costs the QP none of its rate. */
#define MAX_CATCH_UP_NS 2000000
#define LAST_STAGE 255
/* More than the highest rp_threshold, and than the bits of a rate. */
#define SETTLING_STEPS 33

/* A command may change a parameter at any time, so none is read twice for one purpose. */
#define PARAMETER(name) ((u64)hwcnt_load(&settings->parameters[HWCNT_CC_##name]))
#define KBPS(name) (PARAMETER(name) * 1000)
#define NS(name) (PARAMETER(name) * 1000)

static u32 within_bounds(const struct hwcnt_dcqcn_settings *settings, u64 kbps)
{
	return fw_min(fw_max(kbps, KBPS(rp_min_rate)), settings->line_kbps);
}

static u64 or_line_rate(const struct hwcnt_dcqcn_settings *settings, u64 kbps)
{
	return kbps ? fw_min(kbps, settings->line_kbps) : settings->line_kbps;
}

/* How many periods have ended by @now_ns. Moves *@next_ns past them. */
static u64 take_periods(u64 *next_ns, u64 period_ns, u64 now_ns)
{
	u64 periods = now_ns < *next_ns ? 0 : (now_ns - *next_ns) / period_ns + 1;

	*next_ns += periods * period_ns;
	return periods;
}

static void advance_alpha(struct hwcnt_limiter *limiter,
			  const struct hwcnt_dcqcn_settings *settings, u64 now_ns)
{
	u64 periods = take_periods(&limiter->next_alpha_ns, NS(rp_dce_tcp_rtt), now_ns);
	u64 weight = PARAMETER(rp_dce_tcp_g) << EXTRA_ALPHA_BITS, alpha = limiter->alpha;

	if (periods && limiter->owes_alpha) {
		alpha = (alpha * weight >> ALPHA_BITS) + (1u << ALPHA_BITS) - weight;
		limiter->owes_alpha = false;
		periods--;
	}
	for (; periods && alpha; periods >>= 1, weight = weight * weight >> ALPHA_BITS)
		if (periods & 1)
			alpha = alpha * weight >> ALPHA_BITS;
	limiter->alpha = alpha;
}

static u64 target_step(const struct hwcnt_limiter *limiter,
		       const struct hwcnt_dcqcn_settings *settings)
{
	u8 timer = limiter->timer_stage,
	   bytes = PARAMETER(rp_byte_reset) ? limiter->byte_stage : timer;
	u64 threshold = PARAMETER(rp_threshold);

	if (fw_max(timer, bytes) < threshold)
		return 0;
	return fw_min(timer, bytes) > threshold ? KBPS(rp_hai_rate) : KBPS(rp_ai_rate);
}

static void increase(struct hwcnt_limiter *limiter, const struct hwcnt_dcqcn_settings *settings,
		     u8 *stage, u64 steps)
{
	/*
	 * After many cuts in a row, recovery towards the old target would bring the congestion
	 * back.
	 */
	while (steps && !limiter->timer_stage && !limiter->byte_stage && limiter->rate_kbps &&
	       limiter->target_kbps > 10ull * limiter->rate_kbps)
		limiter->target_kbps /= 8;

	for (u32 done = 0; steps && limiter->rate_kbps; done++, steps--) {
		u64 step = target_step(limiter, settings), count = 1;

		/* The step is steady by now, and the averaging will forget all but the last few. */
		if (done == SETTLING_STEPS && steps > SETTLING_STEPS) {
			count = fw_min(steps - SETTLING_STEPS + 1, HWCNT_CC_MAX_MBPS);
			steps = SETTLING_STEPS;
		}
		limiter->target_kbps = within_bounds(settings, limiter->target_kbps + count * step);
		limiter->rate_kbps = ((u64)limiter->rate_kbps + limiter->target_kbps + 1) / 2;
		*stage += *stage < LAST_STAGE;
		if (!limiter->owes_cut &&
		    limiter->rate_kbps >= or_line_rate(settings, KBPS(rp_max_rate)))
			limiter->rate_kbps = 0;
	}
}

static void run_timers(struct hwcnt_limiter *limiter, const struct hwcnt_dcqcn_settings *settings,
		       u64 now_ns)
{
	advance_alpha(limiter, settings, now_ns);
	increase(limiter, settings, &limiter->timer_stage,
		 take_periods(&limiter->next_increase_ns, NS(rp_time_reset), now_ns));
}

static void restart_increase(struct hwcnt_limiter *limiter,
			     const struct hwcnt_dcqcn_settings *settings, u64 now_ns)
{
	limiter->timer_stage = 0;
	limiter->byte_stage = 0;
	limiter->bytes = 0;
	limiter->next_increase_ns = now_ns + NS(rp_time_reset);
	limiter->next_cut_ns = now_ns + NS(rp_rate_reduce_monitor_period);
}

static void cut(struct hwcnt_limiter *limiter, const struct hwcnt_dcqcn_settings *settings,
		u64 now_ns)
{
	u64 rate = limiter->rate_kbps;
	u64 reduced = rate - (rate * limiter->alpha >> (EXTRA_ALPHA_BITS + PARAMETER(rp_gd)));

	if (PARAMETER(rp_clamp_tgt_rate) || limiter->byte_stage ||
	    (limiter->timer_stage && PARAMETER(rp_clamp_tgt_rate_ati)))
		limiter->target_kbps = rate;
	limiter->rate_kbps =
		within_bounds(settings, fw_max(reduced, rate * PARAMETER(rp_min_dec_fac) / 100));
	limiter->owes_cut = false;
	restart_increase(limiter, settings, now_ns);
}

void hwcnt_limiter_advance(struct hwcnt_limiter *limiter,
			   const struct hwcnt_dcqcn_settings *settings, u64 now_ns)
{
	if (!limiter->rate_kbps)
		return;
	limiter->rate_kbps = within_bounds(settings, limiter->rate_kbps);
	if (limiter->owes_cut && limiter->next_cut_ns <= now_ns) {
		run_timers(limiter, settings, limiter->next_cut_ns);
		cut(limiter, settings, limiter->next_cut_ns);
	}
	run_timers(limiter, settings, now_ns);
}

bool hwcnt_limiter_notify(struct hwcnt_limiter *limiter,
			  const struct hwcnt_dcqcn_settings *settings, u64 now_ns)
{
	bool was_idle;

	hwcnt_limiter_advance(limiter, settings, now_ns);
	was_idle = !limiter->rate_kbps;
	if (was_idle) {
		limiter->rate_kbps = within_bounds(
			settings, or_line_rate(settings, KBPS(rp_rate_to_set_on_first_cnp)));
		limiter->target_kbps = limiter->rate_kbps;
		limiter->alpha = PARAMETER(rp_initial_alpha_value) << EXTRA_ALPHA_BITS;
		limiter->next_alpha_ns = now_ns + NS(rp_dce_tcp_rtt);
		restart_increase(limiter, settings, now_ns);
	}
	limiter->owes_alpha = true;
	limiter->owes_cut = true;
	limiter->next_cut_ns = fw_max(limiter->next_cut_ns, now_ns);
	hwcnt_limiter_advance(limiter, settings, now_ns);
	return was_idle;
}

void hwcnt_limiter_send(struct hwcnt_limiter *limiter, const struct hwcnt_dcqcn_settings *settings,
			u64 now_ns, u64 ready_ns, u32 bytes)
{
	u64 byte_reset = PARAMETER(rp_byte_reset) * BYTE_RESET_UNIT, time, counted;
	u64 start = fw_max(fw_max(limiter->free_ns, ready_ns),
			   now_ns - fw_min(now_ns, MAX_CATCH_UP_NS));

	hwcnt_limiter_advance(limiter, settings, now_ns);
	limiter->free_ns = fw_min(start, now_ns);
	if (!limiter->rate_kbps)
		return;

	time = bytes * 8000000ull + limiter->time_remainder;
	limiter->free_ns += time / limiter->rate_kbps;
	limiter->time_remainder = time % limiter->rate_kbps;
	if (byte_reset) {
		counted = (u64)limiter->bytes + bytes;
		limiter->bytes = counted % byte_reset;
		increase(limiter, settings, &limiter->byte_stage, counted / byte_reset);
	}
}

u32 hwcnt_limiter_alpha(const struct hwcnt_limiter *limiter)
{
	return limiter->alpha >> EXTRA_ALPHA_BITS;
}

bool hwcnt_cnp_is_due(u64 *next_cnp_ns, const struct hwcnt_dcqcn_settings *settings, u64 now_ns)
{
	if (now_ns < *next_cnp_ns)
		return false;
	*next_cnp_ns = now_ns + NS(np_min_time_between_cnps);
	return true;
}
