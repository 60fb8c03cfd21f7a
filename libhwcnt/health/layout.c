// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <arpa/inet.h>

#include "layout.h"
#include "model/gids.h"

/* An address is apart if it is so many times as far from the twins' as those are spread. */
#define APART_IN_SPREADS 4

/* The IPv4 address, or the first half of the IPv6 one. Returns false if the port has none. */
static bool read_address(const struct hwcnt_port *port, uint64_t *number)
{
	const char *address = setup_text(&port->setup, ATTRIBUTE_gid_address, 0);
	bool is_ipv4 = port_address_rank(port) == HAS_IPV4;
	uint8_t bytes[sizeof(struct in6_addr)];

	if (!address || inet_pton(is_ipv4 ? AF_INET : AF_INET6, address, bytes) != 1)
		return false;
	*number = 0;
	for (int i = 0; i < (is_ipv4 ? 4 : 8); i++)
		*number = *number << 8 | bytes[i];
	return true;
}

static const char *subnet_of(const struct hwcnt_port *port)
{
	return setup_text(&port->setup, ATTRIBUTE_gid_subnet, 0);
}

static void add_subnet(struct layout *layout, const char *subnet)
{
	const char *own = subnet_of(layout->port);

	if (!own || !subnet)
		return;
	if (!layout->first_subnet)
		layout->first_subnet = subnet;
	layout->in_first_subnet += !strcmp(subnet, layout->first_subnet);
	layout->shares_subnet |= !strcmp(subnet, own);
	layout->with_other_prefix += strcmp(strchrnul(subnet, '/'), strchrnul(own, '/')) != 0;
}

void layout_add(struct layout *layout, const struct hwcnt_port *twin)
{
	const struct hwcnt_port *port = layout->port;
	const struct attribute_value *mtu = port_roce_mtu(port), *twins_mtu = port_roce_mtu(twin);
	enum address_rank rank = port_address_rank(port), twins_rank = port_address_rank(twin);
	uint64_t address;

	layout->twins++;
	layout->at_other_rate +=
		port->rate_bps && twin->rate_bps && twin->rate_bps != port->rate_bps;
	layout->with_other_mtu += mtu && twins_mtu && mtu->number != twins_mtu->number;
	layout->without_ipv4 += rank == HAS_IPV4 && twins_rank == ONLY_IPV6;
	if (rank != twins_rank || !read_address(twin, &address))
		return;
	add_subnet(layout, subnet_of(twin));
	if (!layout->addresses || address < layout->lowest)
		layout->lowest = address;
	if (!layout->addresses || address > layout->highest)
		layout->highest = address;
	layout->addresses++;
}

/* Rails are numbered in steps, so that each is about as near to the others as those are. */
static bool is_address_apart(const struct layout *layout)
{
	bool is_ipv4 = port_address_rank(layout->port) == HAS_IPV4;
	uint64_t own, distance;

	if (layout->addresses < layout->twins || !read_address(layout->port, &own))
		return false;
	if (own >= layout->lowest && own <= layout->highest)
		return false;
	distance = own < layout->lowest ? layout->lowest - own : own - layout->highest;
	/* One twin shows no step. The largest that is in use is that of the first number. */
	if (layout->addresses == 1)
		return distance >> (is_ipv4 ? 24 : 48) > 1;
	/* Where the subnets are unknown, so near an address may be in the twins'. */
	if (is_ipv4 && distance <= UINT8_MAX)
		return false;
	return distance / APART_IN_SPREADS > layout->highest - layout->lowest;
}

bool serves_other_network(const struct subject *subject, const struct layout *layout)
{
	struct other_hosts *hosts = subject->other_hosts;
	size_t all = layout->twins;
	int differences = (layout->at_other_rate == all) + (layout->with_other_mtu == all) +
			  (layout->without_ipv4 == all);

	if (!all || layout->shares_subnet || port_has_fallback_address(layout->port))
		return false;
	/* Each has causes of its own, so two at once are a design. */
	if (differences > 1)
		return true;
	if (layout->with_other_prefix == all || (all > 1 && layout->in_first_subnet == all))
		return true;
	/* Then the ports that talk to each other agree. */
	if (layout->with_other_mtu == all && hosts && hosts->have_same_mtu(hosts, layout->port))
		return true;
	return is_address_apart(layout);
}

enum hwcnt_severity layout_severity(const struct subject *subject, const struct layout *layout)
{
	return serves_other_network(subject, layout) ? HWCNT_NOTE : HWCNT_WARNING;
}

const char *layout_remark(const struct subject *subject, const struct layout *layout)
{
	return serves_other_network(subject, layout) ?
		       "; this port seems to serve another network" :
		       "";
}
