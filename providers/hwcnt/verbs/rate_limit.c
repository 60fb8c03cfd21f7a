// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A QP's rate limit: a token bucket, kept as the time at which it is full again. */
#include "provider.h"

#define NS_PER_BYTE_AT_1_KBPS 8000000ull
/* Beyond one frame, if the program names no burst. It absorbs a sleep that ends late. */
#define DEFAULT_LEEWAY_NS 1000000
/* How late a sleep commonly ends. */
#define WAKEUP_NS 100000

int hwcnt_modify_rate_limit(struct ibv_qp *qp, struct ibv_qp_rate_limit_attr *attr)
{
	struct hwcnt_pacer *pacer = &to_qp(qp)->sends.pacer;

	if (!is_raw_qp(to_qp(qp)) || to_qp(qp)->rss)
		return EOPNOTSUPP;
	if (attr->comp_mask || attr->rate_limit > HWCNT_MAX_RATE_KBPS)
		return EINVAL;
	/* Each frame is charged its own length, so the typical one is of no use. */
	pacer->burst = attr->max_burst_sz;
	pacer->kbps = attr->rate_limit;
	return 0;
}

static u64 duration_ns(u64 bytes, u32 kbps)
{
	return howmany(bytes * NS_PER_BYTE_AT_1_KBPS, kbps);
}

/* A longer frame fails, and must leave no debt. */
static u64 cost_ns(const struct ibv_send_wr *wr, u32 kbps)
{
	return duration_ns(MIN(total_length(wr), HWCNT_MAX_MESSAGE), kbps);
}

/* How long before the bucket is full a frame of this cost may go. */
static u64 leeway_ns(u64 cost, u64 burst_ns)
{
	return burst_ns ? burst_ns - MIN(cost, burst_ns) : DEFAULT_LEEWAY_NS;
}

/* Time past @full_ns is lost to the rate, so a wait that must not end late ends by spinning. */
static u64 await_tokens(u64 full_ns, u64 leeway)
{
	u64 sleep_margin = MAX(leeway, WAKEUP_NS), now;

	while ((now = clock_ns(CLOCK_MONOTONIC)) + leeway < full_ns) {
		if (now + sleep_margin < full_ns) {
			u64 end = full_ns - sleep_margin;
			struct timespec time = { end / NS_PER_SECOND, end % NS_PER_SECOND };

			clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL);
		}
	}
	return now;
}

u32 hwcnt_pace(struct hwcnt_pacer *pacer, const struct ibv_send_wr *wr, u32 count)
{
	u32 kbps = pacer->kbps, due;
	u64 burst_ns, now;

	if (!kbps)
		return count;
	if (kbps != pacer->charged_kbps)
		pacer->full_ns = 0;
	pacer->charged_kbps = kbps;
	burst_ns = duration_ns(pacer->burst, kbps);
	now = await_tokens(pacer->full_ns, leeway_ns(cost_ns(wr, kbps), burst_ns));

	for (due = 0; due < count; due++, wr = wr->next) {
		u64 cost = cost_ns(wr, kbps);

		if (now + leeway_ns(cost, burst_ns) < pacer->full_ns)
			break;
		pacer->full_ns = MAX(pacer->full_ns, now) + cost;
	}
	return due;
}
