// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "model/gids.h"
#include "network.h"
#include "twins.h"

static const struct diagnosis shared_subnet = {
	KIND_route_wrong, "host",
	"Interfaces in one subnet need arp_ignore=1 and arp_announce=2, and each a source rule ('ip rule') or a VRF."
};
static const struct diagnosis wrong_route = {
	KIND_route_wrong, "host",
	"Look at 'ip rule' and 'ip route show table all', and restore the interface's routes."
};

static void judge_route(const struct subject *subject, const struct hwcnt_port *port,
			unsigned int row)
{
	const struct setup *setup = &port->setup;
	const char *source = setup_text(setup, ATTRIBUTE_routes_source, row);
	const char *subnet = setup_text(setup, ATTRIBUTE_routes_subnet, row);
	const char *own = setup_text(setup, ATTRIBUTE_routes_interface, row);
	const char *leaves_by = setup_text(setup, ATTRIBUTE_routes_leaves_by, row);
	const char *answers_for = setup_text(setup, ATTRIBUTE_routes_answers_for, row);
	const char *answered_by = setup_text(setup, ATTRIBUTE_routes_answered_by, row);
	bool is_shared = setup_find(setup, ATTRIBUTE_routes_shared_with, row);

	if (!source || !subnet || !own)
		return;
	if (setup_flag(setup, ATTRIBUTE_routes_is_unreachable, row))
		report(subject, HWCNT_WARNING, &wrong_route, "there is no route from %s to %s",
		       source, subnet);
	else if (leaves_by && !port_has_gid_on(port, leaves_by))
		report(subject, HWCNT_WARNING, is_shared ? &shared_subnet : &wrong_route,
		       "the route from %s to %s leaves by %s, and not by %s", source, subnet,
		       leaves_by, own);
	if (answers_for)
		report(subject, HWCNT_WARNING, &shared_subnet,
		       "%s shares %s with %s, and answers ARP for its address (arp_ignore is %g)",
		       own, subnet, answers_for,
		       setup_number(setup, ATTRIBUTE_routes_arp_ignore, row));
	if (answered_by)
		report(subject, HWCNT_WARNING, &shared_subnet,
		       "%s is in %s too, and its arp_ignore lets it answer ARP for %s", answered_by,
		       subnet, source);
}

void judge_routes(const struct subject *subject, const struct hwcnt_port *port)
{
	const char *subnet = setup_text(&port->setup, ATTRIBUTE_gid_subnet, 0);
	struct majority twins;

	for (unsigned int row = 0; row < setup_rows(&port->setup, GROUP_routes); row++)
		judge_route(subject, port, row);
	if (!subnet)
		return;
	twins = find_majority(port, ATTRIBUTE_gid_is_routed, NULL);
	if (twins.is_outvoted && twins.value->flag)
		report(subject, layout_severity(subject, &twins.layout), &wrong_route,
		       "no gateway leads from %s to the next subnet, while %zu ports like it have one%s",
		       subnet, twins.agreeing, layout_remark(subject, &twins.layout));
}
