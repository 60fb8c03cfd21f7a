// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <arpa/inet.h>
#include <net/if.h>
#include <netlink/route/addr.h>

#include "addresses.h"
#include "netlink.h"

static unsigned int size_of(const struct ip_address *ip)
{
	return ip->family == AF_INET ? sizeof(struct in_addr) : sizeof(struct in6_addr);
}

static void add_local(struct scan *scan, struct addresses *addresses, struct rtnl_addr *entry)
{
	struct local_address local = { .ip.family = rtnl_addr_get_family(entry),
				       .prefix_length = rtnl_addr_get_prefixlen(entry),
				       .ifindex = rtnl_addr_get_ifindex(entry) };
	struct nl_addr *ip = rtnl_addr_get_local(entry);
	struct local_address *added;

	if (!ip || (local.ip.family != AF_INET && local.ip.family != AF_INET6) ||
	    nl_addr_get_len(ip) != size_of(&local.ip))
		return;
	memcpy(local.ip.bytes, nl_addr_get_binary_addr(ip), size_of(&local.ip));
	/* The prefix of a point-to-point address is that of its peer. */
	if (rtnl_addr_get_peer(entry))
		local.prefix_length = 8 * size_of(&local.ip);
	added = scan_check_memory(scan, APPEND(addresses->locals, addresses->count));
	if (added)
		*added = local;
}

bool addresses_open(struct scan *scan, struct addresses *addresses)
{
	struct nl_cache *cache;

	*addresses = (struct addresses){ .socket = scan_check_memory(scan, nl_socket_alloc()) };
	if (!addresses->socket)
		return false;
	nl_socket_disable_auto_ack(addresses->socket);
	if (nl_connect(addresses->socket, NETLINK_ROUTE) ||
	    rtnl_addr_alloc_cache(addresses->socket, &cache))
		return false;
	for (struct nl_object *each = nl_cache_get_first(cache); each;
	     each = nl_cache_get_next(each))
		add_local(scan, addresses, (struct rtnl_addr *)each);
	nl_cache_free(cache);
	return true;
}

void addresses_close(struct addresses *addresses)
{
	nl_socket_free(addresses->socket);
	free(addresses->locals);
}

/* On any interface if @ifindex is 0. */
static const struct local_address *find_local(const struct addresses *addresses,
					      const struct ip_address *ip, unsigned int ifindex)
{
	FOR_EACH(local, addresses->locals, addresses->count)
		if (local->ip.family == ip->family && (!ifindex || local->ifindex == ifindex) &&
		    !memcmp(local->ip.bytes, ip->bytes, sizeof(ip->bytes)))
			return local;
	return NULL;
}

const struct local_address *addresses_find(const struct addresses *addresses, const char *text,
					   const char *interface)
{
	struct ip_address ip = { .family = strchr(text, ':') ? AF_INET6 : AF_INET };
	unsigned int ifindex = if_nametoindex(interface);

	if (!ifindex || inet_pton(ip.family, text, ip.bytes) != 1)
		return NULL;
	return find_local(addresses, &ip, ifindex);
}

static struct ip_address masked(struct ip_address ip, unsigned int prefix_length)
{
	for (unsigned int bit = prefix_length; bit < 8 * size_of(&ip); bit++)
		ip.bytes[bit / 8] &= ~(0x80 >> bit % 8);
	return ip;
}

bool subnet_contains(const struct local_address *local, const struct ip_address *ip)
{
	const struct ip_address first = masked(local->ip, local->prefix_length);
	const struct ip_address second = masked(*ip, local->prefix_length);

	return first.family == second.family &&
	       !memcmp(first.bytes, second.bytes, sizeof(first.bytes));
}

struct subnet_text subnet_format(const struct local_address *local)
{
	const struct ip_address base = masked(local->ip, local->prefix_length);
	char address[INET6_ADDRSTRLEN];
	struct subnet_text text;

	inet_ntop(base.family, base.bytes, address, sizeof(address));
	snprintf(text.chars, sizeof(text.chars), "%s/%hhu", address, (uint8_t)local->prefix_length);
	return text;
}

/* Changes the last byte of @ip to that of a host in its subnet which is not this one. */
static bool choose_peer(const struct addresses *addresses, struct ip_address *ip,
			unsigned int prefix_length)
{
	unsigned int host_bits = 8 * size_of(ip) - prefix_length;
	unsigned int mask = host_bits < 8 ? BIT(host_bits) - 1 : UINT8_MAX;
	/*
	 * But for a subnet of two, the first address is no host's, and the last is for broadcast.
	 */
	unsigned int margin = host_bits > 1;
	uint8_t *last = &ip->bytes[size_of(ip) - 1];

	for (unsigned int host = margin; host + margin <= mask; host++) {
		*last = (*last & ~mask) | host;
		if (!find_local(addresses, ip, 0))
			return true;
	}
	return false;
}

static bool on_route(const struct nlattr *payload, int length, void *argument)
{
	const struct rtmsg *header = (const struct rtmsg *)payload;
	const struct nlattr *first = (const struct nlattr *)(header + 1), *interface;
	struct route *route = argument;

	length -= (int)sizeof(*header);
	if (length < 0 || header->rtm_type != RTN_UNICAST)
		return true;
	interface = nla_find(first, length, RTA_OIF);
	route->ifindex = interface ? nla_get_u32(interface) : 0;
	route->has_gateway =
		nla_find(first, length, RTA_GATEWAY) || nla_find(first, length, RTA_VIA);
	return true;
}

static struct route look_up(const struct addresses *addresses, const struct ip_address *from,
			    const struct ip_address *to, unsigned int ifindex)
{
	struct rtmsg header = { .rtm_family = from->family,
				.rtm_dst_len = 8 * size_of(to),
				.rtm_src_len = 8 * size_of(from) };
	struct nl_msg *request = nlmsg_alloc_simple(RTM_GETROUTE, 0);
	struct route route = {};
	int error;

	if (!request)
		return route;
	nlmsg_append(request, &header, sizeof(header), NLMSG_ALIGNTO);
	nla_put(request, RTA_SRC, (int)size_of(from), from->bytes);
	nla_put(request, RTA_DST, (int)size_of(to), to->bytes);
	if (ifindex)
		nla_put_u32(request, RTA_OIF, ifindex);
	error = netlink_call(addresses->socket, request, on_route, &route);
	/* The last two are the answers for a "prohibit" and a "blackhole" route. */
	route.is_unreachable = error == -ENETUNREACH || error == -EHOSTUNREACH ||
			       error == -EACCES || error == -EINVAL;
	return route;
}

struct route route_to_subnet(const struct addresses *addresses, const struct local_address *source,
			     unsigned int ifindex)
{
	struct ip_address peer = source->ip;

	if (!choose_peer(addresses, &peer, source->prefix_length))
		return (struct route){};
	return look_up(addresses, &source->ip, &peer, ifindex);
}

struct route route_to_next_subnet(const struct addresses *addresses,
				  const struct local_address *source)
{
	struct ip_address peer = source->ip;
	unsigned int bit = source->prefix_length - 1;

	if (!source->prefix_length)
		return (struct route){};
	peer.bytes[bit / 8] ^= 0x80 >> bit % 8;
	if (!choose_peer(addresses, &peer, source->prefix_length))
		return (struct route){};
	return look_up(addresses, &source->ip, &peer, source->ifindex);
}
