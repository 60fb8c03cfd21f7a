// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Keeps others from answering the packets that are meant for the run. */
#include <netinet/in.h>
#include <netinet/udp.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <linux/filter.h>

#include "state.h"

/* The server of a run that has just ended may still be there. */
#define PATIENCE_NS (2 * NS_PER_SECOND)
#define RETRY_US 5000

/* Two runs would have the same QP numbers. An abstract name belongs to the network namespace. */
static int take_name(int *fd, unsigned int interface)
{
	u64 deadline_ns = run_clock_ns() + PATIENCE_NS;
	struct sockaddr_un name = { .sun_family = AF_UNIX };
	int length = sprintf(name.sun_path + 1, "hwcnt-uplink-%u", interface);

	*fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (*fd < 0)
		return errno;
	while (bind(*fd, (struct sockaddr *)&name,
		    offsetof(struct sockaddr_un, sun_path) + 1 + length)) {
		if (errno != EADDRINUSE)
			return errno;
		if (run_clock_ns() > deadline_ns)
			return EBUSY;
		usleep(RETRY_US);
	}
	return 0;
}

/* With no socket on the port, the host would answer each packet with an ICMP error. */
static int discard_datagrams(int *fd, const struct sockaddr *address, socklen_t size,
			     unsigned int interface)
{
	struct sock_filter drop = BPF_STMT(BPF_RET | BPF_K, 0);
	const struct sock_fprog filter = { 1, &drop };
	const int on = 1;

	*fd = socket(address->sa_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	if (*fd < 0)
		return errno == EAFNOSUPPORT ? 0 : errno;
	if (setsockopt(*fd, SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof(filter)) ||
	    setsockopt(*fd, SOL_SOCKET, SO_BINDTOIFINDEX, &interface, sizeof(interface)))
		return errno;
	if (address->sa_family == AF_INET6 &&
	    (setsockopt(*fd, IPPROTO_IPV6, IPV6_V6ONLY, &on, sizeof(on)) ||
	     setsockopt(*fd, IPPROTO_UDP, UDP_NO_CHECK6_RX, &on, sizeof(on))))
		return errno;
	/* Soft-RoCE has the port on all interfaces, and is silent on those that are not its own. */
	return bind(*fd, address, size) && errno != EADDRINUSE ? errno : 0;
}

int claim_interface(struct claim *claim, unsigned int interface)
{
	const struct sockaddr_in ipv4 = { .sin_family = AF_INET, .sin_port = htons(ROCE_UDP_PORT) };
	const struct sockaddr_in6 ipv6 = { .sin6_family = AF_INET6, .sin6_port = ipv4.sin_port };
	int error;

	*claim = (struct claim){ -1, -1, -1 };
	error = take_name(&claim->name, interface);
	if (!error)
		error = discard_datagrams(&claim->ipv4, (const struct sockaddr *)&ipv4,
					  sizeof(ipv4), interface);
	if (!error)
		error = discard_datagrams(&claim->ipv6, (const struct sockaddr *)&ipv6,
					  sizeof(ipv6), interface);
	return error;
}

void claim_release(const struct claim *claim)
{
	close(claim->ipv6);
	close(claim->ipv4);
	close(claim->name);
}
