// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Reads what save_sweep.c wrote. */
#include "load_sweep.h"
#include "load_port.h"
#include "model/cables.h"

static uint64_t guid_of(struct loader *loader, json_object *object)
{
	const char *text = json_object_get_string(
		document_require(&loader->document, object, "guid", json_type_string));
	uint64_t guid = text ? strtoull(text, NULL, 16) : 0;

	if (text && (!guid || strcmp(text, guid_name(guid).text) != 0))
		document_fail(&loader->document, -EINVAL, "a \"guid\" is not 0x and 16 digits");
	return guid;
}

static void load_node(struct loader *loader, json_object *object)
{
	struct document *document = &loader->document;
	uint64_t guid = guid_of(loader, object);
	struct hwcnt_device *device =
		document_check_memory(document, sweep_add_node(loader->snapshot, guid));

	if (!device)
		return;
	device->node.name = text_of(loader, object, "node") ?: keep_text(loader, device->name);
	device->node.description = text_of(loader, object, "description") ?: "";
	device->node.silence = text_of(loader, object, "silence");
	device->node.is_switch = is_true(loader, object, "switch");
	device->last_port = document_member_number(document, object, "ports", UINT8_MAX);
	load_hardware(loader, object, &device->hardware);
}

static const char *word_of(struct loader *loader, json_object *object, const char *key)
{
	return json_object_get_string(member_of(loader, object, key, json_type_string)) ?: "";
}

/* @other is NULL for a link with one known end. */
static void load_end(struct loader *loader, json_object *object, json_object *other,
		     enum speed speed)
{
	struct document *document = &loader->document;
	struct hwcnt_device *device = sweep_find_node(loader->snapshot, guid_of(loader, object));
	size_t count;

	if (!device) {
		document_fail(document, -EINVAL, "a link ends at none of the \"nodes\"");
		return;
	}
	if (!document_member_number(document, object, "port", device->last_port))
		document_fail(document, -EINVAL, "a link ends at no port");
	count = device->port_count;
	loader->device = device;
	load_port(loader, object, 0);
	if (device->port_count == count)
		return;
	device->ports[count].attachment = (struct attachment){
		.peer_guid = other ? guid_of(loader, other) : 0,
		.peer_port = document_member_number(document, other, "port", UINT8_MAX),
		.lid = document_member_number(document, object, "lid", LAST_UNICAST_LID),
		.capabilities = document_member_number(document, object, "agent", UINT64_MAX),
		.speed = speed,
		.supported = modes_from_text(word_of(loader, object, "supported")),
		.enabled = modes_from_text(word_of(loader, object, "enabled")),
		.has_extended_info = is_true(loader, object, "extended_info"),
		.is_origin = is_true(loader, object, "origin"),
	};
}

void load_sweep(struct loader *loader)
{
	struct document *document = &loader->document;
	json_object *nodes = document_require(document, document->root, "nodes", json_type_array);
	json_object *links = document_require(document, document->root, "links", json_type_array);

	FOR_EACH_INDEX(loader, i, nodes)
		load_node(loader, element_of(loader, nodes, i, "nodes", json_type_object));
	if (!document->error)
		snapshot_seal(loader->snapshot);
	FOR_EACH_INDEX(loader, i, links) {
		json_object *link = element_of(loader, links, i, "links", json_type_object);
		json_object *ends = document_require(document, link, "ends", json_type_array);
		size_t count = ends ? json_object_array_length(ends) : 0;

		if (count < 1 || count > 2)
			document_fail(document, -EINVAL, "a link has %zu ends", count);
		FOR_EACH_INDEX(loader, j, ends)
			load_end(loader, element_of(loader, ends, j, "ends", json_type_object),
				 json_object_array_get_idx(ends, !j),
				 speed_of_name(word_of(loader, link, "speed")));
	}
}
