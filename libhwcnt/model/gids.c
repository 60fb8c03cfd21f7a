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

int port_address_rank(const struct hwcnt_port *port)
{
	const char *family = setup_text(&port->setup, ATTRIBUTE_gid_family, 0);

	if (!family || !strcmp(family, GID_FAMILY_NONE))
		return 0;
	return strcmp(family, GID_FAMILY_IPV4) ? 1 : 2;
}

bool port_may_be_set_up(const struct hwcnt_port *port)
{
	return port_address_rank(port) || !setup_find(&port->setup, ATTRIBUTE_gid_family, 0);
}
