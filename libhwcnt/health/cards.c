// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "cards.h"
#include "model/identity.h"

/* In switchdev mode, each port but the uplink stands for a function, and has no cable. */
bool port_is_virtual(const struct hwcnt_port *port)
{
	return port->device->hardware.is_virtual ||
	       (device_is_switch(port->device) && port_place(port->device, port) != ON_UPLINK);
}

bool has_unread_ports(const struct hwcnt_snapshot *snapshot)
{
	if (!snapshot->is_partial)
		return false;
	FOR_EACH(device, snapshot->devices, snapshot->device_count)
		if (!device->port_count && !device->has_more_ports)
			return true;
	FOR_EACH_PORT(port, snapshot)
		if (!port->state)
			return true;
	return false;
}

static bool are_alike(const char *a, const char *b)
{
	return a == b || (a && b && !strcmp(a, b));
}

/* A software device has the rate of whatever interface it is on. */
static bool is_card(const struct hwcnt_device *device)
{
	return !device->hardware.is_virtual && !device_is_software(device);
}

bool are_twins(const struct hwcnt_port *a, const struct hwcnt_port *b)
{
	const struct hwcnt_device *first = a->device, *second = b->device;

	return is_card(first) && is_card(second) && first->driver == second->driver &&
	       are_alike(a->link_layer, b->link_layer) &&
	       are_alike(first->hardware.board, second->hardware.board) &&
	       are_alike(first->hardware.model, second->hardware.model);
}

bool are_on_one_card(const struct hwcnt_device *a, const struct hwcnt_device *b)
{
	const struct hwcnt_hardware *first = &a->hardware, *second = &b->hardware;

	if (first->pci_address && second->pci_address)
		return are_one_pci_device(first->pci_address, second->pci_address);
	return a == b || (first->system_guid && are_alike(first->system_guid, second->system_guid));
}

static const char *pci_function(const struct hwcnt_device *device)
{
	const char *address = device->hardware.pci_address;

	return address ? strchr(address, '.') : NULL;
}

bool have_one_position(const struct hwcnt_port *a, const struct hwcnt_port *b)
{
	return a->number == b->number &&
	       are_alike(pci_function(a->device), pci_function(b->device));
}

bool is_peer(const struct norm *norm, const struct hwcnt_port *other)
{
	return port_is_active(other) && !port_is_virtual(other) &&
	       are_twins(norm->example, other) &&
	       (norm->is_of_other_positions || have_one_position(norm->example, other));
}

/* Finds the commonest rate, by going through the distinct ones from the highest down. */
static size_t find_commonest(struct norm *norm)
{
	uint64_t ceiling = UINT64_MAX;
	size_t most = 0, peers = 0;

	while (ceiling) {
		uint64_t highest = 0;
		uint32_t width = 0;
		size_t count = 0;

		FOR_EACH_PORT(other, norm->example->device->snapshot) {
			if (other->rate_bps >= ceiling || other->rate_bps < highest ||
			    !is_peer(norm, other))
				continue;
			if (other->rate_bps > highest)
				count = width = 0;
			highest = other->rate_bps;
			count++;
			if (other->lanes > width)
				width = other->lanes;
		}
		peers += count;
		if (highest && count > most) {
			most = count;
			norm->rate_bps = highest;
			norm->width = width;
			norm->tied_rate_bps = 0;
		} else if (count == most && count > 1) {
			norm->tied_rate_bps = highest;
		}
		ceiling = highest;
	}
	return peers;
}

struct norm find_norm(struct norms *known, const struct hwcnt_port *port)
{
	struct norm norm = { .example = port }, *kept;

	if (!is_card(port->device) || port_is_virtual(port))
		return (struct norm){};
	FOR_EACH(each, known->norms, known->count)
		if (are_twins(each->example, port) && have_one_position(each->example, port))
			return *each;
	if (find_commonest(&norm) < 2) {
		norm.is_of_other_positions = true;
		find_commonest(&norm);
	}
	kept = APPEND(known->norms, known->count);
	if (kept)
		*kept = norm;
	return norm;
}

bool card_has_active_port(const struct hwcnt_device *device)
{
	FOR_EACH_PORT(other, device->snapshot)
		if (port_is_active(other) && are_on_one_card(device, other->device))
			return true;
	return false;
}

/* Of the twins of @port on its card. Sets whether it is the first of them. */
static size_t count_active_on_card(const struct hwcnt_port *port, bool *is_first)
{
	const struct hwcnt_port *first = NULL;
	size_t active = 0;

	FOR_EACH_PORT(other, port->device->snapshot) {
		if (!are_on_one_card(port->device, other->device) || !are_twins(port, other))
			continue;
		first = first ?: other;
		active += port_is_active(other);
	}
	*is_first = first == port;
	return active;
}

static bool is_usually_active(const struct hwcnt_port *port)
{
	size_t twins = 0, active = 0;

	FOR_EACH_PORT(other, port->device->snapshot) {
		if (other == port || !are_twins(port, other) || !have_one_position(port, other))
			continue;
		twins++;
		active += port_is_active(other);
	}
	return 2 * active > twins;
}

bool card_lacks_ports(const struct hwcnt_port *port)
{
	size_t cards = 0, better = 0, active;
	bool is_first;

	if (!is_usually_active(port))
		return false;
	active = count_active_on_card(port, &is_first);
	FOR_EACH_PORT(other, port->device->snapshot) {
		bool has_more;

		/* The ports of one device are one card's, and a card in switchdev mode has many. */
		if (other > other_device->ports || !are_twins(port, other))
			continue;
		has_more = count_active_on_card(other, &is_first) > active;
		cards += is_first;
		better += is_first && has_more;
	}
	return 2 * better > cards;
}
