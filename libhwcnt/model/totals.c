// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "totals.h"
#include "identity.h"

#define LASTING_FLAGS (HWCNT_VALUE_SATURATED | HWCNT_VALUE_RESET | HWCNT_VALUE_IN_DOUBT)

typedef void combine_values(struct hwcnt_value *value, const struct hwcnt_value *other);

static void fill_gap(struct hwcnt_value *value, const struct hwcnt_value *other)
{
	if (value->unavailable && !other->unavailable)
		*value = *other;
}

static void replace(struct hwcnt_value *value, const struct hwcnt_value *other)
{
	*value = *other;
}

static void add(struct hwcnt_value *value, const struct hwcnt_value *other)
{
	if (value->unavailable || other->unavailable) {
		fill_gap(value, other);
	} else if (!(value->flags & HWCNT_VALUE_GAUGE)) {
		value->reading = value_upper_bound(value) + value_upper_bound(other);
		value->value += other->value;
		value->flags |= other->flags & LASTING_FLAGS;
	}
}

/* Writes the raw or else the common values of both to @next. Returns the end of them. */
static struct hwcnt_value *unite(struct hwcnt_value *next, const struct hwcnt_values *values,
				 const struct hwcnt_values *others, uint32_t raw,
				 combine_values *combine)
{
	FOR_EACH(value, values->values, values->count) {
		const struct hwcnt_value *other;

		if ((value->flags & HWCNT_VALUE_RAW) != raw)
			continue;
		other = hwcnt_values_find(others, value->name);
		*next = *value;
		if (other)
			combine(next, other);
		next++;
	}
	FOR_EACH(other, others->values, others->count)
		if ((other->flags & HWCNT_VALUE_RAW) == raw &&
		    !hwcnt_values_find(values, other->name))
			*next++ = *other;
	return next;
}

static bool merge_values(struct hwcnt_values *values, const struct hwcnt_values *others,
			 combine_values *combine)
{
	struct hwcnt_value *all = calloc(values->count + others->count + 1, sizeof(*all));
	struct hwcnt_value *common, *end;

	if (!all)
		return false;
	common = unite(all, values, others, HWCNT_VALUE_RAW, combine);
	end = unite(common, values, others, 0, combine);
	free(values->values);
	*values = (struct hwcnt_values){ all, end - all, common - all };
	values_seal(values);
	return true;
}

static struct hwcnt_port *find_or_add_port(struct hwcnt_device *device,
					   const struct hwcnt_port *other)
{
	FOR_EACH(port, device->ports, device->port_count)
		if (port->number == other->number)
			return port;
	return device_copy_port(device, other);
}

static bool merge(struct hwcnt_device *device, const struct hwcnt_device *other,
		  combine_values *combine)
{
	FOR_EACH(each, other->ports, other->port_count) {
		struct hwcnt_port *port = find_or_add_port(device, each);

		if (!port || !merge_values(&port->values, &each->values, combine))
			return false;
	}
	return merge_values(&device->values, &other->values, combine);
}

/* Puts @next in the place of *@old, or frees it if it is not whole. */
static bool succeed(struct hwcnt_snapshot **old, struct hwcnt_snapshot *next, bool is_whole)
{
	if (!is_whole) {
		hwcnt_snapshot_free(next);
		return false;
	}
	snapshot_seal(next);
	hwcnt_snapshot_free(*old);
	*old = next;
	return true;
}

bool totals_remember(struct hwcnt_snapshot **last, const struct hwcnt_device *device)
{
	const struct hwcnt_snapshot *snapshot = device->snapshot;
	struct hwcnt_snapshot *next = snapshot_new(snapshot->names);
	struct hwcnt_device *copy = next ? snapshot_copy_device(next, device) : NULL;
	bool is_whole = copy && merge(copy, device, replace) &&
			setup_copy(&copy->setup, &device->setup, next->names);

	if (is_whole) {
		next->host = snapshot->host;
		next->boot_id = snapshot->boot_id;
		next->time_ns = snapshot->time_ns;
	}
	if (is_whole && *last && !has_rebooted(*last, snapshot))
		is_whole = merge(copy, (*last)->devices, fill_gap);
	return succeed(last, next, is_whole);
}

bool totals_add(struct hwcnt_snapshot **total, struct hwcnt_snapshot *step)
{
	if (!*total)
		return succeed(total, step, true);
	step->interval_ns += (*total)->interval_ns;
	return succeed(total, step, merge(step->devices, (*total)->devices, add));
}

static bool copy_growth(struct hwcnt_values *values, const struct hwcnt_values *total,
			uint64_t interval_ns)
{
	if (!merge_values(values, total, replace))
		return false;
	FOR_EACH(value, values->values, values->count) {
		value->flags &= ~HWCNT_VALUE_HAS_RATE;
		value->rate = 0;
	}
	values_set_rates(values, interval_ns);
	return true;
}

bool totals_copy(struct hwcnt_device *device, const struct hwcnt_snapshot *total)
{
	FOR_EACH(port, device->ports, device->port_count) {
		const struct hwcnt_port *sum = hwcnt_device_find_port(total->devices, port->number);

		if (sum && !copy_growth(&port->values, &sum->values, total->interval_ns))
			return false;
	}
	return copy_growth(&device->values, &total->devices->values, total->interval_ns);
}
