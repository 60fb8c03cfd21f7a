// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Reads a port with its counters, and a device's hardware. */
#include "load_port.h"
#include "setup_json.h"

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

void load_raw(struct loader *loader, json_object *object, struct hwcnt_values *values)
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

void load_rates(struct loader *loader, json_object *object, struct hwcnt_values *values)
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
	load_setup(loader, object, OWNER_PORT, &port->setup);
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
