// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "cards.h"

bool port_is_active(const struct hwcnt_port *port)
{
	return port->state && starts_with(port->state, "ACTIVE");
}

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
	return !device->hardware.is_virtual && device->driver != DRIVER_hwcnt &&
	       device->driver != DRIVER_rxe;
}

static bool are_twins(const struct hwcnt_port *a, const struct hwcnt_port *b)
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
		return !strncmp(first->pci_address, second->pci_address,
				strcspn(first->pci_address, ".") + 1);
	return a == b || (first->system_guid && are_alike(first->system_guid, second->system_guid));
}

static uint64_t measure(const struct hwcnt_port *port, bool by_width)
{
	return by_width ? port->lanes : port->rate_bps;
}

/* Goes through the distinct values, from the highest down. */
static uint64_t commonest(const struct hwcnt_port *port, bool by_width)
{
	uint64_t best = 0, ceiling = UINT64_MAX;
	size_t best_count = 0;

	while (ceiling) {
		uint64_t highest = 0;
		size_t count = 0;

		FOR_EACH_PORT(other, port->device->snapshot) {
			uint64_t value = measure(other, by_width);

			if (value >= ceiling || value < highest || !port_is_active(other) ||
			    !are_twins(port, other))
				continue;
			count = value == highest ? count + 1 : 1;
			highest = value;
		}
		if (highest && count > best_count) {
			best = highest;
			best_count = count;
		}
		ceiling = highest;
	}
	return best;
}

struct norm find_norm(struct norms *known, const struct hwcnt_port *port)
{
	struct norm norm, *kept;

	if (!is_card(port->device))
		return (struct norm){};
	FOR_EACH(each, known->norms, known->count)
		if (are_twins(each->example, port))
			return *each;
	norm = (struct norm){ port, commonest(port, false), commonest(port, true) };
	kept = APPEND(known->norms, known->count);
	if (kept)
		*kept = norm;
	return norm;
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

bool card_lacks_ports(const struct hwcnt_port *port)
{
	size_t cards = 0, better = 0, active;
	bool is_first;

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
