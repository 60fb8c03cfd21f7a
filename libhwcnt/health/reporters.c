// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <inttypes.h>

#include "model/diff.h"
#include "model/identity.h"
#include "phrase.h"
#include "reporters.h"

static const struct diagnosis failed = {
	KIND_device_failed, "host",
	"Look in the kernel's log, and run 'devlink health diagnose'. Replace the card if that recurs."
};

static bool is_same_reporter(const struct setup *a, unsigned int a_row, const struct setup *b,
			     unsigned int b_row)
{
	const struct attribute_value *a_port = setup_find(a, ATTRIBUTE_reporters_port, a_row);
	const struct attribute_value *b_port = setup_find(b, ATTRIBUTE_reporters_port, b_row);

	if (!a_port != !b_port || (a_port && a_port->count != b_port->count))
		return false;
	return !strcmp(setup_text(a, ATTRIBUTE_reporters_name, a_row) ?: "",
		       setup_text(b, ATTRIBUTE_reporters_name, b_row) ?: "");
}

static uint64_t new_errors(const struct span *span, const struct hwcnt_device *device,
			   unsigned int row)
{
	const struct hwcnt_device *earlier =
		span->is_of_same_host ? find_same_device(span->start, device) : NULL;
	uint64_t now = setup_count(&device->setup, ATTRIBUTE_reporters_errors, row), before = 0;
	unsigned int rows = earlier ? setup_rows(&earlier->setup, GROUP_reporters) : 0;

	/* Then it is unknown when they happened. */
	if (!rows)
		return 0;
	/* A port's reporter has no row until its first error. */
	for (unsigned int i = 0; i < rows; i++)
		if (is_same_reporter(&earlier->setup, i, &device->setup, row))
			before = setup_count(&earlier->setup, ATTRIBUTE_reporters_errors, i);
	if (now < before || has_rebooted(span->start, device->snapshot))
		return now;
	return now - before;
}

/* Also those that a reboot or a restart of the driver has taken out of the count since. */
static uint64_t all_new_errors(struct span span, const struct hwcnt_device *device,
			       unsigned int row)
{
	const struct track *track = tracks_find(span.tracks, device);
	uint64_t errors = 0;

	for (size_t i = 0; track && i < track->ending_count; i++) {
		const struct hwcnt_device *end = track->endings[i].snapshot->devices;

		for (unsigned int old = 0; old < setup_rows(&end->setup, GROUP_reporters); old++) {
			if (!is_same_reporter(&end->setup, old, &device->setup, row))
				continue;
			errors += new_errors(&span, end, old);
			span.start = end->snapshot;
		}
	}
	return errors + new_errors(&span, device, row);
}

static void judge_reporter(const struct host_check *check, const struct subject *subject,
			   const struct hwcnt_device *device, unsigned int row)
{
	const struct setup *setup = &device->setup;
	const char *name = setup_text(setup, ATTRIBUTE_reporters_name, row);
	const struct attribute_value *healthy = setup_find(setup, ATTRIBUTE_reporters_healthy, row);
	kind_set consequences = 0;
	enum hwcnt_severity severity = HWCNT_WARNING;
	uint64_t interval_ns;

	if (!name || !healthy)
		return;
	/* The others, such as those of the Ethernet queues, may leave the QPs alone. */
	if (strstr(name, "fatal")) {
		severity = HWCNT_CRITICAL;
		consequences = KIND_BIT(link_flapping);
	}
	if (!healthy->flag) {
		/* Its ports are down with it, and not by their cables. */
		if (consequences)
			consequences |= KIND_BIT(port_down) | KIND_BIT(bond_degraded);
		report_explaining(
			subject, severity, &failed, consequences,
			"devlink's health reporter %s has had an error, and has not recovered",
			name);
		return;
	}
	FOR_EACH(span, check->spans, SPANS) {
		uint64_t errors = all_new_errors(*span, device, row);

		if ((double)errors < subject->terms.values[KIND_device_failed] ||
		    diff_interval(span->start, device->snapshot, &interval_ns))
			continue;
		report_explaining(subject, severity, &failed, consequences,
				  "devlink's health reporter %s had %" PRIu64
				  " error%s %s, and is healthy again",
				  name, errors, errors == 1 ? "" : "s",
				  describe_interval(subject, interval_ns).text);
		return;
	}
}

void judge_reporters(const struct host_check *check, const struct subject *subject,
		     const struct hwcnt_device *device)
{
	for (unsigned int row = 0; row < setup_rows(&device->setup, GROUP_reporters); row++)
		judge_reporter(check, subject, device, row);
}
