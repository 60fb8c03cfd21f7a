// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Makes a snapshot of counts that the caller has. */
#include "model/snapshot.h"

static int fill_port(struct hwcnt_port *port, struct names *names, enum driver_id driver,
		     const struct hwcnt_reading *readings, size_t count)
{
	static const struct selection everything;

	FOR_EACH(reading, readings, count) {
		const struct name *name = names_add_raw(names, &everything, reading->name);
		struct hwcnt_value *value = name ? values_add_raw(&port->values, name) : NULL;

		if (!value)
			return -ENOMEM;
		value->value = value->reading = reading->value;
	}
	/* The table held no name before, and holds each once. */
	if (HASH_COUNT(names->raw) != count)
		return -EINVAL;
	values_seal(&port->values);
	values_classify(&port->values, driver);
	return values_derive_all(&port->values, NULL, driver, &everything, NULL);
}

static int fill(struct hwcnt_snapshot *snapshot, const char *name, const char *driver,
		const struct hwcnt_reading *readings, size_t count)
{
	struct hwcnt_device *device = snapshot_add_device(snapshot, name);
	struct hwcnt_port *port = device ? device_add_port(device, 1) : NULL;

	if (!port)
		return -ENOMEM;
	device->driver = driver_by_name(driver);
	device->driver_name = names_add_text(snapshot->names, driver);
	if (!device->driver_name)
		return -ENOMEM;
	snapshot_seal(snapshot);
	return fill_port(port, snapshot->names, device->driver, readings, count);
}

int hwcnt_snapshot_from_readings(const char *device, const char *driver,
				 const struct hwcnt_reading *readings, size_t count,
				 struct hwcnt_snapshot **snapshot)
{
	struct names *names = names_new();
	struct hwcnt_snapshot *made = names ? snapshot_new(names) : NULL;
	int error = made ? fill(made, device, driver, readings, count) : -ENOMEM;

	names_release(names);
	if (error)
		hwcnt_snapshot_free(made);
	else
		*snapshot = made;
	return error;
}
