// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <net/ethernet.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <netinet/tcp.h>
#include <netinet/udp.h>
#include <string.h>

#include "layout.h"
#include "provider.h"

#define IPV6_EXTENSION_UNIT 8

static void find_transport(const u8 *frame, u32 start, u32 end, struct layout *layout)
{
	u32 size = end - start;

	layout->transport = start;
	if (layout->protocol == IPPROTO_TCP && size >= sizeof(struct tcphdr)) {
		layout->transport_size = size;
		layout->transport_checksum = start + offsetof(struct tcphdr, check);
	} else if (layout->protocol == IPPROTO_UDP && size >= sizeof(struct udphdr)) {
		u32 stated = read_be16(frame + start + offsetof(struct udphdr, len));

		layout->transport_size =
			stated >= sizeof(struct udphdr) && stated <= size ? stated : 0;
		layout->transport_checksum = start + offsetof(struct udphdr, check);
	}
}

static void parse_ipv4(const u8 *frame, u32 length, struct layout *layout)
{
	u32 start = layout->network, size, total;
	struct iphdr header;

	if (length - start < sizeof(header))
		return;
	memcpy(&header, frame + start, sizeof(header));
	size = header.ihl * sizeof(u32);
	total = ntohs(header.tot_len);
	if (header.version != 4 || size < sizeof(header) || size > length - start)
		return;
	layout->ipv4_size = size;
	layout->addresses = start + offsetof(struct iphdr, saddr);
	layout->addresses_size = 2 * sizeof(header.saddr);
	/* A fragment holds only some of the bytes that its transport's checksum covers. */
	if (total < size || total > length - start || ntohs(header.frag_off) & (IP_MF | IP_OFFMASK))
		return;
	layout->protocol = header.protocol;
	find_transport(frame, start + size, start + total, layout);
}

/* While a route has segments left, the checksum is of an address that the header lacks. */
static bool can_skip(u8 protocol, const u8 *extension)
{
	return protocol == IPPROTO_HOPOPTS || protocol == IPPROTO_DSTOPTS ||
	       (protocol == IPPROTO_ROUTING &&
		!extension[offsetof(struct ip6_rthdr, ip6r_segleft)]);
}

static void parse_ipv6(const u8 *frame, u32 length, struct layout *layout)
{
	u32 next = layout->network + sizeof(struct ip6_hdr), end;
	struct ip6_hdr header;

	if (next > length)
		return;
	memcpy(&header, frame + layout->network, sizeof(header));
	end = next + ntohs(header.ip6_plen);
	if (header.ip6_vfc >> 4 != 6)
		return;
	layout->addresses = layout->network + offsetof(struct ip6_hdr, ip6_src);
	layout->addresses_size = 2 * sizeof(header.ip6_src);
	if (end > length)
		return;
	layout->protocol = header.ip6_nxt;
	while (next + IPV6_EXTENSION_UNIT <= end && can_skip(layout->protocol, frame + next)) {
		layout->protocol = frame[next];
		next += (frame[next + offsetof(struct ip6_ext, ip6e_len)] + 1) *
			IPV6_EXTENSION_UNIT;
	}
	if (next <= end)
		find_transport(frame, next, end, layout);
}

struct layout hwcnt_find_layout(const u8 *frame, u32 length)
{
	struct layout layout = { .network = ETH_HLEN };

	for (; layout.network <= length; layout.network += HWCNT_VLAN_SIZE) {
		u16 type = read_be16(frame + layout.network - ETHER_TYPE_LEN);

		if (type == ETH_P_IP)
			parse_ipv4(frame, length, &layout);
		else if (type == ETH_P_IPV6)
			parse_ipv6(frame, length, &layout);
		if (type != ETH_P_8021Q && type != ETH_P_8021AD)
			break;
	}
	return layout;
}
