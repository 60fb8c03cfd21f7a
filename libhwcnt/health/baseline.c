// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "baseline.h"
#include "cards.h"
#include "model/cables.h"
#include "model/gids.h"
#include "model/identity.h"

/* A GID's index holds for one boot. */
static bool has_first_gid_index(const struct hwcnt_port *port, const struct hwcnt_port *old)
{
	return setup_find(&port->setup, ATTRIBUTE_gid_index, 0) &&
	       (!setup_find(&old->setup, ATTRIBUTE_gid_index, 0) ||
		has_rebooted(old->device->snapshot, port->device->snapshot));
}

/* At a boot, a port may be active before its interface has an address and its MTU. */
static bool is_further_set_up(const struct hwcnt_port *port, const struct hwcnt_port *old)
{
	const struct attribute_value *mtu = port_roce_mtu(port), *old_mtu = port_roce_mtu(old);

	if (port->rate_bps < old->rate_bps || port->interface_count < old->interface_count)
		return false;
	if (port_address_rank(port) != port_address_rank(old))
		return port_address_rank(port) > port_address_rank(old);
	if (mtu && old_mtu && mtu->number != old_mtu->number)
		return mtu->number > old_mtu->number;
	return has_first_gid_index(port, old);
}

/* @old is NULL for a port that is new. */
static bool is_better(const struct hwcnt_port *port, const struct hwcnt_port *old)
{
	if (!old)
		return true;
	/* A cable that leads elsewhere now is a finding, so the first one stays. */
	if (port->attachment.peer_guid != old->attachment.peer_guid)
		return !old->attachment.peer_guid;
	if (port_is_active(port) != port_is_active(old))
		return port_is_active(port);
	return port_is_active(port) &&
	       (port->rate_bps > old->rate_bps || port->interface_count > old->interface_count ||
		is_further_set_up(port, old));
}

bool baseline_is_surpassed(const struct hwcnt_snapshot *baseline,
			   const struct hwcnt_snapshot *snapshot)
{
	if (has_rebooted(baseline, snapshot))
		return true;
	FOR_EACH(device, snapshot->devices, snapshot->device_count) {
		const struct hwcnt_device *old;

		/* Nothing is expected of a virtual function. */
		if (device->hardware.is_virtual)
			continue;
		old = find_same_device(baseline, device);
		if (!old || strcmp(old->name, device->name) != 0)
			return true;
		FOR_EACH(port, device->ports, device->port_count)
			if (!port_is_virtual(port) &&
			    is_better(port, hwcnt_device_find_port(old, port->number)))
				return true;
	}
	return false;
}

/* The texts of a snapshot go with it, so the baseline keeps its own. */
struct builder {
	struct hwcnt_snapshot *baseline;
	const struct hwcnt_snapshot *now;
	bool has_failed;
};

static void keep(struct builder *builder, const char **text)
{
	if (!*text)
		return;
	*text = names_add_text(builder->baseline->names, *text);
	builder->has_failed |= !*text;
}

static void add_port(struct builder *builder, struct hwcnt_device *device,
		     const struct hwcnt_port *original)
{
	struct hwcnt_port *port = device_copy_port(device, original);

	if (!port) {
		builder->has_failed = true;
		return;
	}
	builder->has_failed |=
		!setup_copy(&port->setup, &original->setup, builder->baseline->names);
	if (has_rebooted(original->device->snapshot, builder->now))
		setup_remove(&port->setup, ATTRIBUTE_gid_index);
	keep(builder, &port->state);
	keep(builder, &port->physical_state);
	keep(builder, &port->link_layer);
	FOR_EACH(each, original->interfaces, original->interface_count) {
		struct interface *interface = APPEND(port->interfaces, port->interface_count);

		if (!interface) {
			builder->has_failed = true;
			return;
		}
		*interface = *each;
		keep(builder, &interface->name);
	}
}

/* @old may be NULL. */
static void add_device(struct builder *builder, const struct hwcnt_device *original,
		       const struct hwcnt_device *old)
{
	struct hwcnt_device *device = snapshot_copy_device(builder->baseline, original);

	if (!device) {
		builder->has_failed = true;
		return;
	}
	/* A deadline can leave a device unread. */
	if (old && !original->port_count)
		device->hardware = old->hardware;
#define KEEP_TEXT(member) keep(builder, &device->hardware.member);
#define SKIP_NUMBER(member)
	HARDWARE_MEMBERS(KEEP_TEXT, SKIP_NUMBER)
	builder->has_failed |=
		!setup_copy(&device->setup, &original->setup, builder->baseline->names);
	keep(builder, &device->driver_name);
	keep(builder, &device->node.name);
	keep(builder, &device->node.description);
	device->node.silence = NULL;

	FOR_EACH(port, original->ports, original->port_count) {
		const struct hwcnt_port *earlier =
			old ? hwcnt_device_find_port(old, port->number) : NULL;

		/*
		 * A switchdev device has a port for each virtual function, for as long as that
		 * lasts.
		 */
		if (!port_is_virtual(port))
			add_port(builder, device, is_better(port, earlier) ? port : earlier);
	}
	if (!old)
		return;
	FOR_EACH(port, old->ports, old->port_count)
		if (!hwcnt_device_find_port(original, port->number))
			add_port(builder, device, port);
}

/* If another card has taken its name, a card goes by its PCI address. */
static void add_absent(struct builder *builder, const struct hwcnt_device *old,
		       const struct hwcnt_snapshot *snapshot)
{
	const struct hwcnt_device *namesake = hwcnt_snapshot_find_device(snapshot, old->name);
	const char *address = old->hardware.pci_address;
	struct hwcnt_device renamed = *old;

	if (namesake && (!address || are_on_one_card(old, namesake)))
		return;
	if (namesake)
		renamed.name = (char *)address;
	add_device(builder, &renamed, NULL);
}

struct hwcnt_snapshot *baseline_raise(const struct hwcnt_snapshot *baseline,
				      const struct hwcnt_snapshot *snapshot)
{
	struct names *names = names_new();
	struct builder builder = { .baseline = names ? snapshot_new(names) : NULL,
				   .now = snapshot };

	names_release(names);
	if (!builder.baseline)
		return NULL;
	builder.baseline->series = snapshot->series;
	builder.baseline->boot_id = snapshot->boot_id;
	keep(&builder, &builder.baseline->boot_id);
	FOR_EACH(device, snapshot->devices, snapshot->device_count)
		if (!device->hardware.is_virtual)
			add_device(&builder, device,
				   baseline ? find_same_device(baseline, device) : NULL);
	for (size_t i = 0; baseline && i < baseline->device_count; i++) {
		const struct hwcnt_device *old = &baseline->devices[i];

		if (!find_same_device(snapshot, old))
			add_absent(&builder, old, snapshot);
	}
	if (!builder.has_failed)
		snapshot_seal(builder.baseline);
	if (builder.has_failed || (snapshot->is_sweep && !cables_connect(builder.baseline))) {
		hwcnt_snapshot_free(builder.baseline);
		return NULL;
	}
	return builder.baseline;
}

int hwcnt_baseline_raise(struct hwcnt_snapshot **baseline, const struct hwcnt_snapshot *snapshot,
			 bool *is_raised)
{
	bool is_surpassed = !*baseline || baseline_is_surpassed(*baseline, snapshot);
	struct hwcnt_snapshot *raised;

	if (snapshot->is_difference)
		return -EINVAL;
	if (is_raised)
		*is_raised = is_surpassed;
	if (!is_surpassed)
		return 0;
	raised = baseline_raise(*baseline, snapshot);
	if (!raised)
		return -ENOMEM;
	hwcnt_snapshot_free(*baseline);
	*baseline = raised;
	return 0;
}
