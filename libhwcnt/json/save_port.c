// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Writes a port with its counters, and a device's hardware. */
#include "save_port.h"
#include "setup_json.h"

static void add_flagged(struct writer *writer, json_object *parent, const char *key,
			const struct hwcnt_values *values, uint32_t flag)
{
	json_object *names = ADD(parent, key, array);

	FOR_EACH_RAW(value, values)
		if (value->flags & flag)
			ADD(names, NULL, string, value->name);
}

static void add_rates(struct writer *writer, json_object *parent, const struct hwcnt_values *values)
{
	json_object *rates = ADD(parent, "rates", object);
	const struct hwcnt_value *value;

	for (size_t i = 0; (value = hwcnt_values_get(values, i)); i++)
		if (value->flags & HWCNT_VALUE_HAS_RATE)
			ADD(rates, value->name, double, value->rate);
}

/* Names are numbered as they are first met. */
static int compare_name_numbers(const void *a, const void *b)
{
	size_t first = name_of(((const struct hwcnt_value *)a)->name)->number;
	size_t second = name_of(((const struct hwcnt_value *)b)->name)->number;

	return (first > second) - (first < second);
}

void drop_if_empty(json_object *parent, const char *key)
{
	json_object *member = json_object_object_get(parent, key);

	if (member && !(json_object_is_type(member, json_type_array) ?
				json_object_array_length(member) :
				(size_t)json_object_object_length(member)))
		json_object_object_del(parent, key);
}

static void add_raw_as_ordered(struct writer *writer, json_object *parent,
			       const struct hwcnt_values *values)
{
	json_object *raw = ADD(parent, "raw", object), *unavailable, *extended = NULL,
		    *resets = NULL;

	add_flagged(writer, parent, "saturated", values, HWCNT_VALUE_SATURATED);
	unavailable = ADD(parent, "unavailable", object);
	FOR_EACH_RAW(value, values) {
		if (value->unavailable)
			ADD(unavailable, value->name, string, value->unavailable);
		else if (value->flags & HWCNT_VALUE_IN_DOUBT)
			ADD(raw, value->name, uint64, value->value);
		else
			ADD(raw, value->name, uint64, value->reading);
		if (value->resets && !resets)
			resets = ADD(parent, "resets", object);
		if (value->resets)
			ADD(resets, value->name, uint64, value->resets);
		if (value->value == value->reading || value->flags & HWCNT_VALUE_IN_DOUBT)
			continue;
		if (!extended)
			extended = ADD(parent, "extended", object);
		ADD(extended, value->name, uint64, value->value);
	}
	add_flagged(writer, parent, "reset", values, HWCNT_VALUE_RESET);
}

static void add_raw_in_device_order(struct writer *writer, json_object *parent,
				    const struct hwcnt_values *values)
{
	struct hwcnt_values copy = { .count = values->raw_count, .raw_count = values->raw_count };

	if (copy.count) {
		copy.values = calloc(copy.count, sizeof(*copy.values));
		if (!copy.values) {
			writer->failed = true;
			return;
		}
		memcpy(copy.values, values->values, copy.count * sizeof(*copy.values));
		qsort(copy.values, copy.count, sizeof(*copy.values), compare_name_numbers);
	}
	add_raw_as_ordered(writer, parent, &copy);
	free(copy.values);
}

static void add_upper_bounds(struct writer *writer, json_object *parent,
			     const struct hwcnt_values *values)
{
	json_object *bounds = NULL;

	FOR_EACH(value, values->values, values->count) {
		if (!(value->flags & HWCNT_VALUE_IN_DOUBT) || value->unavailable)
			continue;
		if (!bounds)
			bounds = ADD(parent, "at_most", object);
		ADD(bounds, value->name, uint64, value->reading);
	}
}

void add_raw(struct writer *writer, json_object *parent, const struct hwcnt_values *values)
{
	if (writer->is_brief) {
		add_raw_in_device_order(writer, parent, values);
		drop_if_empty(parent, "reset");
	} else {
		add_raw_as_ordered(writer, parent, values);
	}
	if (writer->is_difference) {
		add_rates(writer, parent, values);
		add_upper_bounds(writer, parent, values);
	}
}

static void add_values(struct writer *writer, json_object *parent,
		       const struct hwcnt_values *values)
{
	json_object *counters = ADD(parent, "counters", object), *approximate;

	FOR_EACH_COMMON(value, values)
		if (!value->unavailable)
			ADD(counters, value->name, uint64, value->value);
	add_raw(writer, parent, values);
	approximate = ADD(parent, "approximate", array);
	FOR_EACH_COMMON(value, values)
		if (!value->unavailable && value->flags & HWCNT_VALUE_APPROXIMATE)
			ADD(approximate, NULL, string, value->name);
	if (writer->is_brief)
		drop_if_empty(parent, "approximate");
}

static void add_qps(struct writer *writer, json_object *parent, const struct hwcnt_port *port)
{
	json_object *qps = ADD(parent, "qps", array), *sets = ADD(parent, "counter_sets", array);

	FOR_EACH(qp, port->qps, port->qp_count) {
		json_object *object = ADD(qps, NULL, object);

		ADD(object, "qp", uint64, qp->number);
		add_text(writer, object, "type", qp->type);
		add_text(writer, object, "state", qp->state);
		ADD(object, "pid", uint64, qp->pid);
		add_text(writer, object, "owner", qp->owner);
		if (qp->counter_set)
			ADD(object, "counter_set", uint64, qp->counter_set_id);
	}
	FOR_EACH(set, port->sets, port->set_count) {
		json_object *object = ADD(sets, NULL, object);

		ADD(object, "id", uint64, set->id);
		add_values(writer, object, &set->values);
	}
}

static void add_shares(struct writer *writer, json_object *object,
		       const struct hwcnt_values *values)
{
	json_object *counters = ADD(object, "counters", object), *approximate, *unavailable = NULL;

	if (writer->is_difference)
		add_rates(writer, object, values);
	approximate = ADD(object, "approximate", array);
	FOR_EACH_COMMON(value, values) {
		if (value->unavailable) {
			unavailable = unavailable ?: ADD(object, "unavailable", object);
			ADD(unavailable, value->name, string, value->unavailable);
			continue;
		}
		ADD(counters, value->name, uint64, value->value);
		if (value->flags & (HWCNT_VALUE_APPROXIMATE | HWCNT_VALUE_SATURATED))
			ADD(approximate, NULL, string, value->name);
	}
}

static void add_workloads(struct writer *writer, json_object *parent,
			  const struct workloads *workloads)
{
	json_object *list = ADD(parent, "workloads", array);

	FOR_EACH(row, workloads->rows, workloads->count) {
		const struct hwcnt_workload *workload = &row->workload;
		json_object *object = ADD(list, NULL, object);

#define ADD_LABEL(member, key) add_text(writer, object, key, workload->member);
		WORKLOAD_TEXTS(ADD_LABEL)
		add_known(writer, object, "pid", workload->pid);
		add_known(writer, object, "qp", workload->qp);
		add_if_true(writer, object, "kernel", workload->is_kernel);
		add_if_true(writer, object, "program", workload->is_program);
		add_if_true(writer, object, "ended", workload->has_ended);
		add_if_true(writer, object, "unattributed", workload->is_unattributed);
		add_known(writer, object, "left_out", workload->left_out);
		add_text(writer, object, "failure", workload->failure);
		add_shares(writer, object, &row->values);
	}
}

void add_speed(struct writer *writer, json_object *object, const struct hwcnt_port *port)
{
	if (port->rate_bps)
		ADD(object, "rate_bps", uint64, port->rate_bps);
	else
		add_null(writer, object, "rate_bps");
	add_known(writer, object, "width", port->lanes);
}

static void add_interfaces(struct writer *writer, json_object *parent,
			   const struct hwcnt_port *port)
{
	json_object *list = ADD(parent, "interfaces", array);

	FOR_EACH(interface, port->interfaces, port->interface_count) {
		json_object *object = ADD(list, NULL, object);

		add_text(writer, object, "name", interface->name);
		add_text(writer, object, "state", interface_states[interface->state]);
		if (interface->rate_bps)
			ADD(object, "rate_bps", uint64, interface->rate_bps);
	}
}

void add_port(struct writer *writer, json_object *object, const struct hwcnt_port *port)
{
	ADD(object, "port", uint64, port->number);
	add_speed(writer, object, port);
	add_text(writer, object, "state", port->state);
	add_text(writer, object, "physical_state", port->physical_state);
	add_text(writer, object, "link_layer", port->link_layer);
	add_text(writer, object, "netdev", port->netdev);
	add_text(writer, object, "bond_members", port->bond_members);
	if (port->interface_count)
		add_interfaces(writer, object, port);
	if (device_is_switch(port->device))
		ADD(object, "uplink", boolean, port_place(port->device, port) == ON_UPLINK);
	add_setup(writer, object, &port->setup);
	add_values(writer, object, &port->values);
	if (port->qp_count)
		add_qps(writer, object, port);
	if (port->workloads.count)
		add_workloads(writer, object, &port->workloads);
}

void add_hardware(struct writer *writer, json_object *object, const struct hwcnt_hardware *hardware)
{
#define ADD_TEXT(member) add_text(writer, object, #member, hardware->member);
#define ADD_NUMBER(member) add_known(writer, object, #member, hardware->member);
	HARDWARE_MEMBERS(ADD_TEXT, ADD_NUMBER)
	add_if_true(writer, object, "virtual", hardware->is_virtual);
}
