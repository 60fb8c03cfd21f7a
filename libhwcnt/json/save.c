// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Writes a snapshot as JSON. docs/reading.md has the format. */
#include "save_sweep.h"
#include "setup_json.h"

static void add_idle_functions(struct writer *writer, json_object *root,
			       const struct hwcnt_snapshot *snapshot)
{
	json_object *list = ADD(root, "idle_functions", array);

	FOR_EACH(function, snapshot->idle_functions, snapshot->idle_count) {
		json_object *object = ADD(list, NULL, object);

		add_text(writer, object, "pci_address", function->pci_address);
		add_text(writer, object, "pci_id", function->pci_id);
		add_text(writer, object, "driver", function->driver);
		add_if_true(writer, object, "infiniband", function->is_infiniband);
		add_if_true(writer, object, "working_twin", function->has_working_twin);
		add_if_true(writer, object, "working_sibling", function->has_working_sibling);
	}
}

static void add_changes(struct writer *writer, json_object *root,
			const struct hwcnt_snapshot *difference)
{
	json_object *list = ADD(root, "changes", array);

	FOR_EACH(each, difference->changes, difference->change_count) {
		const struct hwcnt_change *change = &each->public;
		json_object *object = ADD(list, NULL, object);

		add_text(writer, object, "device", change->device);
		if (change->port != HWCNT_NO_PORT)
			ADD(object, "port", uint64, change->port);
		add_text(writer, object, "name", change->name);
		add_text(writer, object, "before", change->before);
		add_text(writer, object, "after", change->after);
	}
}

static void add_header(struct writer *writer, json_object *root,
		       const struct hwcnt_snapshot *snapshot)
{
	ADD(root, "schema", uint64, SNAPSHOT_SCHEMA);
	add_text(writer, root, "host", snapshot->host);
	add_text(writer, root, "boot_id", snapshot->boot_id);
	if (snapshot->time_ns)
		ADD(root, "time_ns", uint64, snapshot->time_ns);
	if (snapshot->is_difference)
		ADD(root, "interval_ns", uint64, snapshot->interval_ns);
	if (snapshot->series)
		ADD(root, "series", uint64, snapshot->series);
	if (snapshot->is_partial)
		ADD(root, "partial", boolean, true);
	add_setup(writer, root, &snapshot->setup);
	if (snapshot->idle_count)
		add_idle_functions(writer, root, snapshot);
	if (snapshot->change_count)
		add_changes(writer, root, snapshot);
}

static void add_devices(struct writer *writer, json_object *root,
			const struct hwcnt_snapshot *snapshot)
{
	json_object *devices = ADD(root, "devices", array);

	FOR_EACH(device, snapshot->devices, snapshot->device_count) {
		json_object *object = ADD(devices, NULL, object), *ports;

		ADD(object, "name", string, device->name);
		ADD(object, "driver", string, device->driver_name);
		add_hardware(writer, object, &device->hardware);
		add_setup(writer, object, &device->setup);
		add_raw(writer, object, &device->values);
		if (writer->is_brief) {
			drop_if_empty(object, "saturated");
			drop_if_empty(object, "unavailable");
		}
		ports = ADD(object, "ports", array);
		FOR_EACH(port, device->ports, device->port_count)
			add_port(writer, ADD(ports, NULL, object), port);
	}
}

int hwcnt_snapshot_save(const struct hwcnt_snapshot *snapshot, FILE *file, unsigned int flags)
{
	struct writer writer = { .is_difference = snapshot->is_difference,
				 .is_brief = flags & HWCNT_SAVE_BRIEF };
	json_object *root;
	int error;

	if (flags & ~(HWCNT_SAVE_ONE_LINE | HWCNT_SAVE_BRIEF))
		return -EINVAL;
	writer.is_one_line = flags & HWCNT_SAVE_ONE_LINE;
	root = json_object_new_object();
	add_header(&writer, root, snapshot);
	if (snapshot->is_sweep) {
		error = save_sweep(&writer, root, snapshot, file);
	} else {
		add_devices(&writer, root, snapshot);
		error = writer_print(&writer, root, file);
	}
	json_object_put(root);
	return error;
}
