// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * What the connection manager asks about the host's network. A device that has an interface has
 * that one's addresses. One that has none takes any of the host's, since programs that are meant
 * for a cluster use the address of the host's name.
 */
#include <errno.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netinet/in.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <hwcnt/qp.h>

#include "hwcnt_environment.h"
#include "hwcnt_sysfs.h"
#include "server.h"

#define IPV4_OFFSET 12
#define ROCE_UDP_PORT 4791

union socket_address {
	struct sockaddr any;
	struct sockaddr_in ipv4;
	struct sockaddr_in6 ipv6;
};

static unsigned int own_interface(void)
{
	return strtoul(getenv(HWCNT_ENV_INTERFACE) ?: "", NULL, 10);
}

static bool read_address(const struct sockaddr *from, union hwcnt_address *address)
{
	if (from && from->sa_family == AF_INET) {
		*address = (union hwcnt_address){ .bytes = { [10] = 0xff, [11] = 0xff } };
		memcpy(address->bytes + IPV4_OFFSET, &((const struct sockaddr_in *)from)->sin_addr,
		       sizeof(struct in_addr));
		return true;
	}
	if (!from || from->sa_family != AF_INET6)
		return false;
	memcpy(address, &((const struct sockaddr_in6 *)from)->sin6_addr, sizeof(*address));
	return true;
}

int host_claim_address(const union hwcnt_address *address)
{
	unsigned int interface = own_interface();
	int error = EADDRNOTAVAIL;
	struct ifaddrs *all;

	if (run_find_gid(run_get(), address) >= 0)
		return 0;
	if (getifaddrs(&all))
		return errno;
	for (const struct ifaddrs *each = all; each && error; each = each->ifa_next) {
		union hwcnt_address found;

		if (read_address(each->ifa_addr, &found) && !memcmp(&found, address, sizeof(found)))
			error = !interface || if_nametoindex(each->ifa_name) == interface ? 0 :
											    ENODEV;
	}
	freeifaddrs(all);
	if (error)
		return error;
	if (!run_add_gid(run_get(), address))
		return ENOSPC;
	sysfs_add_last_gid(run_get(), interface);
	return 0;
}

/* Connecting a UDP socket looks up the route, and sends nothing. */
int host_find_source(const union hwcnt_address *destination, u32 scope, union hwcnt_address *source)
{
	union socket_address address = {};
	socklen_t size = sizeof(address);
	int fd, error = 0;

	if (!run_get()->has_uplink)
		return ENETUNREACH;
	if (run_address_is_ipv4(destination)) {
		address.ipv4.sin_family = AF_INET;
		memcpy(&address.ipv4.sin_addr, destination->bytes + IPV4_OFFSET,
		       sizeof(struct in_addr));
	} else {
		address.ipv6.sin6_family = AF_INET6;
		address.ipv6.sin6_scope_id = scope ?: own_interface();
		memcpy(&address.ipv6.sin6_addr, destination, sizeof(*destination));
	}
	address.ipv4.sin_port = htons(ROCE_UDP_PORT);
	fd = socket(address.any.sa_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	if (fd < 0)
		return errno;
	if (connect(fd, &address.any, size) || getsockname(fd, &address.any, &size))
		error = errno;
	close(fd);
	read_address(&address.any, source);
	return error;
}

/* Only a live interface limits the device. Any socket can ask, and standard input is one. */
u8 host_path_mtu(void)
{
	struct ifreq request = {};

	if (!run_get()->has_uplink || !if_indextoname(own_interface(), request.ifr_name) ||
	    ioctl(STDIN_FILENO, SIOCGIFMTU, &request))
		return hwcnt_roce_mtu_within(UINT16_MAX);
	return hwcnt_roce_mtu_within(request.ifr_mtu);
}
