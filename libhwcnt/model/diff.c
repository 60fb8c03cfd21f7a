// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The difference of two snapshots. */
#include "diff.h"
#include "cables.h"
#include "changes.h"
#include "growth.h"
#include "identity.h"

struct comparison {
	enum driver_id driver;
	bool same_series;
	bool has_rebooted;
	const char *mismatch; /* why nothing of this device can be compared, or NULL */
	bool has_other_interfaces;
	uint64_t interval_ns;
	uint64_t rate_bps; /* or 0 */
	const struct hwcnt_values *shared; /* of the difference */
};

/* Returns NULL if the two can be compared. */
static const char *obstacle(const struct comparison *comparison, const struct hwcnt_value *value,
			    const struct hwcnt_value *before)
{
	if (comparison->mismatch)
		return comparison->mismatch;
	if (!before || before->unavailable)
		return "the earlier snapshot lacks it";
	if (comparison->has_other_interfaces && value->flags & HWCNT_VALUE_RAW &&
	    name_of(value->name)->traits.is_of_interface)
		return "the earlier snapshot has it from other interfaces";
	return NULL;
}

/* A card that keeps its power keeps the counters of its physical port. */
static bool may_outlast_reboot(const struct hwcnt_value *value)
{
	return !starts_with(value->name, HW_COUNTERS) && !starts_with(value->name, NET_COUNTERS);
}

/* @value comes as a copy of the later one. */
static void subtract(const struct comparison *comparison, struct hwcnt_value *value,
		     const struct hwcnt_value *before, bool restarted)
{
	if (value->unavailable || value->flags & HWCNT_VALUE_GAUGE)
		return;
	value->unavailable = obstacle(comparison, value, before);
	if (!before || value->unavailable) {
		value->value = 0;
	} else if (comparison->has_rebooted &&
		   (value->reading < before->reading || !may_outlast_reboot(value))) {
		value->flags |= HWCNT_VALUE_RESET;
		value->value = value->reading;
	} else if (comparison->same_series && value->resets != before->resets) {
		value->flags |= HWCNT_VALUE_RESET;
	} else if (comparison->same_series && value->value >= before->value) {
		value->flags &= ~HWCNT_VALUE_RESET;
		value->value -= before->value;
	} else {
		value->flags &= ~HWCNT_VALUE_RESET;
		value->value = growth_since(value, before->reading, comparison->driver, restarted);
	}
	value->reading = value->value;
	value->resets = 0;
}

/* Two snapshots of one reader mostly have the same names in the same places. */
static const struct hwcnt_value *find_earlier(const struct hwcnt_values *before,
					      const struct hwcnt_values *after,
					      const struct hwcnt_value *later)
{
	size_t index = later - after->values;

	if (before && index < before->raw_count && before->values[index].name == later->name)
		return &before->values[index];
	return values_find_raw(before, later->name);
}

static bool has_restarted(const struct comparison *comparison, const struct hwcnt_values *before,
			  const struct hwcnt_values *after)
{
	FOR_EACH_RAW(later, after) {
		const struct hwcnt_value *earlier = find_earlier(before, after, later);

		if (earlier && shows_restart(later, earlier->reading, comparison->driver))
			return true;
	}
	return false;
}

/* The counters that one command or one restart resets together. */
enum reset_group {
	GROUP_PMA,
	GROUP_HW_COUNTERS,
	GROUP_ETHTOOL,
	GROUP_OTHER,
	RESET_GROUPS,
};

static enum reset_group group_of(const struct hwcnt_value *value)
{
	/* LEGACY_COUNTERS starts with this too. */
	if (starts_with(value->name, PMA_COUNTERS))
		return GROUP_PMA;
	if (starts_with(value->name, HW_COUNTERS))
		return GROUP_HW_COUNTERS;
	if (starts_with(value->name, ETHTOOL_COUNTERS))
		return GROUP_ETHTOOL;
	return GROUP_OTHER;
}

/* No counter grows by more than one for each bit that its link carries. */
static bool could_reach(const struct comparison *comparison, uint64_t reading)
{
	return !comparison->rate_bps || !comparison->interval_ns ||
	       (double)reading <=
		       (double)comparison->rate_bps * (double)comparison->interval_ns / NS_PER_S;
}

/*
 * A counter that was reset and has since passed its old reading does not fall. So when one falls,
 * each of its group has grown by its difference, or else by all that it now reads.
 */
static void doubt_companions(const struct comparison *comparison, const struct hwcnt_values *after,
			     struct hwcnt_values *difference)
{
	bool was_reset[RESET_GROUPS] = {}, is_any_reset = false;

	FOR_EACH_RAW(value, difference)
		if (value->flags & HWCNT_VALUE_RESET && !value->unavailable)
			is_any_reset = was_reset[group_of(value)] = true;
	if (!is_any_reset && !comparison->has_rebooted)
		return;
	FOR_EACH_RAW(value, difference) {
		uint64_t reading = after->values[value - difference->values].reading;

		if (value->unavailable || value->flags & (HWCNT_VALUE_RESET | HWCNT_VALUE_GAUGE) ||
		    !(comparison->has_rebooted || was_reset[group_of(value)]) ||
		    reading <= value->value || !could_reach(comparison, reading))
			continue;
		value->flags |= HWCNT_VALUE_RESET | HWCNT_VALUE_IN_DOUBT;
		value->reading = reading;
	}
}

/* A common value follows from its sources' differences, since each may have wrapped by itself. */
static void diff_common(const struct comparison *comparison, const struct hwcnt_values *before,
			const struct hwcnt_values *difference, struct hwcnt_value *value)
{
	const struct hwcnt_definition *definition = hwcnt_definition_find(value->name);

	if (!definition || !values_derive(difference, comparison->shared, comparison->driver,
					  definition, NULL, value))
		subtract(comparison, value, before ? hwcnt_values_find(before, value->name) : NULL,
			 false);
}

/* @before may be NULL. */
static bool diff_values(const struct comparison *comparison, const struct hwcnt_values *before,
			const struct hwcnt_values *after, struct hwcnt_values *difference)
{
	bool restarted = has_restarted(comparison, before, after);

	if (!after->count)
		return true;
	*difference = *after;
	difference->values = calloc(after->count, sizeof(*after->values));
	if (!difference->values)
		return false;
	memcpy(difference->values, after->values, after->count * sizeof(*after->values));

	FOR_EACH_RAW(value, difference)
		subtract(comparison, value, find_earlier(before, difference, value), restarted);
	doubt_companions(comparison, after, difference);
	FOR_EACH_COMMON(value, difference)
		diff_common(comparison, before, difference, value);
	values_set_rates(difference, comparison->interval_ns);
	return true;
}

static const char *interfaces_of(const struct hwcnt_port *port)
{
	if (port->bond_members)
		return port->bond_members;
	return port->netdev ? port->netdev : "";
}

static bool diff_port(struct comparison comparison, const struct hwcnt_port *before,
		      const struct hwcnt_port *after, struct hwcnt_port *port)
{
	/* On a large host, ports are read at times that differ from the snapshot's. */
	if (before && before->read_ns && after->read_ns > before->read_ns)
		comparison.interval_ns = after->read_ns - before->read_ns;
	comparison.rate_bps = after->rate_bps;
	/* Within a series, the reader has followed each interface by itself. */
	comparison.has_other_interfaces = before && !comparison.same_series &&
					  strcmp(interfaces_of(before), interfaces_of(after)) != 0;
	if (!diff_values(&comparison, before ? &before->values : NULL, &after->values,
			 &port->values) ||
	    !workloads_diff(before && comparison.same_series ? &before->workloads : NULL,
			    &after->workloads, &port->values, comparison.interval_ns,
			    &port->workloads))
		return false;

	comparison.shared = NULL;
	FOR_EACH(later, after->sets, after->set_count) {
		const struct counter_set *earlier =
			before ? port_find_set(before, later->id) : NULL;
		struct counter_set *set = APPEND(port->sets, port->set_count);

		if (!set || !diff_values(&comparison, earlier ? &earlier->values : NULL,
					 &later->values, &set->values))
			return false;
		set->id = later->id;
	}
	FOR_EACH(qp, after->qps, after->qp_count)
		if (!port_add_qp(port, qp))
			return false;
	return true;
}

static const char *find_mismatch(const struct hwcnt_snapshot *before,
				 const struct hwcnt_device *earlier,
				 const struct hwcnt_device *later)
{
	if (!earlier && hwcnt_snapshot_find_device(before, later->name))
		return "the earlier snapshot has another host's or another card's device under this name";
	if (!earlier)
		return NULL;
	if (earlier->driver != later->driver && earlier->driver != DRIVER_UNKNOWN &&
	    later->driver != DRIVER_UNKNOWN)
		return "the earlier snapshot has another driver's device under this name";
	return NULL;
}

/* A driver that has started again has made a new device, which the reader follows from nothing. */
static bool is_one_series(const struct hwcnt_device *earlier, const struct hwcnt_device *later)
{
	return earlier && earlier->snapshot->series &&
	       earlier->snapshot->series == later->snapshot->series &&
	       (!earlier->id || !later->id || earlier->id == later->id);
}

static bool diff_device(const struct hwcnt_snapshot *before, const struct hwcnt_device *later,
			struct hwcnt_snapshot *difference)
{
	const struct hwcnt_device *earlier = find_same_device(before, later);
	struct comparison comparison = {
		.driver = later->driver,
		.same_series = is_one_series(earlier, later),
		.has_rebooted = has_rebooted(before, later->snapshot),
		.mismatch = find_mismatch(before, earlier, later),
		.interval_ns = difference->interval_ns,
	};
	struct hwcnt_device *device = snapshot_copy_device(difference, later);

	if (earlier && !comparison.mismatch && !changes_add_of_device(difference, earlier, later))
		return false;
	if (!device || !diff_values(&comparison, earlier ? &earlier->values : NULL, &later->values,
				    &device->values))
		return false;
	FOR_EACH(after, later->ports, later->port_count) {
		struct hwcnt_port *port = device_copy_port(device, after);

		comparison.shared = port_shared_values(later, after) ? &device->values : NULL;
		if (!port ||
		    !diff_port(comparison,
			       earlier ? hwcnt_device_find_port(earlier, after->number) : NULL,
			       after, port))
			return false;
	}
	return true;
}

int diff_interval(const struct hwcnt_snapshot *before, const struct hwcnt_snapshot *after,
		  uint64_t *interval_ns)
{
	bool are_live = before->read_ns && after->read_ns;
	uint64_t start = are_live ? before->read_ns : before->time_ns;
	uint64_t end = are_live ? after->read_ns : after->time_ns;

	if (before->is_difference || after->is_difference)
		return -EINVAL;
	if (end && start > end)
		return -ERANGE;
	*interval_ns = start && end ? end - start : 0;
	return 0;
}

/* @devices are some or all of those of @after. */
static int diff_devices(const struct hwcnt_snapshot *before, const struct hwcnt_snapshot *after,
			const struct hwcnt_device *devices, size_t count,
			struct hwcnt_snapshot **difference)
{
	struct hwcnt_snapshot *result;
	uint64_t interval_ns;
	int error = diff_interval(before, after, &interval_ns);

	if (error)
		return error;
	result = snapshot_new(after->names);
	if (!result)
		return -ENOMEM;
	result->time_ns = after->time_ns;
	result->interval_ns = interval_ns;
	result->is_difference = true;
	result->is_partial = before->is_partial || after->is_partial;
	result->sysfs = after->sysfs;
	result->is_of_this_host = after->is_of_this_host;
	result->host = after->host;
	result->boot_id = after->boot_id;

	if (!changes_add(result, &(struct hwcnt_change){ NULL, HWCNT_NO_PORT, "host", before->host,
							 after->host }) ||
	    !changes_add(result, &(struct hwcnt_change){ NULL, HWCNT_NO_PORT, "boot_id",
							 before->boot_id, after->boot_id }) ||
	    !changes_add_of_setup(result, NULL, HWCNT_NO_PORT, &before->setup, &after->setup)) {
		hwcnt_snapshot_free(result);
		return -ENOMEM;
	}
	FOR_EACH(device, devices, count) {
		if (!diff_device(before, device, result)) {
			hwcnt_snapshot_free(result);
			return -ENOMEM;
		}
	}
	snapshot_seal(result);
	result->sweep = after->sweep;
	if (after->is_sweep && !cables_connect(result)) {
		hwcnt_snapshot_free(result);
		return -ENOMEM;
	}
	*difference = result;
	return 0;
}

int diff_one_device(const struct hwcnt_snapshot *before, const struct hwcnt_device *device,
		    struct hwcnt_snapshot **difference)
{
	return diff_devices(before, device->snapshot, device, 1, difference);
}

int hwcnt_snapshot_diff(const struct hwcnt_snapshot *before, const struct hwcnt_snapshot *after,
			struct hwcnt_snapshot **difference)
{
	return diff_devices(before, after, after->devices, after->device_count, difference);
}
