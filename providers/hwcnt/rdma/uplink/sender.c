// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Packets leave through raw IP sockets, so the host's stack finds the route and the next hop's MAC,
 * and holds the first packets meanwhile. It changes nothing that the ICRC covers: the IPv4 id stays
 * 0, since the packet may not be fragmented.
 *
 * Each destination has a socket of its own, so one that does not answer ARP fills only that.
 */
#include <netinet/in.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "state.h"
#include "util/container.h"

/*
 * The kernel doubles this. It is then still below unres_qlen_bytes, beyond which the oldest packets
 * that wait for a neighbour are dropped, and below what an interface's queue holds.
 */
#define SEND_BUFFER (80 << 10)
/* All of the run's other packets wait as long. */
#define PATIENCE_MS 50
#define IPV4_OFFSET 12

union socket_address {
	struct sockaddr any;
	struct sockaddr_in ipv4;
	struct sockaddr_in6 ipv6;
};

static union socket_address socket_address(const union hwcnt_address *address, bool is_ipv6)
{
	union socket_address result = { .ipv6.sin6_family = is_ipv6 ? AF_INET6 : AF_INET };

	if (is_ipv6)
		memcpy(&result.ipv6.sin6_addr, address, sizeof(result.ipv6.sin6_addr));
	else
		memcpy(&result.ipv4.sin_addr, address->bytes + IPV4_OFFSET, sizeof(struct in_addr));
	return result;
}

/* The source is bound since rules may choose the route by it. Returns -1 if that cannot be done. */
static int open_socket(const struct hwcnt_route *route, unsigned int interface)
{
	const union socket_address source = socket_address(&route->source, route->is_ipv6);
	int fd = socket(source.any.sa_family, SOCK_RAW | SOCK_NONBLOCK | SOCK_CLOEXEC, IPPROTO_RAW);
	const int size = SEND_BUFFER;

	if (fd < 0)
		return -1;
	if (setsockopt(fd, SOL_SOCKET, SO_BINDTOIFINDEX, &interface, sizeof(interface)) ||
	    setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &size, sizeof(size)) ||
	    bind(fd, &source.any, sizeof(source))) {
		close(fd);
		return -1;
	}
	return fd;
}

static struct outlet *find_outlet(struct sender *sender, const struct hwcnt_route *route)
{
	struct outlet *outlet;
	int fd;

	for (outlet = sender->outlets; outlet < sender->outlets + MOST_OUTLETS; outlet++)
		if (outlet->is_open &&
		    !memcmp(&outlet->destination, &route->destination,
			    sizeof(route->destination)) &&
		    !memcmp(&outlet->source, &route->source, sizeof(route->source)))
			return outlet;
	fd = open_socket(route, sender->interface);
	if (fd < 0)
		return NULL;
	outlet = &sender->outlets[sender->next_replaced++ % MOST_OUTLETS];
	if (outlet->is_open)
		close(outlet->socket);
	*outlet = (struct outlet){ route->source, route->destination, fd, .is_open = true };
	return outlet;
}

/*
 * Waiting for the link holds the senders back, whose rings fill. A packet that has no route, or is
 * above the MTU, is lost as it would be on a network.
 */
static void send_packet(struct roce_uplink *uplink, const struct hwcnt_route *route, const u8 *ip,
			u32 size)
{
	const union socket_address to = socket_address(&route->destination, route->is_ipv6);
	struct outlet *outlet = find_outlet(CONTAINER_OF(uplink, struct sender, uplink), route);

	if (!outlet)
		return;
	while (sendto(outlet->socket, ip, size, 0, &to.any, sizeof(to)) < 0) {
		struct pollfd room = { .fd = outlet->socket, .events = POLLOUT };

		if ((errno != EAGAIN && errno != ENOBUFS) || outlet->is_stalled)
			return;
		outlet->is_stalled = true;
		poll(&room, 1, PATIENCE_MS);
	}
	outlet->is_stalled = false;
}

void sender_init(struct sender *sender, unsigned int interface)
{
	sender->uplink.send = send_packet;
	sender->interface = interface;
}
