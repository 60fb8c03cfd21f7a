// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "gids.h"

bool port_next_roce_gid(const struct hwcnt_port *port, unsigned int *row, struct roce_gid *gid)
{
	const struct setup *setup = &port->setup;

	for (; *row < setup_rows(setup, GROUP_gids); ++*row) {
		const char *address = setup_text(setup, ATTRIBUTE_gids_address, *row);
		const char *type = setup_text(setup, ATTRIBUTE_gids_type, *row);
		double index = setup_number(setup, ATTRIBUTE_gids_index, *row);

		if (!address || starts_with(address, "fe80:") || !type ||
		    strcmp(type, GID_TYPE_ROCE_V2) != 0 || !(index >= 0 && index <= UINT16_MAX))
			continue;
		gid->index = (unsigned int)index;
		gid->address = address;
		gid->family = strchr(address, ':') ? GID_FAMILY_IPV6 : GID_FAMILY_IPV4;
		gid->interface = setup_text(setup, ATTRIBUTE_gids_interface, *row);
		++*row;
		return true;
	}
	return false;
}

bool port_has_gid_on(const struct hwcnt_port *port, const char *interface)
{
	unsigned int rows = setup_rows(&port->setup, GROUP_gids);

	for (unsigned int row = 0; row < rows; row++) {
		const char *name = setup_text(&port->setup, ATTRIBUTE_gids_interface, row);

		if (name && !strcmp(name, interface))
			return true;
	}
	return false;
}

enum address_rank port_address_rank(const struct hwcnt_port *port)
{
	const char *family = setup_text(&port->setup, ATTRIBUTE_gid_family, 0);

	if (!family || !strcmp(family, GID_FAMILY_NONE))
		return NO_ADDRESS;
	return strcmp(family, GID_FAMILY_IPV4) ? ONLY_IPV6 : HAS_IPV4;
}

bool is_fallback_address(const char *address)
{
	return address && starts_with(address, "169.254.");
}

bool port_has_fallback_address(const struct hwcnt_port *port)
{
	return is_fallback_address(setup_text(&port->setup, ATTRIBUTE_gid_address, 0));
}

bool port_has_own_address(const struct hwcnt_port *port)
{
	const char *interface = setup_text(&port->setup, ATTRIBUTE_gid_interface, 0);

	return interface && port->netdev && !strcmp(interface, port->netdev);
}

bool port_uses_upper(const struct hwcnt_port *port)
{
	return setup_find(&port->setup, ATTRIBUTE_upper_roce_mtu, 0) && !port_has_own_address(port);
}

const struct attribute_value *port_roce_mtu(const struct hwcnt_port *port)
{
	if (port_uses_upper(port))
		return setup_find(&port->setup, ATTRIBUTE_upper_roce_mtu, 0);
	return setup_find(&port->setup, ATTRIBUTE_interface_roce_mtu, 0);
}

bool port_may_be_set_up(const struct hwcnt_port *port)
{
	return port_address_rank(port) || !setup_find(&port->setup, ATTRIBUTE_gid_family, 0);
}
