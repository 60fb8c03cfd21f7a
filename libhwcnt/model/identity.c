// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "identity.h"

static bool differ(const char *a, const char *b)
{
	return a && b && strcmp(a, b) != 0;
}

static bool agree(const char *a, const char *b)
{
	return a && b && !strcmp(a, b);
}

/* A virtual function has a GUID of zeros until someone gives it one. */
static const char *known_guid(const char *guid)
{
	return guid && guid[strspn(guid, "0:")] ? guid : NULL;
}

static bool guids_differ(const struct hwcnt_hardware *a, const struct hwcnt_hardware *b)
{
	return differ(known_guid(a->node_guid), known_guid(b->node_guid)) ||
	       differ(known_guid(a->system_guid), known_guid(b->system_guid));
}

static bool is_same_function(const struct hwcnt_hardware *a, const struct hwcnt_hardware *b)
{
	if (guids_differ(a, b))
		return false;
	return agree(known_guid(a->node_guid), known_guid(b->node_guid)) ||
	       agree(a->pci_address, b->pci_address);
}

static bool is_same_series(const struct hwcnt_snapshot *a, const struct hwcnt_snapshot *b)
{
	return a->series && a->series == b->series;
}

static bool has_other_host_name(const struct hwcnt_snapshot *a, const struct hwcnt_snapshot *b)
{
	/* Containers have names of their own, and share the host's boot. */
	return differ(a->host, b->host) && !agree(a->boot_id, b->boot_id);
}

static bool share_a_guid(const struct hwcnt_hardware *a, const struct hwcnt_hardware *b)
{
	return agree(known_guid(a->node_guid), known_guid(b->node_guid)) ||
	       agree(known_guid(a->system_guid), known_guid(b->system_guid));
}

bool have_one_system_guid(const struct hwcnt_device *a, const struct hwcnt_device *b)
{
	return agree(known_guid(a->hardware.system_guid), known_guid(b->hardware.system_guid));
}

/* Hosts of one type have their cards at the same PCI addresses, so those prove nothing. */
static bool may_be_same(const struct hwcnt_device *a, const struct hwcnt_device *b)
{
	if (guids_differ(&a->hardware, &b->hardware))
		return false;
	return share_a_guid(&a->hardware, &b->hardware) ||
	       !has_other_host_name(a->snapshot, b->snapshot);
}

/* Of the devices that one reader has followed, through a change of name too. */
static const struct hwcnt_device *find_by_id(const struct hwcnt_snapshot *snapshot,
					     const struct hwcnt_device *namesake, uint64_t id)
{
	if (namesake && namesake->id == id)
		return namesake;
	FOR_EACH(other, snapshot->devices, snapshot->device_count)
		if (other->id == id)
			return other;
	return NULL;
}

const struct hwcnt_device *find_same_device(const struct hwcnt_snapshot *snapshot,
					    const struct hwcnt_device *device)
{
	const struct hwcnt_device *namesake = hwcnt_snapshot_find_device(snapshot, device->name);
	const struct hwcnt_device *found = NULL;

	if (snapshot->is_sweep)
		return namesake;
	if (device->id && is_same_series(snapshot, device->snapshot))
		found = find_by_id(snapshot, namesake, device->id);
	if (found)
		return found;
	if (namesake && !may_be_same(namesake, device))
		namesake = NULL;
	if (namesake && !differ(namesake->hardware.pci_address, device->hardware.pci_address))
		return namesake;
	FOR_EACH(other, snapshot->devices, snapshot->device_count)
		if (other->driver == device->driver && may_be_same(other, device) &&
		    is_same_function(&other->hardware, &device->hardware))
			return other;
	/* Firmware can number the PCI buses anew, which leaves the GUIDs alone. */
	return namesake && share_a_guid(&namesake->hardware, &device->hardware) ? namesake : NULL;
}

const struct hwcnt_port *find_same_port(const struct hwcnt_snapshot *snapshot,
					const struct hwcnt_port *port)
{
	const struct hwcnt_device *device =
		snapshot ? find_same_device(snapshot, port->device) : NULL;

	return device ? hwcnt_device_find_port(device, port->number) : NULL;
}

bool are_of_different_hosts(const struct hwcnt_snapshot *a, const struct hwcnt_snapshot *b)
{
	bool has_other_card = false;

	if (is_same_series(a, b))
		return false;
	FOR_EACH(device, a->devices, a->device_count) {
		const struct hwcnt_device *namesake = hwcnt_snapshot_find_device(b, device->name);

		FOR_EACH(other, b->devices, b->device_count)
			if (share_a_guid(&device->hardware, &other->hardware))
				return false;
		has_other_card |= namesake && guids_differ(&device->hardware, &namesake->hardware);
	}
	return has_other_card || has_other_host_name(a, b);
}

bool has_rebooted(const struct hwcnt_snapshot *before, const struct hwcnt_snapshot *after)
{
	if (before->boot_id && after->boot_id)
		return differ(before->boot_id, after->boot_id);
	return before->time_ns && before->time_ns < after->boot_time_ns;
}

bool are_one_pci_device(const char *a, const char *b)
{
	return a && b && !strncmp(a, b, strcspn(a, ".") + 1);
}
