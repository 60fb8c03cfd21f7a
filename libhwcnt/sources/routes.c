// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <fcntl.h>
#include <limits.h>
#include <net/if.h>

#include "addresses.h"
#include "base/file.h"
#include "interfaces.h"
#include "model/gids.h"
#include "recording.h"
#include "routes.h"

#define RP_FILTER_STRICT 1

/* What is known of an address. It is read only for those of GIDs, and others in their subnets. */
struct station {
	const struct local_address *local; /* NULL until it has been read */
	char name[IF_NAMESIZE];
	unsigned int vrf; /* its ifindex, or 0 */
	uint64_t iflink;
	struct route route; /* to its subnet */
	bool has_arp_settings;
	bool hears_arp;
	uint64_t arp_ignore;
	bool checks_route; /* and answers only if the route from the address leaves by it */
};

struct survey {
	struct scan *scan;
	struct addresses addresses;
	struct station *stations; /* one for each address */
};

/* An interface with an address has a master only in a VRF, or by mistake. */
static unsigned int find_vrf(const struct scan *scan, const char *name)
{
	char master[IF_NAMESIZE];

	return interface_read_master(scan, name, master) ? if_nametoindex(master) : 0;
}

static struct station *find_station(struct survey *survey, const struct local_address *local)
{
	struct station *station = &survey->stations[local - survey->addresses.locals];

	if (station->local)
		return station;
	station->local = local;
	if (!if_indextoname(local->ifindex, station->name))
		return station;
	station->vrf = find_vrf(survey->scan, station->name);
	interface_read_number(survey->scan, station->name, "iflink", &station->iflink);
	station->route = route_to_subnet(&survey->addresses, local, station->vrf);
	return station;
}

/* The greater of the interface's setting and that for all is in effect. */
static bool read_setting(const char *interface, const char *name, uint64_t *value)
{
	const char *scopes[] = { "all", interface };
	char path[PATH_MAX], text[TEXT_FILE_SIZE];
	uint64_t number;

	*value = 0;
	FOR_EACH(scope, scopes, ARRAY_SIZE(scopes)) {
		snprintf(path, sizeof(path), "/proc/sys/net/ipv4/conf/%s/%s", *scope, name);
		if (read_text_file(AT_FDCWD, path, text) || !parse_decimal(text, &number))
			return false;
		if (number > *value)
			*value = number;
	}
	return true;
}

static void read_arp_settings(struct scan *scan, struct station *station)
{
	uint64_t arp_filter, rp_filter;

	if (station->has_arp_settings)
		return;
	if (!read_setting(station->name, "arp_ignore", &station->arp_ignore) ||
	    !read_setting(station->name, "arp_filter", &arp_filter) ||
	    !read_setting(station->name, "rp_filter", &rp_filter)) {
		record_skipped(scan, "ARP settings", "/proc/sys/net cannot be read");
		return;
	}
	station->has_arp_settings = true;
	station->hears_arp = interface_hears_arp(scan, station->name);
	station->checks_route = arp_filter || rp_filter == RP_FILTER_STRICT;
}

/* Whether the interface of @station answers a request for the address of @other. */
static bool answers_for(const struct station *station, const struct station *other)
{
	if (!station->hears_arp || station->arp_ignore == 1 || station->arp_ignore == 2 ||
	    station->arp_ignore == 8)
		return false;
	return !station->checks_route || other->route.ifindex == station->local->ifindex;
}

/* The two ends of a veth pair reach only each other, so neither can take the other's traffic. */
static bool are_joined(const struct station *a, const struct station *b)
{
	return a->iflink == b->local->ifindex && b->iflink == a->local->ifindex;
}

static bool is_of_any_port(const struct hwcnt_snapshot *snapshot, const char *interface)
{
	FOR_EACH(device, snapshot->devices, snapshot->device_count)
		FOR_EACH(port, device->ports, device->port_count)
			if (port_has_gid_on(port, interface))
				return true;
	return false;
}

static void record_sharing(struct survey *survey, const struct record *row,
			   const struct hwcnt_port *port, struct station *own)
{
	FOR_EACH(local, survey->addresses.locals, survey->addresses.count) {
		struct station *other;

		if (local->ifindex == own->local->ifindex ||
		    !subnet_contains(own->local, &local->ip) ||
		    !subnet_contains(local, &own->local->ip))
			continue;
		other = find_station(survey, local);
		if (!*other->name || other->vrf != own->vrf || are_joined(own, other) ||
		    port_has_gid_on(port, other->name))
			continue;
		record_text(row, ATTRIBUTE_routes_shared_with, other->name);
		read_arp_settings(survey->scan, own);
		read_arp_settings(survey->scan, other);
		if (own->has_arp_settings)
			record_number(row, ATTRIBUTE_routes_arp_ignore, (double)own->arp_ignore);
		if (other->hears_arp && answers_for(own, other))
			record_text(row, ATTRIBUTE_routes_answers_for, other->name);
		if (answers_for(other, own) && !is_of_any_port(survey->scan->snapshot, other->name))
			record_text(row, ATTRIBUTE_routes_answered_by, other->name);
	}
}

static bool leaves_by_other_end(struct survey *survey, const struct station *own)
{
	FOR_EACH(local, survey->addresses.locals, survey->addresses.count)
		if (local->ifindex == own->route.ifindex && local->ifindex != own->local->ifindex)
			return are_joined(own, find_station(survey, local));
	return false;
}

static void record_main_route(struct survey *survey, struct hwcnt_port *port,
			      const struct local_address *local)
{
	const struct record record = { survey->scan, &port->setup, 0 };
	const struct route route = route_to_next_subnet(&survey->addresses, local);

	record_text(&record, ATTRIBUTE_gid_subnet, subnet_format(local).chars);
	if (route.ifindex || route.is_unreachable)
		record_flag(&record, ATTRIBUTE_gid_is_routed,
			    route.has_gateway && route.ifindex == local->ifindex);
}

static void record_route(struct survey *survey, struct hwcnt_port *port, const struct roce_gid *gid)
{
	const struct local_address *local =
		addresses_find(&survey->addresses, gid->address, gid->interface);
	bool is_main = gid->index == setup_number(&port->setup, ATTRIBUTE_gid_index, 0);
	char name[IF_NAMESIZE];
	struct station *own;
	struct record row;

	if (!local) {
		if (is_main)
			record_skipped(survey->scan, "routes",
				       "a port's address is in another network namespace");
		return;
	}
	own = find_station(survey, local);
	row = record_new_row(survey->scan, &port->setup, GROUP_routes);
	record_text(&row, ATTRIBUTE_routes_source, gid->address);
	record_text(&row, ATTRIBUTE_routes_subnet, subnet_format(local).chars);
	record_text(&row, ATTRIBUTE_routes_interface, gid->interface);
	if (own->route.is_unreachable)
		record_flag(&row, ATTRIBUTE_routes_is_unreachable, true);
	else if (if_indextoname(own->route.ifindex, name) && !leaves_by_other_end(survey, own))
		record_text(&row, ATTRIBUTE_routes_leaves_by, name);
	if (local->ip.family == AF_INET)
		record_sharing(survey, &row, port, own);
	if (is_main)
		record_main_route(survey, port, local);
}

static bool has_any_address(const struct hwcnt_snapshot *snapshot)
{
	FOR_EACH(device, snapshot->devices, snapshot->device_count)
		FOR_EACH(port, device->ports, device->port_count)
			if (port_address_rank(port))
				return true;
	return false;
}

static void survey_device(struct survey *survey, struct hwcnt_device *device)
{
	struct roce_gid gid;

	FOR_EACH(port, device->ports, device->port_count)
		for (unsigned int row = 0; port_next_roce_gid(port, &row, &gid);)
			if (gid.interface && !scan_is_late(survey->scan))
				record_route(survey, port, &gid);
}

void routes_read(struct scan *scan)
{
	struct hwcnt_snapshot *snapshot = scan->snapshot;
	struct survey survey = { .scan = scan };

	if (!has_any_address(snapshot))
		return;
	if (!snapshot->is_of_this_host) {
		record_skipped(scan, "routes", "a sysfs tree has none");
		return;
	}
	if (addresses_open(scan, &survey.addresses)) {
		survey.stations = calloc(survey.addresses.count + 1, sizeof(*survey.stations));
		scan->out_of_memory |= !survey.stations;
	} else {
		record_skipped(scan, "routes", "the kernel does not list the addresses");
	}
	for (size_t i = 0; survey.stations && i < snapshot->device_count; i++)
		survey_device(&survey, &snapshot->devices[i]);
	free(survey.stations);
	addresses_close(&survey.addresses);
}
