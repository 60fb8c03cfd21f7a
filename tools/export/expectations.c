// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <string.h>
#include <unistd.h>

#include "common/output.h"
#include "expectations.h"
#include "store/expected.h"

/* The monitor's recent snapshots expect things too, so an acceptance needs a new monitor. */
static void load(struct expectations *expectations, const char *store,
		 const struct reading *reading, struct monitor *monitor)
{
	struct hwcnt_snapshot *expected = expected_load(store, reading->reader);

	hwcnt_monitor_free(monitor->history);
	monitor->history = must(hwcnt_monitor_new(monitor->policy, monitor->flags));
	if (expected)
		require_judged(hwcnt_monitor_expect(monitor->history, expected));
	hwcnt_snapshot_free(expected);
	expectations_finish(expectations);
	expectations->are_loaded = true;
}

/* The timer writes to the host's own store. Where none runs, --store has the exporter do so. */
static void save(struct expectations *expectations, const char *store,
		 const struct hwcnt_snapshot *now)
{
	bool is_raised;
	int lock, error;

	require_judged(hwcnt_baseline_raise(&expectations->seen, now, &is_raised));
	if (!is_raised)
		return;
	lock = store_lock(store);
	error = lock < 0 ? -lock : expected_raise(store, now);
	if (lock >= 0)
		close(lock);
	if (error)
		warnx("cannot keep what is expected in %s: %s", text_printable(store).chars,
		      strerror(error));
}

void expectations_update(struct expectations *expectations, const struct reading *reading,
			 struct monitor *monitor, const struct hwcnt_snapshot *now)
{
	const char *store = store_of(reading);
	uint64_t accepted;

	if (!store)
		return;
	accepted = accepted_number(store);
	if (!expectations->are_loaded || accepted != expectations->accepted)
		load(expectations, store, reading, monitor);
	expectations->accepted = accepted;
	if (reading->store)
		save(expectations, store, now);
}

void expectations_finish(struct expectations *expectations)
{
	hwcnt_snapshot_free(expectations->seen);
	expectations->seen = NULL;
}
