// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "lapses.h"
#include "model/identity.h"
#include "phrase.h"

#define OF_HEAT KIND_BIT(overheating)
#define OF_STATE                                                                              \
	(OF_HEAT | KIND_BIT(device_missing) | KIND_BIT(device_failed) | KIND_BIT(port_down) | \
	 KIND_BIT(bond_degraded) | KIND_BIT(optics_degraded) | KIND_BIT(link_narrow) |        \
	 KIND_BIT(link_slow) | KIND_BIT(pcie_degraded) | KIND_BIT(address_missing) |          \
	 KIND_BIT(route_wrong) | KIND_BIT(mtu_mismatch))

static bool has_fault(const struct hwcnt_findings *findings, enum kind kind,
		      const struct hwcnt_finding *at)
{
	FOR_EACH(each, findings->findings, findings->count)
		if (each->kind == kind && each->public.severity != HWCNT_NOTE &&
		    !strcmp(each->public.place, at->place))
			return true;
	return false;
}

static void remember(struct lapses *lapses, kind_set wanted, uint64_t time_ns)
{
	struct hwcnt_findings *seen = lapses->seen;

	FOR_EACH(each, lapses->latest->findings, lapses->latest->count) {
		if (!(wanted >> each->kind & 1) || each->public.severity == HWCNT_NOTE ||
		    has_fault(seen, each->kind, &each->public))
			continue;
		if (!finding_append_text(each, " (as of %s)", describe_time(time_ns).text))
			seen->out_of_memory = true;
		findings_add(seen, &each->public, each->kind, 0);
	}
}

int lapses_advance(struct lapses *lapses, struct hwcnt_findings *findings,
		   const struct hwcnt_snapshot *previous, const struct hwcnt_snapshot *snapshot)
{
	/* The first snapshot precedes the time in question, and a boot's may precede its set-up. */
	bool is_settled = previous && !has_rebooted(previous, snapshot);

	hwcnt_findings_free(lapses->latest);
	lapses->latest = findings;
	if (!lapses->seen)
		lapses->seen = hwcnt_findings_new(NULL, 0);
	if (!lapses->seen)
		return -ENOMEM;
	remember(lapses, is_settled ? OF_STATE : OF_HEAT, snapshot->time_ns);
	if (lapses->seen->out_of_memory)
		return -ENOMEM;
	return hwcnt_baseline_raise(&lapses->best, snapshot, NULL);
}

void lapses_report(const struct lapses *lapses, struct hwcnt_findings *findings)
{
	FOR_EACH(each, lapses->seen->findings, lapses->seen->count) {
		struct hwcnt_finding lapse = each->public;
		size_t count = findings->count;

		if (has_fault(lapses->latest, each->kind, &lapse) ||
		    has_fault(findings, each->kind, &lapse))
			continue;
		if (each->kind == KIND_port_down && has_fault(findings, KIND_link_flapping, &lapse))
			continue;
		lapse.severity = HWCNT_WARNING;
		findings_add(findings, &lapse, each->kind, 0);
		/* What has passed is not the cause of what is wrong now. */
		if (findings->count > count)
			findings->findings[count].explains = 0;
	}
}

void lapses_free(struct lapses *lapses)
{
	hwcnt_snapshot_free(lapses->best);
	hwcnt_findings_free(lapses->seen);
	hwcnt_findings_free(lapses->latest);
}
