// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The difference of two snapshots. */
#include "cables.h"
#include "growth.h"

struct comparison {
	enum driver_id driver;
	bool same_series;
	bool has_other_driver;
	bool has_other_interfaces;
	uint64_t interval_ns;
	const struct hwcnt_values *shared; /* of the difference */
};

/* Returns NULL if the two can be compared. */
static const char *obstacle(const struct comparison *comparison, const struct hwcnt_value *value,
			    const struct hwcnt_value *before)
{
	if (comparison->has_other_driver)
		return "the earlier snapshot has another driver's device under this name";
	if (!before || before->unavailable)
		return "the earlier snapshot lacks it";
	if (comparison->has_other_interfaces && value->flags & HWCNT_VALUE_RAW &&
	    name_of(value->name)->traits.is_of_interface)
		return "the earlier snapshot has it from other interfaces";
	return NULL;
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

static bool has_restarted(const struct comparison *comparison, const struct hwcnt_values *before,
			  const struct hwcnt_values *after)
{
	FOR_EACH_RAW(later, after) {
		const struct hwcnt_value *earlier = values_find_raw(before, later->name);

		if (earlier && shows_restart(later, earlier->reading, comparison->driver))
			return true;
	}
	return false;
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
		subtract(comparison, value, values_find_raw(before, value->name), restarted);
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

static const struct hwcnt_device *find_earlier(const struct hwcnt_snapshot *before,
					       const struct hwcnt_device *later, bool same_series)
{
	const struct hwcnt_device *namesake = hwcnt_snapshot_find_device(before, later->name);

	if (!same_series || !later->id ||
	    (namesake && (!namesake->id || namesake->id == later->id)))
		return namesake;
	FOR_EACH(device, before->devices, before->device_count)
		if (device->id == later->id)
			return device;
	return NULL;
}

static bool diff_device(const struct hwcnt_snapshot *before, const struct hwcnt_device *later,
			struct hwcnt_snapshot *difference)
{
	struct comparison comparison = {
		.driver = later->driver,
		.same_series = before->series && before->series == later->snapshot->series,
		.interval_ns = difference->interval_ns,
	};
	const struct hwcnt_device *earlier = find_earlier(before, later, comparison.same_series);
	struct hwcnt_device *device = snapshot_copy_device(difference, later);

	comparison.has_other_driver = earlier && earlier->driver != later->driver &&
				      earlier->driver != DRIVER_UNKNOWN &&
				      later->driver != DRIVER_UNKNOWN;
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

int hwcnt_snapshot_diff(const struct hwcnt_snapshot *before, const struct hwcnt_snapshot *after,
			struct hwcnt_snapshot **difference)
{
	bool are_live = before->read_ns && after->read_ns;
	uint64_t start = are_live ? before->read_ns : before->time_ns;
	uint64_t end = are_live ? after->read_ns : after->time_ns;
	struct hwcnt_snapshot *result;

	if (before->is_difference || after->is_difference)
		return -EINVAL;
	if (end && start > end)
		return -ERANGE;
	result = snapshot_new(after->names);
	if (!result)
		return -ENOMEM;
	result->time_ns = after->time_ns;
	result->interval_ns = start && end ? end - start : 0;
	result->is_difference = true;
	result->is_partial = before->is_partial || after->is_partial;
	result->sysfs = after->sysfs;
	result->is_of_this_host = after->is_of_this_host;

	FOR_EACH(device, after->devices, after->device_count) {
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
