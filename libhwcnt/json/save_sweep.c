// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Writes a sweep as JSON. docs/fabric.md has the format. */
#include "model/cables.h"
#include "save_sweep.h"

static void add_name(struct writer *writer, json_object *object, const struct hwcnt_device *device)
{
	ADD(object, "node", string, device->node.name);
	ADD(object, "guid", string, device->name);
}

static json_object *add_node(struct writer *writer, json_object *list, const char *key,
			     const struct hwcnt_device *device)
{
	json_object *object = ADD(list, key, object);

	add_name(writer, object, device);
	return object;
}

static void add_growth(struct writer *writer, json_object *end, const struct hwcnt_values *values)
{
	json_object *growth = ADD(end, "growth", object), *rates = ADD(end, "rates", object);
	json_object *at_least = ADD(end, "at_least", array);
	const struct hwcnt_value *value;

	for (size_t i = 0; (value = hwcnt_values_get(values, i)); i++) {
		if (value->unavailable || value->flags & HWCNT_VALUE_SOURCE)
			continue;
		ADD(growth, value->name, uint64, value->value);
		if (value->flags & (HWCNT_VALUE_SATURATED | HWCNT_VALUE_RESET))
			ADD(at_least, NULL, string, value->name);
		if (value->flags & HWCNT_VALUE_HAS_RATE)
			ADD(rates, value->name, double, value->rate);
	}
}

static void add_modes(struct writer *writer, json_object *object, const char *key, uint32_t modes)
{
	char text[MODES_TEXT_SIZE];

	modes_to_text(modes, text);
	if (modes)
		ADD(object, key, string, text);
}

static void add_end(struct writer *writer, json_object *ends, const struct hwcnt_port *port,
		    const struct hwcnt_snapshot *growth)
{
	const struct hwcnt_port *grown =
		growth ? sweep_find_port(growth, port->device->node.guid, port->number) : NULL;
	json_object *object = add_node(writer, ends, NULL, port->device);

	add_port(writer, object, port);
	add_known(writer, object, "lid", port->attachment.lid);
	if (port->attachment.capabilities)
		ADD(object, "agent", uint64, port->attachment.capabilities);
	add_modes(writer, object, "supported", port->attachment.supported);
	add_modes(writer, object, "enabled", port->attachment.enabled);
	add_if_true(writer, object, "extended_info", port->attachment.has_extended_info);
	add_if_true(writer, object, "origin", port->attachment.is_origin);
	if (grown)
		add_growth(writer, object, &grown->values);
}

static void add_stranger(struct writer *writer, json_object *silent, const struct hwcnt_port *port)
{
	json_object *object = ADD(silent, NULL, object), *behind;

	add_null(writer, object, "node");
	add_null(writer, object, "guid");
	ADD(object, "reason", string, "the link is up, and nothing answers behind it");
	behind = add_node(writer, object, "behind", port->device);
	ADD(behind, "port", uint64, port->number);
}

static void add_link(struct writer *writer, json_object *object, const struct hwcnt_port *port,
		     const struct hwcnt_snapshot *growth)
{
	json_object *ends;

	add_text(writer, object, "state", port->state);
	add_speed(writer, object, port);
	add_text(writer, object, "speed", lane_speeds[port->attachment.speed].name);
	ends = ADD(object, "ends", array);
	add_end(writer, ends, port, growth);
	if (port->peer)
		add_end(writer, ends, port->peer, growth);
}

/* A large fabric's objects would take five times the sweep's memory, so each is written at once. */
struct array_writer {
	struct writer *writer;
	FILE *file;
	bool is_first;
};

static void start_item(struct array_writer *array, int depth)
{
	if (!array->is_first)
		putc(',', array->file);
	if (!array->writer->is_one_line)
		fprintf(array->file, "\n%*s", 2 * depth, "");
	array->is_first = false;
}

static void write_value(struct array_writer *array, json_object *value)
{
	const char *text = json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE);

	if (text)
		fputs(text, array->file);
	else
		array->writer->failed = true;
}

static void write_key(struct array_writer *array, const char *key)
{
	json_object *text = json_object_new_string(key);

	array->writer->failed |= !text;
	start_item(array, 1);
	write_value(array, text);
	fputs(array->writer->is_one_line ? ":" : ": ", array->file);
	json_object_put(text);
}

static void open_list(struct array_writer *array, const char *key)
{
	write_key(array, key);
	putc('[', array->file);
	array->is_first = true;
}

/* Takes @element over. */
static void write_element(struct array_writer *array, json_object *element)
{
	start_item(array, 2);
	write_value(array, element);
	json_object_put(element);
}

static void close_list(struct array_writer *array)
{
	if (!array->is_first && !array->writer->is_one_line)
		fputs("\n  ", array->file);
	putc(']', array->file);
	array->is_first = false;
}

static void write_members(struct array_writer *array, json_object *object)
{
	if (!object)
		return;
	json_object_object_foreach(object, key, value) {
		if (!json_object_is_type(value, json_type_array)) {
			write_key(array, key);
			write_value(array, value);
			continue;
		}
		open_list(array, key);
		for (size_t i = 0; i < json_object_array_length(value); i++)
			write_element(array, json_object_get(json_object_array_get_idx(value, i)));
		close_list(array);
	}
}

static void write_sweep(struct array_writer *array, const struct hwcnt_snapshot *sweep,
			const struct hwcnt_snapshot *growth)
{
	struct writer *writer = array->writer;

	open_list(array, "nodes");
	FOR_EACH(device, sweep->devices, sweep->device_count) {
		json_object *object = json_object_new_object();

		add_name(writer, object, device);
		add_text(writer, object, "description", device->node.description);
		ADD(object, "switch", boolean, device->node.is_switch);
		ADD(object, "ports", uint64, device->last_port);
		add_hardware(writer, object, &device->hardware);
		add_text(writer, object, "silence", device->node.silence);
		write_element(array, object);
	}
	close_list(array);
	open_list(array, "links");
	FOR_EACH_LINK(port, sweep) {
		json_object *object = json_object_new_object();

		add_link(writer, object, port, growth);
		write_element(array, object);
	}
	close_list(array);
}

static void add_silent(struct writer *writer, json_object *header,
		       const struct hwcnt_snapshot *sweep)
{
	json_object *silent = ADD(header, "silent", array), *object;

	FOR_EACH(device, sweep->devices, sweep->device_count) {
		if (!device->node.silence)
			continue;
		object = add_node(writer, silent, NULL, device);
		ADD(object, "reason", string, device->node.silence);
	}
	FOR_EACH_LINK(port, sweep)
		if (!port->peer)
			add_stranger(writer, silent, port);
}

static int write_document(struct writer *writer, json_object *header,
			  const struct hwcnt_snapshot *sweep, const struct hwcnt_snapshot *growth,
			  json_object *more, FILE *file)
{
	struct array_writer array = { writer, file, true };

	add_silent(writer, header, sweep);
	if (writer->failed)
		return -ENOMEM;
	putc('{', file);
	write_members(&array, header);
	write_sweep(&array, sweep, growth);
	write_members(&array, more);
	/* What lacks a part must not pass for a whole document. */
	if (writer->failed)
		return -ENOMEM;
	if (fputs(writer->is_one_line ? "}\n" : "\n}\n", file) < 0 || fflush(file))
		return -errno;
	return ferror(file) ? -EIO : 0;
}

int save_sweep(struct writer *writer, json_object *header, const struct hwcnt_snapshot *sweep,
	       FILE *file)
{
	return write_document(writer, header, sweep, NULL, NULL, file);
}

int hwcnt_sweep_save(const struct hwcnt_snapshot *sweep, const struct hwcnt_snapshot *growth,
		     const char *more, FILE *file)
{
	struct writer *writer = &(struct writer){ .is_brief = true };
	json_object *header, *members = NULL;
	int error = -EINVAL;

	if (!sweep->is_sweep || sweep->is_difference ||
	    (growth && (!growth->is_sweep || !growth->is_difference)))
		return -EINVAL;
	header = json_object_new_object();
	ADD(header, "schema", uint64, SNAPSHOT_SCHEMA);
	if (sweep->time_ns)
		ADD(header, "time_ns", uint64, sweep->time_ns);
	/* "interval_ns" would make this a difference, which cannot be the start of another. */
	if (growth)
		ADD(header, "growth_ns", uint64, growth->interval_ns);
	if (more)
		members = json_tokener_parse(more);
	if (!more || json_object_is_type(members, json_type_object))
		error = write_document(writer, header, sweep, growth, members, file);
	json_object_put(members);
	json_object_put(header);
	return error;
}
