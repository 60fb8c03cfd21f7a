// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/ioctl.h>

#include <linux/ethtool.h>
#include <linux/sockios.h>

#include "hwcnt_interface.h"

/* These requests go by name, which can change between the two calls. */
static int ask(int fd, unsigned int index, unsigned long command, struct ifreq *request)
{
	char asked[IFNAMSIZ] = "";

	for (;;) {
		struct ifreq named = { .ifr_ifindex = index };

		if (ioctl(fd, SIOCGIFNAME, &named))
			return errno;
		if (!strcmp(asked, named.ifr_name))
			return ENODEV;
		memcpy(asked, named.ifr_name, IFNAMSIZ);
		memcpy(request->ifr_name, asked, IFNAMSIZ);
		if (!ioctl(fd, command, request))
			return 0;
		if (errno != ENODEV)
			return errno;
	}
}

u32 interface_query_mtu(int fd, unsigned int index)
{
	struct ifreq request = {};

	return ask(fd, index, SIOCGIFMTU, &request) ? 0 : request.ifr_mtu;
}

static u32 query_speed(int fd, unsigned int index)
{
	struct ethtool_cmd settings = { .cmd = ETHTOOL_GSET };
	struct ifreq request = { .ifr_data = (char *)&settings };
	u32 speed = ask(fd, index, SIOCETHTOOL, &request) ? 0 : ethtool_cmd_speed(&settings);

	return speed == (u32)SPEED_UNKNOWN ? 0 : speed;
}

int interface_query_link(int fd, unsigned int index, struct hwcnt_link *link)
{
	struct ifreq flags = {}, address = {};

	link->mtu = interface_query_mtu(fd, index);
	if (!link->mtu || ask(fd, index, SIOCGIFFLAGS, &flags) ||
	    ask(fd, index, SIOCGIFHWADDR, &address))
		return ENODEV;
	if (address.ifr_hwaddr.sa_family != ARPHRD_ETHER &&
	    address.ifr_hwaddr.sa_family != ARPHRD_LOOPBACK)
		return EMEDIUMTYPE;
	link->enabled = !!(flags.ifr_flags & IFF_UP);
	link->running = !!(flags.ifr_flags & IFF_RUNNING);
	memcpy(link->mac, address.ifr_hwaddr.sa_data, sizeof(link->mac));
	link->speed_mbps = query_speed(fd, index);
	return 0;
}
