// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Writes a sweep as JSON. docs/fabric.md has the format. */
#include "model/cables.h"
#include "save.h"

static json_object *add_node(struct writer *writer, json_object *list, const char *key,
			     const struct hwcnt_device *device)
{
	json_object *object = ADD(list, key, object);

	ADD(object, "node", string, device->node.name);
	ADD(object, "guid", string, device->name);
	return object;
}

static void add_modes(struct writer *writer, json_object *object, const char *key, uint32_t modes)
{
	char text[MODES_TEXT_SIZE];

	modes_to_text(modes, text);
	if (modes)
		ADD(object, key, string, text);
}

static void add_end(struct writer *writer, json_object *ends, const struct hwcnt_port *port)
{
	json_object *object = add_node(writer, ends, NULL, port->device);

	add_port(writer, object, port);
	add_known(writer, object, "lid", port->attachment.lid);
	if (port->attachment.capabilities)
		ADD(object, "agent", uint64, port->attachment.capabilities);
	add_modes(writer, object, "supported", port->attachment.supported);
	add_modes(writer, object, "enabled", port->attachment.enabled);
	add_if_true(writer, object, "extended_info", port->attachment.has_extended_info);
	add_if_true(writer, object, "origin", port->attachment.is_origin);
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

static void add_fabric(struct writer *writer, json_object *root, const struct hwcnt_snapshot *sweep)
{
	json_object *silent = ADD(root, "silent", array), *nodes = ADD(root, "nodes", array);
	json_object *links = ADD(root, "links", array);

	FOR_EACH(device, sweep->devices, sweep->device_count) {
		json_object *object = add_node(writer, nodes, NULL, device);

		add_text(writer, object, "description", device->node.description);
		ADD(object, "switch", boolean, device->node.is_switch);
		ADD(object, "ports", uint64, device->last_port);
		add_hardware(writer, object, &device->hardware);
		add_text(writer, object, "silence", device->node.silence);
		if (!device->node.silence)
			continue;
		object = add_node(writer, silent, NULL, device);
		ADD(object, "reason", string, device->node.silence);
	}
	FOR_EACH_LINK(port, sweep)
	{
		json_object *object = ADD(links, NULL, object), *ends;

		add_text(writer, object, "state", port->state);
		add_speed(writer, object, port);
		add_text(writer, object, "speed", lane_speeds[port->attachment.speed].name);
		ends = ADD(object, "ends", array);
		add_end(writer, ends, port);
		if (port->peer)
			add_end(writer, ends, port->peer);
		else
			add_stranger(writer, silent, port);
	}
}

int save_sweep(struct writer *writer, json_object *header, const struct hwcnt_snapshot *sweep,
	       FILE *file)
{
	add_fabric(writer, header, sweep);
	return writer_print(writer, header, file);
}
