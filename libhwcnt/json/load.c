// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Reads what save.c wrote. Keys that a later release has added are passed over. */
#include "load.h"
#include "model/cables.h"
#include "model/changes.h"

static uint64_t number_of(struct loader *loader, const struct lh_entry *member)
{
	return document_number(&loader->document, lh_entry_v(member), lh_entry_k(member),
			       UINT64_MAX);
}

static void load_copy(struct loader *loader, json_object *object, const char *key, char **copy)
{
	const char *text = text_of(loader, object, key);

	if (!text)
		return;
	*copy = strdup(text);
	document_check_memory(&loader->document, *copy);
}

/* Returns NULL if it is not selected. A whole directory's or port's failure always is. */
static struct hwcnt_value *add_raw(struct loader *loader, struct hwcnt_values *values,
				   const char *raw)
{
	struct hwcnt_reader *reader = loader->reader;
	struct document *document = &loader->document;
	const struct name *name = document_check_memory(
		document, names_add_raw(reader->names, &reader->selection, raw));

	if (!name || (name->interest == UNWANTED && strchr(raw, '/')))
		return NULL;
	return document_check_memory(document, values_add_raw(values, name));
}

static struct hwcnt_value *find_value(struct hwcnt_values *values, const char *name)
{
	return (struct hwcnt_value *)hwcnt_values_find(values, name);
}

static void load_flags(struct loader *loader, json_object *object, const char *key,
		       struct hwcnt_values *values, uint32_t flag)
{
	json_object *names = member_of(loader, object, key, json_type_array);

	FOR_EACH_INDEX(loader, i, names) {
		json_object *name = element_of(loader, names, i, key, json_type_string);
		struct hwcnt_value *value =
			name ? find_value(values, json_object_get_string(name)) : NULL;

		if (value)
			value->flags |= flag;
	}
}

static void load_raw(struct loader *loader, json_object *object, struct hwcnt_values *values)
{
	json_object *unavailable = member_of(loader, object, "unavailable", json_type_object);
	struct hwcnt_value *value;

	FOR_EACH_MEMBER(loader, member, member_of(loader, object, "raw", json_type_object)) {
		value = add_raw(loader, values, lh_entry_k(member));
		if (value)
			value->value = value->reading = number_of(loader, member);
	}
	FOR_EACH_MEMBER(loader, member, unavailable) {
		value = add_raw(loader, values, lh_entry_k(member));
		if (value && document_expect(&loader->document, lh_entry_v(member),
					     lh_entry_k(member), json_type_string))
			value_set_unavailable(value,
					      text_of(loader, unavailable, lh_entry_k(member)));
	}
	values_seal(values);
	values_classify(values, loader->device->driver);
	FOR_EACH_MEMBER(loader, member, member_of(loader, object, "extended", json_type_object)) {
		value = values_find_raw(values, lh_entry_k(member));
		if (value)
			value->value = number_of(loader, member);
	}
	FOR_EACH_MEMBER(loader, member, member_of(loader, object, "resets", json_type_object)) {
		value = values_find_raw(values, lh_entry_k(member));
		if (value)
			value->resets = number_of(loader, member);
	}
	FOR_EACH_MEMBER(loader, member, member_of(loader, object, "at_most", json_type_object)) {
		value = values_find_raw(values, lh_entry_k(member));
		if (!value)
			continue;
		value->reading = number_of(loader, member);
		value->flags |= HWCNT_VALUE_IN_DOUBT;
	}
	load_flags(loader, object, "saturated", values, HWCNT_VALUE_SATURATED);
	load_flags(loader, object, "reset", values, HWCNT_VALUE_RESET);
}

/* The number stays as it was saved, even if this release would work it out differently. */
static void load_common(struct loader *loader, const struct lh_entry *member,
			struct hwcnt_values *values, const struct hwcnt_values *shared)
{
	const struct selection *selection = &loader->reader->selection;
	const struct hwcnt_definition *definition = hwcnt_definition_find(lh_entry_k(member));
	struct hwcnt_value derived = {}, *value;

	if (definition ? !selection_has_definition(selection, definition) :
			 selection_interest(selection, lh_entry_k(member)) != WANTED)
		return;
	if (definition &&
	    !values_derive(values, shared, loader->device->driver, definition, NULL, &derived) &&
	    definition->is_gauge)
		derived.flags = HWCNT_VALUE_GAUGE;
	value = document_check_memory(
		&loader->document,
		values_add_common(values, keep_text(loader, lh_entry_k(member))));
	if (!value)
		return;
	value->value = number_of(loader, member);
	value->reading = value->value - (derived.value - derived.reading);
	value->flags = derived.flags & ~HWCNT_VALUE_ABSENT;
	value->part_of = derived.part_of;
}

static void load_rates(struct loader *loader, json_object *object, struct hwcnt_values *values)
{
	FOR_EACH_MEMBER(loader, member, member_of(loader, object, "rates", json_type_object)) {
		struct hwcnt_value *value = find_value(values, lh_entry_k(member));

		if (value) {
			value->rate = json_object_get_double(lh_entry_v(member));
			value->flags |= HWCNT_VALUE_HAS_RATE;
		}
	}
}

static void load_values(struct loader *loader, json_object *object, struct hwcnt_values *values,
			const struct hwcnt_values *shared, enum place place)
{
	load_raw(loader, object, values);
	if (!loader->snapshot->is_difference)
		values_mark_unfilled(values, loader->device->driver, place);
	FOR_EACH_MEMBER(loader, member, member_of(loader, object, "counters", json_type_object))
		load_common(loader, member, values, shared);
	/* The first release did not save that mark, and then the sources tell. */
	if (json_object_object_get(object, "approximate"))
		FOR_EACH_COMMON(value, values)
			value->flags &= ~HWCNT_VALUE_APPROXIMATE;
	load_flags(loader, object, "approximate", values, HWCNT_VALUE_APPROXIMATE);
	load_rates(loader, object, values);
}

static void load_qp(struct loader *loader, json_object *object, struct hwcnt_port *port)
{
	struct document *document = &loader->document;
	struct hwcnt_qp qp = {
		.number = document_member_number(document, object, "qp", UINT32_MAX),
		.pid = document_member_number(document, object, "pid", UINT32_MAX),
		.counter_set_id =
			document_member_number(document, object, "counter_set", UINT32_MAX),
		.owner = text_of(loader, object, "owner"),
	};

	qp.type = keep_text(loader, json_object_get_string(document_require(
					    document, object, "type", json_type_string)));
	qp.state = keep_text(loader, json_object_get_string(document_require(
					     document, object, "state", json_type_string)));
	if (json_object_object_get(object, "counter_set"))
		qp.counter_set = &port->values;
	if (!port_add_qp(port, &qp))
		document_check_memory(document, NULL);
}

static void load_interface(struct loader *loader, json_object *object, struct hwcnt_port *port)
{
	struct document *document = &loader->document;
	const char *state = text_of(loader, object, "state");
	struct interface *interface =
		document_check_memory(document, APPEND(port->interfaces, port->interface_count));

	if (!interface || !document_require(document, object, "name", json_type_string))
		return;
	interface->name = text_of(loader, object, "name");
	interface->rate_bps = document_member_number(document, object, "rate_bps", UINT64_MAX);
	for (enum interface_state each = 0; state && each < INTERFACE_STATES; each++)
		if (!strcmp(state, interface_states[each]))
			interface->state = each;
}

void load_port(struct loader *loader, json_object *object, size_t port_count)
{
	struct document *document = &loader->document;
	json_object *number = document_require(document, object, "port", json_type_int);
	json_object *qps = member_of(loader, object, "qps", json_type_array);
	json_object *sets = member_of(loader, object, "counter_sets", json_type_array);
	json_object *interfaces = member_of(loader, object, "interfaces", json_type_array);
	json_object *uplink = member_of(loader, object, "uplink", json_type_boolean);
	uint32_t port_number = document_number(document, number, "port", UINT32_MAX);
	struct hwcnt_device *device = loader->device;
	struct hwcnt_port *port;
	enum place place;

	if (!selection_has_port(&loader->reader->selection, device->name, port_number)) {
		device->has_more_ports = true;
		return;
	}
	port = document_check_memory(document, device_add_port(device, port_number));
	if (!port)
		return;
	port->rate_bps = document_member_number(document, object, "rate_bps", UINT64_MAX);
	port->lanes = document_member_number(document, object, "width", UINT32_MAX);
	port->state = text_of(loader, object, "state");
	port->physical_state = text_of(loader, object, "physical_state");
	port->link_layer = text_of(loader, object, "link_layer");
	load_copy(loader, object, "netdev", &port->netdev);
	load_copy(loader, object, "bond_members", &port->bond_members);
	FOR_EACH_INDEX(loader, i, interfaces)
		load_interface(loader,
			       element_of(loader, interfaces, i, "interfaces", json_type_object),
			       port);
	if (uplink)
		port->role = json_object_get_boolean(uplink) ? ROLE_UPLINK : ROLE_REPRESENTOR;
	place = port_place(device, port);
	load_values(loader, object, &port->values,
		    port_count == 1 || place == ON_UPLINK ? &device->values : NULL, place);

	FOR_EACH_INDEX(loader, i, qps)
		load_qp(loader, element_of(loader, qps, i, "qps", json_type_object), port);
	FOR_EACH_INDEX(loader, i, sets) {
		json_object *element =
			element_of(loader, sets, i, "counter_sets", json_type_object);
		struct counter_set *set =
			document_check_memory(document, APPEND(port->sets, port->set_count));

		if (!set)
			return;
		set->id = document_member_number(document, element, "id", UINT32_MAX);
		load_values(loader, element, &set->values, NULL, IN_COUNTER_SET);
	}
}

void load_hardware(struct loader *loader, json_object *object, struct hwcnt_hardware *hardware)
{
#define LOAD_TEXT(member) hardware->member = text_of(loader, object, #member);
#define LOAD_NUMBER(member) \
	hardware->member = document_member_number(&loader->document, object, #member, UINT32_MAX);
	HARDWARE_MEMBERS(LOAD_TEXT, LOAD_NUMBER)
	hardware->is_virtual =
		json_object_get_boolean(member_of(loader, object, "virtual", json_type_boolean));
}

static void count_votes(struct loader *loader, json_object *port, unsigned int votes[DRIVERS])
{
	struct hwcnt_reader *reader = loader->reader;

	FOR_EACH_MEMBER(loader, member, member_of(loader, port, "raw", json_type_object)) {
		const struct name *name = document_check_memory(
			&loader->document,
			names_add_raw(reader->names, &reader->selection, lh_entry_k(member)));

		if (name)
			traits_vote(&name->traits, votes);
	}
}

/* The first release let shared names vote, and so could take one vendor's card for another's. */
static void correct_driver(struct loader *loader, json_object *ports)
{
	struct hwcnt_device *device = loader->device;
	unsigned int votes[DRIVERS] = {};
	enum driver_id winner;

	if (device->driver == DRIVER_UNKNOWN || drivers[device->driver]->signature)
		return;
	FOR_EACH_INDEX(loader, i, ports)
		count_votes(loader, element_of(loader, ports, i, "ports", json_type_object), votes);
	winner = driver_by_votes(votes);
	if (winner == DRIVER_UNKNOWN || votes[device->driver])
		return;
	device->driver = winner;
	device->driver_name = drivers[winner]->name;
}

static uint32_t last_port_of(struct loader *loader, json_object *ports)
{
	uint32_t last = 0;

	FOR_EACH_INDEX(loader, i, ports) {
		json_object *port = element_of(loader, ports, i, "ports", json_type_object);
		uint32_t number =
			document_member_number(&loader->document, port, "port", UINT32_MAX);

		if (number > last)
			last = number;
	}
	return last;
}

static void load_device(struct loader *loader, json_object *object)
{
	struct document *document = &loader->document;
	const char *name = json_object_get_string(
		document_require(document, object, "name", json_type_string));
	json_object *ports = document_require(document, object, "ports", json_type_array);
	const char *driver = text_of(loader, object, "driver");
	struct hwcnt_device *device;

	if (!name || !selection_has_device(&loader->reader->selection, name))
		return;
	device = document_check_memory(document, snapshot_add_device(loader->snapshot, name));
	if (!device)
		return;
	loader->device = device;
	if (driver) {
		device->driver_name = driver;
		device->driver = driver_by_name(driver);
	}
	correct_driver(loader, ports);
	device->last_port = last_port_of(loader, ports);
	load_hardware(loader, object, &device->hardware);
	load_raw(loader, object, &device->values);
	load_rates(loader, object, &device->values);
	FOR_EACH_INDEX(loader, i, ports)
		load_port(loader, element_of(loader, ports, i, "ports", json_type_object),
			  json_object_array_length(ports));
}

static const char *required_text(struct loader *loader, json_object *object, const char *key)
{
	document_require(&loader->document, object, key, json_type_string);
	return text_of(loader, object, key);
}

static void load_idle_functions(struct loader *loader, json_object *list)
{
	struct hwcnt_snapshot *snapshot = loader->snapshot;

	FOR_EACH_INDEX(loader, i, list) {
		json_object *object =
			element_of(loader, list, i, "idle_functions", json_type_object);
		const struct idle_function function = {
			.pci_address = required_text(loader, object, "pci_address"),
			.pci_id = required_text(loader, object, "pci_id"),
			.driver = text_of(loader, object, "driver"),
			.is_infiniband = is_true(loader, object, "infiniband"),
			.has_working_twin = is_true(loader, object, "working_twin"),
			.has_working_sibling = is_true(loader, object, "working_sibling"),
		};
		struct idle_function *slot;

		if (loader->document.error ||
		    !selection_has_device(&loader->reader->selection, function.pci_address))
			continue;
		slot = document_check_memory(
			&loader->document, APPEND(snapshot->idle_functions, snapshot->idle_count));
		if (slot)
			*slot = function;
	}
}

static void load_changes(struct loader *loader, json_object *list)
{
	FOR_EACH_INDEX(loader, i, list) {
		json_object *object = element_of(loader, list, i, "changes", json_type_object);
		struct hwcnt_change change = { .device = text_of(loader, object, "device"),
					       .port = HWCNT_NO_PORT,
					       .name = required_text(loader, object, "name"),
					       .before = text_of(loader, object, "before"),
					       .after = text_of(loader, object, "after") };

		if (json_object_object_get(object, "port"))
			change.port = document_member_number(&loader->document, object, "port",
							     UINT32_MAX);
		if (!loader->document.error && !changes_add(loader->snapshot, &change))
			document_check_memory(&loader->document, NULL);
	}
}

static void refuse_twins(struct document *document, const struct hwcnt_snapshot *snapshot)
{
	FOR_EACH(device, snapshot->devices, snapshot->device_count) {
		if (device > snapshot->devices && !strcmp(device[-1].name, device->name))
			document_fail(document, -EINVAL, "device \"%s\" is there twice",
				      device->name);
		for (size_t i = 1; i < device->port_count; i++)
			if (device->ports[i - 1].number == device->ports[i].number)
				document_fail(document, -EINVAL, "port %u of \"%s\" is there twice",
					      device->ports[i].number, device->name);
	}
}

/* jq and JavaScript write large numbers as doubles, which is harmless for a time. */
static uint64_t load_time(struct document *document)
{
	json_object *time = json_object_object_get(document->root, "time_ns");

	if (json_object_is_type(time, json_type_double))
		return json_object_get_uint64(time);
	return document_member_number(document, document->root, "time_ns", UINT64_MAX);
}

static void load_snapshot(struct loader *loader)
{
	struct document *document = &loader->document;
	struct hwcnt_snapshot *snapshot = loader->snapshot;
	json_object *root = document->root, *devices = NULL;
	int schema = json_object_get_int(document_require(document, root, "schema", json_type_int));
	bool is_sweep;

	if (schema != SNAPSHOT_SCHEMA)
		document_fail(document, -EPROTONOSUPPORT,
			      "its schema is %d, and this release reads %d", schema,
			      SNAPSHOT_SCHEMA);
	snapshot->host = text_of(loader, root, "host");
	snapshot->boot_id = text_of(loader, root, "boot_id");
	snapshot->time_ns = load_time(document);
	snapshot->series = document_member_number(document, root, "series", UINT64_MAX);
	snapshot->interval_ns = document_member_number(document, root, "interval_ns", UINT64_MAX);
	snapshot->is_difference = json_object_object_get(root, "interval_ns");
	snapshot->is_partial =
		json_object_get_boolean(member_of(loader, root, "partial", json_type_boolean));
	load_idle_functions(loader, member_of(loader, root, "idle_functions", json_type_array));
	load_changes(loader, member_of(loader, root, "changes", json_type_array));
	is_sweep =
		json_object_object_get(root, "links") && !json_object_object_get(root, "devices");
	if (is_sweep)
		load_sweep(loader);
	else
		devices = document_require(document, root, "devices", json_type_array);
	FOR_EACH_INDEX(loader, i, devices)
		load_device(loader, element_of(loader, devices, i, "devices", json_type_object));
	if (document->error)
		return;
	snapshot_seal(snapshot);
	refuse_twins(document, snapshot);
	if (is_sweep && !cables_connect(snapshot))
		document_check_memory(document, NULL);
}

int hwcnt_reader_load(struct hwcnt_reader *reader, FILE *file, struct hwcnt_snapshot **snapshot,
		      char cause[HWCNT_CAUSE_SIZE])
{
	struct loader loader = { .document.cause = cause, .reader = reader };

	document_read(&loader.document, file);
	pthread_mutex_lock(&reader->lock);
	reader->has_started = true;
	loader.snapshot = document_check_memory(&loader.document, snapshot_new(reader->names));
	if (loader.snapshot && !loader.document.error)
		load_snapshot(&loader);
	pthread_mutex_unlock(&reader->lock);
	json_object_put(loader.document.root);
	if (loader.document.error)
		hwcnt_snapshot_free(loader.snapshot);
	else
		*snapshot = loader.snapshot;
	return loader.document.error;
}
