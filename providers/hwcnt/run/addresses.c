// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The device's table of GIDs. */
#include <errno.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/param.h>

#include "hwcnt_run.h"

#define IPV4_OFFSET 12

const u8 run_default_mac[6] = { 0x02, 'h', 'w', 'c', 'n', 't' };
const u8 run_guid[8] = { 0x02, 'h', 'w', 0xff, 0xfd, 'c', 'n', 't' };

static const union hwcnt_address ipv4_prefix = { .bytes = { [10] = 0xff, [11] = 0xff } };

u32 run_count_gids(const struct run *run)
{
	u32 count = hwcnt_load_acquire(&run->gid_count);

	return MIN(count, RUN_GIDS);
}

bool run_add_gid(struct run *run, const union hwcnt_address *gid)
{
	u32 count = run_count_gids(run);

	/*
	 * An interface can have one address twice, with different prefixes. GID 0 is of another
	 * type.
	 */
	if (run_find_gid(run, gid) > 0)
		return true;
	if (count == RUN_GIDS)
		return false;
	run->gids[count] = *gid;
	hwcnt_store_release(&run->gid_count, count + 1);
	return true;
}

static void add_ipv4(struct run *run, struct in_addr address)
{
	union hwcnt_address gid = ipv4_prefix;

	memcpy(gid.bytes + IPV4_OFFSET, &address, sizeof(address));
	run_add_gid(run, &gid);
}

static void add_family(struct run *run, const struct ifaddrs *each, unsigned int interface,
		       sa_family_t family)
{
	union hwcnt_address gid;

	for (; each; each = each->ifa_next) {
		/* A label such as eth0:1 gives the index of its interface too. */
		if (!each->ifa_addr || each->ifa_addr->sa_family != family ||
		    if_nametoindex(each->ifa_name) != interface)
			continue;
		if (family == AF_INET) {
			add_ipv4(run, ((const struct sockaddr_in *)each->ifa_addr)->sin_addr);
		} else {
			memcpy(&gid, &((const struct sockaddr_in6 *)each->ifa_addr)->sin6_addr,
			       sizeof(gid));
			run_add_gid(run, &gid);
		}
	}
}

int run_set_addresses(struct run *run, unsigned int interface, const u8 mac[6])
{
	const union hwcnt_address link_local = { .bytes = { 0xfe, 0x80, [8] = mac[0] ^ 0x02, mac[1],
							    mac[2], 0xff, 0xfe, mac[3], mac[4],
							    mac[5] } };
	struct ifaddrs *all;

	memcpy(run->mac, mac, sizeof(run->mac));
	run->gid_count = 0;
	run_add_gid(run, &link_local);
	if (!interface) {
		add_ipv4(run, (struct in_addr){ htonl(INADDR_LOOPBACK) });
		return 0;
	}
	if (getifaddrs(&all))
		return errno;
	add_family(run, all, interface, AF_INET);
	add_family(run, all, interface, AF_INET6);
	freeifaddrs(all);
	return 0;
}

bool run_get_gid(const struct run *run, u32 index, union hwcnt_address *gid)
{
	if (index >= run_count_gids(run))
		return false;
	*gid = run->gids[index];
	return true;
}

int run_find_gid(const struct run *run, const union hwcnt_address *address)
{
	int index = (int)run_count_gids(run) - 1;

	while (index >= 0 && memcmp(&run->gids[index], address, sizeof(*address)) != 0)
		index--;
	return index;
}

bool run_address_is_ipv4(const union hwcnt_address *address)
{
	return !memcmp(address, &ipv4_prefix, IPV4_OFFSET);
}
