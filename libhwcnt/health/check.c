// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Goes through a host's devices and ports, and through those that should be there. */
#include "counts.h"
#include "links.h"
#include "sweep.h"

#define EARLIER 2

struct check {
	const struct hwcnt_policy *policy;
	const struct hwcnt_snapshot *earlier[EARLIER]; /* each may be NULL */
	const struct hwcnt_snapshot *now;
	struct hwcnt_snapshot *growth; /* or NULL */
	bool is_since_saved;
	struct hwcnt_findings *findings;
	struct norms norms;
};

static const struct diagnosis missing = {
	KIND_device_missing, "host",
	"Look for the card with lspci, and for its driver's errors in the kernel's log."
};
static const struct diagnosis too_few = {
	KIND_port_down, "cable", "'hwcnt' lists the ports. Check the cables of those that are down."
};
static const struct diagnosis no_state = {
	KIND_unreadable, "host", "Run 'hwcnt show', and look for errors in the kernel's log."
};

/* udev renames a device soon after it appears, and only one reader's snapshots can tell. */
static const struct hwcnt_device *find_same(const struct hwcnt_snapshot *snapshot,
					    const struct hwcnt_device *device)
{
	const struct hwcnt_device *namesake = hwcnt_snapshot_find_device(snapshot, device->name);

	if (namesake || !device->id || snapshot->series != device->snapshot->series)
		return namesake;
	FOR_EACH(other, snapshot->devices, snapshot->device_count)
		if (other->id == device->id)
			return other;
	return NULL;
}

static const struct hwcnt_port *find_same_port(const struct hwcnt_snapshot *snapshot,
					       const struct hwcnt_port *port)
{
	const struct hwcnt_device *device = snapshot ? find_same(snapshot, port->device) : NULL;

	return device ? hwcnt_device_find_port(device, port->number) : NULL;
}

static struct past past_of(const struct check *check, const struct hwcnt_port *port)
{
	struct past past = {};

	for (int i = 0; i < EARLIER; i++) {
		const struct hwcnt_port *earlier = find_same_port(check->earlier[i], port);

		if (earlier && port_is_active(earlier) && earlier->rate_bps >= past.rate_bps)
			past = (struct past){ true, earlier->rate_bps, earlier->lanes };
	}
	return past;
}

/* Returns whether the port is in use. */
static bool judge_port(struct check *check, const struct hwcnt_port *port)
{
	const struct subject subject =
		subject_of(check->findings, check->policy, port->device->name, port->number);
	const struct hwcnt_port *growth = find_same_port(check->growth, port);
	struct hwcnt_coverage *coverage = &check->findings->coverage;
	const struct past past = past_of(check, port);
	bool is_visible;

	if (subject.terms.values[EXPECT_USE] == USE_UNUSED ||
	    (port->state && !port_is_active(port) && !judge_inactive(&subject, port, &past))) {
		coverage->unused++;
		return false;
	}
	if (port_is_active(port)) {
		const struct norm norm = find_norm(&check->norms, port);

		judge_rate(&subject, port, &past, &norm);
	}
	if (growth)
		judge_growth(&subject, &growth->values, check->growth->interval_ns);
	is_visible = judge_visibility(&subject, &port->values);
	/* A running reader soon has a new port's past, but a saved snapshot never will. */
	if (is_visible && growth && check->is_since_saved && !port_is_virtual(port))
		is_visible = judge_comparison(&subject, &port->values, &growth->values);
	if (is_visible && !port->state)
		report(&subject, HWCNT_NOTE, &no_state, "the port's state cannot be read");
	if (is_visible && port->state)
		coverage->judged++;
	else
		coverage->unreadable++;
	return true;
}

static void judge_devices(struct check *check)
{
	const struct hwcnt_device *previous = NULL;

	FOR_EACH(device, check->now->devices, check->now->device_count) {
		const struct subject subject =
			subject_of(check->findings, check->policy, device->name, HWCNT_NO_PORT);
		const struct hwcnt_device *growth =
			check->growth ? find_same(check->growth, device) : NULL;
		bool is_used = false;

		FOR_EACH(port, device->ports, device->port_count)
			is_used |= judge_port(check, port);
		if (!device->port_count && !device->has_more_ports &&
		    !judge_visibility(&subject, &device->values))
			check->findings->coverage.unreadable++;
		if (!is_used)
			continue;
		if (growth)
			judge_raw_growth(&subject, &growth->values, check->growth->interval_ns);
		/* The functions of a card share its link, which only a physical one shows. */
		if (device->hardware.is_virtual)
			continue;
		if (!previous || !are_on_one_card(previous, device))
			judge_pcie(&subject, device);
		previous = device;
	}
}

static void report_gone(const struct check *check, const char *device, uint32_t port)
{
	const struct subject subject = subject_of(check->findings, check->policy, device, port);

	if (subject.terms.values[EXPECT_USE] != USE_UNUSED)
		report(&subject, HWCNT_CRITICAL, &missing,
		       "the %s was there before, and has vanished",
		       port == HWCNT_NO_PORT ? "device" : "port");
}

/* Virtual functions come and go with their guests. What @reported has too is passed over. */
static void find_vanished(const struct check *check, const struct hwcnt_snapshot *earlier,
			  const struct hwcnt_snapshot *reported)
{
	FOR_EACH(device, earlier->devices, earlier->device_count) {
		const struct hwcnt_device *later = find_same(check->now, device);

		if (device->hardware.is_virtual || (reported && find_same(reported, device)))
			continue;
		if (!later)
			report_gone(check, device->name, HWCNT_NO_PORT);
		/* With no port at all it could not be read, which is reported as such. */
		if (!later || !later->port_count)
			continue;
		FOR_EACH(port, device->ports, device->port_count)
			if (!hwcnt_device_find_port(later, port->number))
				report_gone(check, device->name, port->number);
	}
}

static bool was_reported_gone(const struct check *check, const struct policy_entry *entry)
{
	FOR_EACH(finding, check->findings->findings, check->findings->count)
		if (finding->kind == KIND_device_missing &&
		    (!strcmp(finding->public.device, entry->glob) ||
		     policy_entry_matches(entry, finding->public.device, finding->public.port)))
			return true;
	return false;
}

static void find_expected(const struct check *check, const struct policy_entry *entry)
{
	const struct subject subject =
		subject_of(check->findings, check->policy, entry->glob, HWCNT_NO_PORT);
	size_t wanted = entry->key == EXPECT_PORTS ? (size_t)entry->value : 1;
	size_t present = 0, active = 0;

	if (entry->key != EXPECT_PORTS && (entry->key != EXPECT_USE || entry->value != USE_UP))
		return;
	FOR_EACH_PORT(port, check->now) {
		if (!policy_entry_matches(entry, port->device->name, port->number))
			continue;
		present++;
		active += port_is_active(port);
	}
	if (present < wanted && !was_reported_gone(check, entry))
		report(&subject, HWCNT_CRITICAL, &missing, "ports that match: %zu, of %zu expected",
		       present, wanted);
	else if (entry->key == EXPECT_PORTS && present >= wanted && active < wanted)
		report(&subject, HWCNT_CRITICAL, &too_few, "active ports: %zu, of %zu expected",
		       active, wanted);
}

static void judge_host(struct check *check, unsigned int flags)
{
	const struct hwcnt_snapshot *baseline = check->earlier[0], *before = check->earlier[1];

	judge_devices(check);
	if (baseline)
		find_vanished(check, baseline, NULL);
	if (before)
		find_vanished(check, before, baseline);
	if (!(flags & HWCNT_CHECK_SELECTION) && !has_unread_ports(check->now))
		FOR_EACH(entry, check->policy->entries, check->policy->count)
			find_expected(check, entry);
}

int hwcnt_check(const struct hwcnt_policy *policy, const struct hwcnt_snapshot *baseline,
		const struct hwcnt_snapshot *before, const struct hwcnt_snapshot *now,
		unsigned int flags, struct hwcnt_findings **findings)
{
	static const struct hwcnt_policy defaults;
	struct check check = { .policy = policy ?: &defaults,
			       .earlier = { baseline, before },
			       .now = now,
			       .is_since_saved = before && before->series != now->series };
	int error;

	if (flags & ~HWCNT_CHECK_SELECTION || now->is_difference)
		return -EINVAL;
	if ((baseline && baseline->is_sweep != now->is_sweep) ||
	    (before && before->is_sweep != now->is_sweep))
		return -EXDEV;
	error = before ? hwcnt_snapshot_diff(before, now, &check.growth) : 0;
	if (error)
		return error;
	check.findings = hwcnt_findings_new(check.policy, 0);
	if (!check.findings) {
		hwcnt_snapshot_free(check.growth);
		return -ENOMEM;
	}

	if (now->is_sweep)
		judge_sweep(&(struct review){ check.findings, check.policy, baseline, before, now,
					      check.growth });
	else
		judge_host(&check, flags);

	free(check.norms.norms);
	hwcnt_snapshot_free(check.growth);
	error = hwcnt_findings_finish(check.findings, NULL);
	if (error)
		hwcnt_findings_free(check.findings);
	else
		*findings = check.findings;
	return error;
}
