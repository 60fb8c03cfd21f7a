// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <arpa/inet.h>
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <unistd.h>

#include "base/file.h"
#include "gids.h"
#include "interfaces.h"
#include "model/gids.h"
#include "recording.h"

/* A new GID takes the first free slot, so a longer run of empty ones is nearly always the end. */
#define LONGEST_HOLE 16

/* The room that the kernel leaves for the headers of a packet. */
#define ROCE_HEADERS 96
#define SOFT_ROCE_HEADERS 80

#define CARD_INTERFACES "../../device/net"

enum slot {
	SLOT_ABSENT,
	SLOT_EMPTY,
	SLOT_UNREADABLE,
	SLOT_OTHER,
	SLOT_ROCE_V2,
	SLOT_ROCE_V2_IPV4,
};

static int read_entry(int port_fd, const char *directory, unsigned int index,
		      char text[TEXT_FILE_SIZE])
{
	char path[48];

	snprintf(path, sizeof(path), "%s/%u", directory, index);
	return read_text_file(port_fd, path, text);
}

/* InfiniBand keeps the subnet's prefix in an empty slot. */
static bool is_empty(const struct in6_addr *gid)
{
	return IN6_IS_ADDR_UNSPECIFIED(gid) ||
	       (IN6_IS_ADDR_LINKLOCAL(gid) && !gid->s6_addr32[2] && !gid->s6_addr32[3]);
}

static enum slot read_slot(struct scan *scan, int port_fd, struct hwcnt_port *port,
			   unsigned int index)
{
	char text[TEXT_FILE_SIZE];
	int error = read_entry(port_fd, "gids", index, text);
	struct in6_addr gid;
	struct record row;

	if (error == ENOENT)
		return SLOT_ABSENT;
	if (error == EINVAL)
		return SLOT_EMPTY;
	if (error || inet_pton(AF_INET6, text, &gid) != 1)
		return SLOT_UNREADABLE;
	if (is_empty(&gid))
		return SLOT_EMPTY;

	row = record_new_row(scan, &port->setup, GROUP_gids);
	if (IN6_IS_ADDR_V4MAPPED(&gid))
		inet_ntop(AF_INET, &gid.s6_addr32[3], text, sizeof(text));
	else
		inet_ntop(AF_INET6, &gid, text, sizeof(text));
	record_number(&row, ATTRIBUTE_gids_index, index);
	record_text(&row, ATTRIBUTE_gids_address, text);
	if (port_is_infiniband(port))
		return SLOT_OTHER;
	if (!read_entry(port_fd, "gid_attrs/ndevs", index, text))
		record_text(&row, ATTRIBUTE_gids_interface, text);
	if (read_entry(port_fd, "gid_attrs/types", index, text))
		return SLOT_UNREADABLE;
	record_text(&row, ATTRIBUTE_gids_type, text);
	if (strcmp(text, GID_TYPE_ROCE_V2) != 0)
		return SLOT_OTHER;
	return IN6_IS_ADDR_V4MAPPED(&gid) ? SLOT_ROCE_V2_IPV4 : SLOT_ROCE_V2;
}

static bool is_ethernet(const struct hwcnt_port *port)
{
	return port->link_layer && !strcmp(port->link_layer, "Ethernet");
}

/*
 * A port is blamed for an address that it lacks, so the table is read to its end until an IPv4 GID
 * is found. Returns whether the port has RoCE v2, and what was read shows its main GID.
 */
static bool read_table(struct scan *scan, int port_fd, struct hwcnt_port *port)
{
	bool can_be_blamed = is_ethernet(port) && port_is_active(port) &&
			     !scan->device->hardware.is_virtual && port->role != ROLE_REPRESENTOR;
	unsigned int longest_hole = is_ethernet(port) ? LONGEST_HOLE : 1, hole = 0;
	bool has_roce_v2 = false, has_ipv4 = false, is_whole = true;

	for (unsigned int index = 0; index < MAX_ROWS; index++) {
		enum slot slot;

		if (scan_is_late(scan))
			return false;
		slot = read_slot(scan, port_fd, port, index);
		is_whole &= slot != SLOT_UNREADABLE;
		has_roce_v2 |= slot >= SLOT_ROCE_V2;
		has_ipv4 |= slot == SLOT_ROCE_V2_IPV4;
		hole = slot >= SLOT_OTHER ? 0 : hole + 1;
		if (hole >= longest_hole && (has_ipv4 || !can_be_blamed || slot == SLOT_ABSENT))
			break;
	}
	if (!is_whole && can_be_blamed)
		record_skipped(scan, "GIDs", "an entry of a GID table cannot be read");
	return has_roce_v2 && is_whole;
}

/* IPv4 comes first, as in NCCL. The addresses of containers come and go, so they come last. */
static int preference(const struct hwcnt_port *port, const struct roce_gid *gid)
{
	bool is_own = port->netdev && gid->interface && !strcmp(port->netdev, gid->interface);

	return 1 + 2 * !strcmp(gid->family, GID_FAMILY_IPV4) + is_own;
}

static void record_main_gid(const struct record *record, const struct hwcnt_port *port)
{
	struct roce_gid gid, best = { .family = GID_FAMILY_NONE };
	int highest = 0;

	for (unsigned int row = 0; port_next_roce_gid(port, &row, &gid);) {
		if (preference(port, &gid) > highest) {
			highest = preference(port, &gid);
			best = gid;
		}
	}
	record_text(record, ATTRIBUTE_gid_family, best.family);
	if (!best.address)
		return;
	record_number(record, ATTRIBUTE_gid_index, best.index);
	record_text(record, ATTRIBUTE_gid_address, best.address);
	if (best.interface)
		record_text(record, ATTRIBUTE_gid_interface, best.interface);
}

/* Some drivers are known only by their counters. */
static enum driver_id driver_of(const struct scan *scan)
{
	if (scan->device->driver != DRIVER_UNKNOWN)
		return scan->device->driver;
	return driver_by_votes(scan->votes);
}

static int is_interface(const struct dirent *file)
{
	return file->d_name[0] != '.';
}

/* A copy of sysfs may have an interface only under its card, and no GID may name it. */
static bool read_mtu_under_card(const struct hwcnt_port *port, int port_fd, uint64_t *mtu)
{
	char path[PATH_MAX] = "", text[TEXT_FILE_SIZE];
	struct dirent **files = NULL;
	int count = scandirat(port_fd, CARD_INTERFACES, &files, is_interface, NULL);

	for (int i = 0; i < count; i++) {
		const char *name = files[i]->d_name;

		if (port->netdev ? !strcmp(name, port->netdev) : count == 1)
			snprintf(path, sizeof(path), CARD_INTERFACES "/%s/mtu", name);
		free(files[i]);
	}
	free(files);
	return *path && !read_text_file(port_fd, path, text) && parse_decimal(text, mtu);
}

static bool read_mtu(const struct scan *scan, const struct hwcnt_port *port, int port_fd,
		     uint64_t *mtu)
{
	const char *name = port->netdev ?: setup_text(&port->setup, ATTRIBUTE_gid_interface, 0);

	if (name && interface_read_number(scan, name, "mtu", mtu))
		return true;
	return !scan->snapshot->is_of_this_host && read_mtu_under_card(port, port_fd, mtu);
}

/*
 * Only a verbs context can ask for active_mtu, and making one takes commands to the firmware.
 * NaN if no packet fits.
 */
static double roce_mtu_within(const struct scan *scan, uint64_t mtu)
{
	unsigned int headers = driver_of(scan) == DRIVER_rxe ? SOFT_ROCE_HEADERS : ROCE_HEADERS;

	for (unsigned int payload = 4096; payload >= 256; payload /= 2)
		if (payload + headers <= mtu)
			return payload;
	return NAN;
}

/*
 * The connection manager takes the MTU of the interface that has the address. A smaller VLAN beside
 * a larger one may serve anything. One in a container cannot be read, and may have the name of one
 * of this host's cards.
 */
static void record_upper(const struct record *record, const struct hwcnt_port *port)
{
	const char *name = NULL;
	uint64_t mtu, largest = 0;
	struct roce_gid gid;

	for (unsigned int row = 0; port->netdev && port_next_roce_gid(port, &row, &gid);) {
		if (!gid.interface || !strcmp(gid.interface, port->netdev) ||
		    interface_has_device(record->scan, gid.interface))
			continue;
		if (interface_read_number(record->scan, gid.interface, "mtu", &mtu) &&
		    mtu > largest) {
			largest = mtu;
			name = gid.interface;
		}
	}
	if (!name)
		return;
	record_text(record, ATTRIBUTE_upper_name, name);
	record_number(record, ATTRIBUTE_upper_mtu, (double)largest);
	record_number(record, ATTRIBUTE_upper_roce_mtu, roce_mtu_within(record->scan, largest));
}

static void record_mtu(const struct record *record, const struct hwcnt_port *port, uint64_t mtu,
		       bool is_roce)
{
	record_number(record, ATTRIBUTE_interface_mtu, (double)mtu);
	if (!is_roce)
		return;
	record_number(record, ATTRIBUTE_interface_roce_mtu, roce_mtu_within(record->scan, mtu));
	record_upper(record, port);
}

/* These are the good reasons for a port to have no address. */
static void record_other_uses(const struct record *record, const struct hwcnt_port *port,
			      int port_fd)
{
	char text[TEXT_FILE_SIZE], master[IF_NAMESIZE];
	uint64_t functions;

	if (port->netdev && interface_read_master(record->scan, port->netdev, master))
		record_text(record, ATTRIBUTE_interface_master, master);
	if (!read_text_file(port_fd, "../../device/sriov_numvfs", text) &&
	    parse_decimal(text, &functions))
		record_flag(record, ATTRIBUTE_interface_has_functions, functions);
}

/* The kernel writes it in hexadecimal. It is 0 or 0xffff until a subnet manager assigns one. */
static void record_lid(const struct record *record, int port_fd)
{
	char text[TEXT_FILE_SIZE];
	unsigned long lid = read_text_file(port_fd, "lid", text) ? 0 : strtoul(text, NULL, 16);

	if (lid && lid != UINT16_MAX)
		record_number(record, ATTRIBUTE_infiniband_lid, (double)lid);
}

void gids_read(struct scan *scan, int port_fd, struct hwcnt_port *port)
{
	const struct record record = { scan, &port->setup, 0 };
	enum driver_id driver = driver_of(scan);
	bool has_roce_v2;
	uint64_t mtu;

	/* They only watch an interface, or borrow its addresses. */
	if (driver == DRIVER_hwcnt || driver == DRIVER_hwcnt_embedded)
		return;
	has_roce_v2 = read_table(scan, port_fd, port);
	if (has_roce_v2)
		record_main_gid(&record, port);
	if (has_roce_v2 && !port_address_rank(port))
		record_other_uses(&record, port, port_fd);
	if (port_is_infiniband(port))
		record_lid(&record, port_fd);
	/* An iWARP port has one GID, which is not of RoCE v2. */
	if (is_ethernet(port) && read_mtu(scan, port, port_fd, &mtu))
		record_mtu(&record, port, mtu,
			   has_roce_v2 || setup_rows(&port->setup, GROUP_gids) != 1);
	else if (has_roce_v2 && !scan->device->hardware.is_virtual)
		record_skipped(scan, "MTU", "a port's interface cannot be seen");
}
