// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Hands a snapshot's attributes to a caller of the library. */
#include "snapshot.h"

struct listing {
	void (*visit)(const struct hwcnt_attribute *attribute, void *argument);
	void *argument;
};

static void list_value(const struct listing *listing, const char *device, uint32_t port,
		       const struct attribute_value *value)
{
	const struct attribute_definition *definition = &attribute_definitions[value->attribute];
	const struct group_definition *group = &group_definitions[definition->group];
	const struct attribute_text formatted = attribute_format(value);
	struct hwcnt_attribute attribute = {
		.device = device,
		.port = port,
		.group = group->name,
		.row = group->is_table ? value->row : HWCNT_NO_ROW,
		.name = definition->name,
		.unit = definition->unit,
		.description = definition->description,
		.type = definition->type,
		.text = formatted.chars,
	};

	if (definition->type == HWCNT_ATTRIBUTE_TEXT)
		attribute.text = value->text;
	else if (definition->type == HWCNT_ATTRIBUTE_NUMBER)
		attribute.number = value->number;
	else if (definition->type == HWCNT_ATTRIBUTE_COUNT)
		attribute.count = value->count;
	else
		attribute.count = value->flag;
	listing->visit(&attribute, listing->argument);
}

static void list_setup(const struct listing *listing, const char *device, uint32_t port,
		       const struct setup *setup)
{
	FOR_EACH(value, setup->values, setup->count)
		list_value(listing, device, port, value);
}

void hwcnt_snapshot_list_attributes(const struct hwcnt_snapshot *snapshot,
				    void (*visit)(const struct hwcnt_attribute *attribute,
						  void *argument),
				    void *argument)
{
	const struct listing listing = { visit, argument };

	FOR_EACH(device, snapshot->devices, snapshot->device_count) {
		list_setup(&listing, device->name, HWCNT_NO_PORT, &device->setup);
		FOR_EACH(port, device->ports, device->port_count)
			list_setup(&listing, device->name, port->number, &port->setup);
	}
	list_setup(&listing, NULL, HWCNT_NO_PORT, &snapshot->setup);
}
