// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Reads what save.c wrote. Keys that a later release has added are passed over. */
#include "load.h"
#include "load_port.h"
#include "load_sweep.h"
#include "model/cables.h"
#include "model/changes.h"
#include "setup_json.h"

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

	if (device->driver == DRIVER_UNKNOWN || drivers[device->driver]->has_borrowed_names)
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
	load_setup(loader, object, OWNER_DEVICE, &device->setup);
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
	load_setup(loader, root, OWNER_HOST, &snapshot->setup);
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

struct hwcnt_snapshot *snapshot_of_document(struct hwcnt_reader *reader, struct document *document)
{
	struct loader loader = { .document = *document, .reader = reader };

	pthread_mutex_lock(&reader->lock);
	reader->has_started = true;
	loader.snapshot = document_check_memory(&loader.document, snapshot_new(reader->names));
	if (loader.snapshot && !loader.document.error)
		load_snapshot(&loader);
	pthread_mutex_unlock(&reader->lock);
	*document = loader.document;
	if (!document->error)
		return loader.snapshot;
	hwcnt_snapshot_free(loader.snapshot);
	return NULL;
}

int hwcnt_reader_load(struct hwcnt_reader *reader, FILE *file, struct hwcnt_snapshot **snapshot,
		      char cause[HWCNT_CAUSE_SIZE])
{
	struct document document = { .cause = cause };
	struct hwcnt_snapshot *loaded;

	document_read(&document, file);
	loaded = snapshot_of_document(reader, &document);
	json_object_put(document.root);
	if (loaded)
		*snapshot = loaded;
	return document.error;
}
