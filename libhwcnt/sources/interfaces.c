// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#include "base/file.h"
#include "ethtool.h"
#include "interfaces.h"
#include "model/members.h"

/* The most that the bonding driver lists. */
#define MEMBERS_SIZE 4096

static const char *net_path(const struct scan *scan, const char *netdev, const char *file,
			    char path[PATH_MAX])
{
	snprintf(path, PATH_MAX, "%s/class/net/%s/%s",
		 scan->reader->sysfs ? scan->reader->sysfs : "/sys", netdev, file);
	return path;
}

static bool read_list(const struct scan *scan, const char *netdev, const char *file,
		      char list[MEMBERS_SIZE])
{
	char path[PATH_MAX];

	return read_file_start(net_path(scan, netdev, file, path), list, MEMBERS_SIZE);
}

static void add_member(struct scan *scan, struct members *members, const char *name)
{
	struct member *member;

	if (strlen(name) >= sizeof(member->name) || strchr(name, '/'))
		return;
	member = scan_check_memory(scan, APPEND(members->members, members->count));
	if (member)
		stpcpy(member->name, name);
}

/* That is so if the card could not take the bond over. */
static bool has_own_device(const struct scan *scan, const char *netdev)
{
	char path[PATH_MAX], file[sizeof("device/infiniband/") + NAME_MAX];

	snprintf(file, sizeof(file), "device/infiniband/%s", scan->device->name);
	return !access(net_path(scan, netdev, "device/infiniband", path), F_OK) &&
	       access(net_path(scan, netdev, file, path), F_OK);
}

static int compare_members(const void *a, const void *b)
{
	return strcmp(((const struct member *)a)->name, ((const struct member *)b)->name);
}

/* An interface is made as a bond, or never becomes one. */
static bool read_own_members(struct scan *scan, const struct hwcnt_port *port,
			     char list[MEMBERS_SIZE])
{
	struct scope_history *history =
		scan_check_memory(scan, history_scope(scan->history, PORT_SCOPE(port->number)));

	if (!history)
		return false;
	if (port->ifindex && port->ifindex == history->plain_ifindex &&
	    !strcmp(port->netdev, history->plain_name))
		return false;
	history->plain_ifindex = 0;
	/* A bond with no members has an empty file, which leaves errno alone. */
	errno = 0;
	if (read_list(scan, port->netdev, "bonding/slaves", list))
		return true;
	if (errno == ENOENT && strlen(port->netdev) < sizeof(history->plain_name)) {
		history->plain_ifindex = port->ifindex;
		stpcpy(history->plain_name, port->netdev);
	}
	return false;
}

static void find_bond_members(struct scan *scan, const struct hwcnt_port *port,
			      struct members *members)
{
	const struct driver *driver = drivers[scan->device->driver];
	char list[MEMBERS_SIZE], *rest;
	bool is_bond = read_own_members(scan, port, list);

	if (!is_bond && !(driver->spans_bonds && port_shared_values(scan->device, port) &&
			  read_list(scan, port->netdev, "master/bonding/slaves", list)))
		return;
	for (char *name = strtok_r(list, " \n", &rest); name; name = strtok_r(NULL, " \n", &rest))
		if (!driver->spans_bonds || !has_own_device(scan, name))
			add_member(scan, members, name);
	if (members->count)
		qsort(members->members, members->count, sizeof(*members->members), compare_members);
}

static char *join_names(const struct members *members)
{
	char list[MEMBERS_SIZE] = "", *end = list;

	FOR_EACH(member, members->members, members->count)
		end = stpcpy(stpcpy(end, end > list ? " " : ""), member->name);
	return escaped_copy(list);
}

/* A sum that lacked a member would pass for the whole, so one failure costs them all. */
static void forget_readings(struct members *members)
{
	FOR_EACH(member, members->members, members->count)
		member->values.count = member->values.raw_count = 0;
}

static void add_up(const struct scan_scope *scope, struct members *members)
{
	struct scan *scan = scope->scan;

	scan->out_of_memory |=
		!members_add_up(members, scan->history, scope->number, scope->values);
	forget_readings(members);
}

static void read_statistics(const struct scan_scope *scope, struct members *members,
			    bool with_physical)
{
	const struct name *name = scan_name(scope->scan, ETHTOOL_COUNTERS);
	const char *skipped = scope_should_skip(scope, name);
	int error = 0;

	if (skipped) {
		scope_add_unavailable(scope, name, skipped);
		return;
	}
	for (size_t i = 0; i < members->count && !error; i++) {
		struct member *member = &members->members[i];

		error = ethtool_read(
			&(struct scan_scope){ scope->scan, &member->values, scope->number },
			member->name, with_physical);
	}
	if (error) {
		scope_fail(scope, name, error_reason(error));
		forget_readings(members);
	} else {
		scope_note(scope, name, NULL);
		add_up(scope, members);
	}
}

static void read_carrier(const struct scan_scope *scope, struct members *members)
{
	struct scan *scan = scope->scan;
	const struct name *name = scan_found_counter(scan, NET_COUNTERS, CARRIER_DOWNS);
	char path[PATH_MAX], text[TEXT_FILE_SIZE];
	uint64_t downs;

	if (!name)
		return;
	FOR_EACH(member, members->members, members->count) {
		if (read_text_file(AT_FDCWD, net_path(scan, member->name, CARRIER_DOWNS, path),
				   text) ||
		    !parse_decimal(text, &downs))
			return;
		scope_add(&(struct scan_scope){ scan, &member->values, scope->number }, name,
			  downs);
	}
	add_up(scope, members);
}

/* A physical port is called p0, and a function's representor pf0vf1 or the like. */
static enum role read_role(const struct scan *scan, const char *netdev)
{
	char path[PATH_MAX], text[TEXT_FILE_SIZE];

	if (read_text_file(AT_FDCWD, net_path(scan, netdev, "phys_port_name", path), text))
		return ROLE_UNKNOWN;
	return extended_glob_matches("p+([0-9])", text) ? ROLE_UPLINK : ROLE_REPRESENTOR;
}

static bool read_net_file(const struct scan *scan, const char *netdev, const char *file,
			  char text[TEXT_FILE_SIZE])
{
	char path[PATH_MAX];

	return !read_text_file(AT_FDCWD, net_path(scan, netdev, file, path), text);
}

/* The carrier of an interface that was set down cannot be read. */
static enum interface_state read_state(const struct scan *scan, const char *netdev)
{
	char text[TEXT_FILE_SIZE];

	if (read_net_file(scan, netdev, "flags", text) && !(strtoul(text, NULL, 16) & IFF_UP))
		return INTERFACE_DISABLED;
	if (read_net_file(scan, netdev, "bonding_slave/mii_status", text) && !strcmp(text, "down"))
		return INTERFACE_NO_LINK;
	if (read_net_file(scan, netdev, "carrier", text))
		return strcmp(text, "0") ? INTERFACE_UP : INTERFACE_NO_LINK;
	return INTERFACE_UNKNOWN;
}

bool interface_read_number(const struct scan *scan, const char *netdev, const char *file,
			   uint64_t *number)
{
	char text[TEXT_FILE_SIZE];

	return read_net_file(scan, netdev, file, text) && parse_decimal(text, number);
}

bool interface_read_master(const struct scan *scan, const char *netdev, char master[IF_NAMESIZE])
{
	char path[PATH_MAX], target[PATH_MAX];
	ssize_t length = readlink(net_path(scan, netdev, "master", path), target, PATH_MAX - 1);

	if (length <= 0)
		return false;
	target[length] = '\0';
	return snprintf(master, IF_NAMESIZE, "%s", basename(target)) < IF_NAMESIZE;
}

bool interface_has_device(const struct scan *scan, const char *netdev)
{
	char path[PATH_MAX];

	return !access(net_path(scan, netdev, "device", path), F_OK);
}

bool interface_hears_arp(const struct scan *scan, const char *netdev)
{
	char text[TEXT_FILE_SIZE];

	return read_state(scan, netdev) == INTERFACE_UP &&
	       read_net_file(scan, netdev, "flags", text) &&
	       !(strtoul(text, NULL, 16) & (IFF_NOARP | IFF_LOOPBACK));
}

static void read_links(struct scan *scan, const struct members *members, struct hwcnt_port *port)
{
	FOR_EACH(member, members->members, members->count) {
		struct interface *interface;
		char text[TEXT_FILE_SIZE];
		uint64_t mbps;

		/* Its own port tells of its link. */
		if (port->bond_members && has_own_device(scan, member->name))
			continue;
		interface =
			scan_check_memory(scan, APPEND(port->interfaces, port->interface_count));
		if (!interface)
			return;
		interface->name = scan_keep_text(scan, member->name);
		if (!interface->name) {
			port->interface_count--;
			continue;
		}
		interface->state = read_state(scan, member->name);
		if (interface->state == INTERFACE_UP && members->count > 1 &&
		    read_net_file(scan, member->name, "speed", text) &&
		    parse_decimal(text, &mbps) && mbps < UINT32_MAX)
			interface->rate_bps = mbps * 1000000;
	}
}

void interfaces_read(const struct scan_scope *scope, struct hwcnt_port *port)
{
	struct scan *scan = scope->scan;
	bool is_ethernet = port->link_layer && !strcmp(port->link_layer, "Ethernet");
	struct members members = {};

	if (device_is_switch(scan->device))
		port->role = read_role(scan, port->netdev);
	find_bond_members(scan, port, &members);
	if (members.count)
		port->bond_members = scan_check_memory(scan, join_names(&members));
	else
		add_member(scan, &members, port->netdev);
	/* Netlink does not tell the link layer. InfiniBand has its errors in the PMA. */
	if (scan->reader->origins & HWCNT_FROM_ETHTOOL)
		read_statistics(scope, &members, is_ethernet || !port->link_layer);
	if (is_ethernet)
		read_carrier(scope, &members);
	/* An active port with one interface has nothing to learn from it. */
	if (scan->reader->origins & HWCNT_FROM_HARDWARE && is_ethernet &&
	    (port->bond_members || !port_is_active(port)))
		read_links(scan, &members, port);
	members_free(&members);
}
