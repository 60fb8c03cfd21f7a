// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "check.h"
#include "host.h"
#include "model/diff.h"
#include "model/identity.h"
#include "sweep.h"

/* Another host's snapshot says nothing of this one. */
static const struct hwcnt_snapshot *if_of_same_host(const struct hwcnt_snapshot *earlier,
						    const struct hwcnt_snapshot *now)
{
	if (earlier && !now->is_sweep && are_of_different_hosts(earlier, now))
		return NULL;
	return earlier;
}

static int open_span(struct span *span, const struct hwcnt_snapshot *start,
		     const struct hwcnt_snapshot *now)
{
	uint64_t interval_ns;

	if (start && start->is_sweep != now->is_sweep)
		return -EXDEV;
	span->start = start;
	span->is_of_same_host = if_of_same_host(start, now);
	if (!span->is_of_same_host)
		return 0;
	return diff_interval(start, now, &interval_ns);
}

static int judge(struct host_check *check, struct hwcnt_findings **findings)
{
	int error;

	check->findings = hwcnt_findings_new(check->policy, 0);
	if (!check->findings)
		return -ENOMEM;
	if (check->now->is_sweep)
		judge_sweeps(&(struct review){ .findings = check->findings,
					       .policy = check->policy,
					       .baseline = check->baseline,
					       .before = check->before,
					       .now = check->now });
	else
		judge_host(check);
	error = hwcnt_findings_finish(check->findings, NULL);
	if (error)
		hwcnt_findings_free(check->findings);
	else
		*findings = check->findings;
	return error;
}

int check_since(const struct check_request *request, struct hwcnt_findings **findings)
{
	static const struct hwcnt_policy defaults;
	const struct hwcnt_snapshot *baseline = request->baseline, *now = request->now;
	struct host_check check = { .policy = request->policy ?: &defaults,
				    .baseline = if_of_same_host(baseline, now),
				    .before = if_of_same_host(request->starts[0], now),
				    .now = now,
				    .spans[1].tracks = request->tracks,
				    .other_hosts = request->other_hosts,
				    .is_selection = request->flags & HWCNT_CHECK_SELECTION };
	int error = 0;

	if (now->is_difference)
		return -EINVAL;
	if (baseline && baseline->is_sweep != now->is_sweep)
		return -EXDEV;
	for (size_t i = 0; i < (now->is_sweep ? 1 : SPANS) && !error; i++)
		error = open_span(&check.spans[i], request->starts[i], now);
	if (!error)
		error = judge(&check, findings);
	return error;
}

int hwcnt_check(const struct hwcnt_policy *policy, const struct hwcnt_snapshot *baseline,
		const struct hwcnt_snapshot *before, const struct hwcnt_snapshot *now,
		unsigned int flags, struct hwcnt_findings **findings)
{
	struct check_request request = { policy, baseline, { before }, .now = now, .flags = flags };

	if (flags & ~(HWCNT_CHECK_SELECTION | HWCNT_CHECK_SINCE_BASELINE))
		return -EINVAL;
	if (flags & HWCNT_CHECK_SINCE_BASELINE && baseline != before)
		request.starts[1] = baseline;
	return check_since(&request, findings);
}
