// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The checksums of an IPv4 header, and of TCP or UDP over either IP. */
#include <net/ethernet.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <netinet/tcp.h>
#include <netinet/udp.h>
#include <string.h>

#include "provider.h"

#define INTACT 0xffff
#define IPV6_EXTENSION_UNIT 8

/* Offsets are from the start of the frame. A size is 0 if the frame has no such part to sum. */
struct layout {
	u32 network;
	u32 ipv4_size;
	u32 addresses;
	u32 addresses_size;
	u32 transport;
	u32 transport_size;
	u32 transport_checksum;
	u8 protocol;
};

static u16 read_be16(const u8 *bytes)
{
	return bytes[0] << 8 | bytes[1];
}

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
	/* A fragment holds only some of the bytes that its transport's checksum covers. */
	if (total < size || total > length - start || ntohs(header.frag_off) & (IP_MF | IP_OFFMASK))
		return;
	layout->addresses = start + offsetof(struct iphdr, saddr);
	layout->addresses_size = 2 * sizeof(header.saddr);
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
	if (header.ip6_vfc >> 4 != 6 || end > length)
		return;
	layout->addresses = layout->network + offsetof(struct ip6_hdr, ip6_src);
	layout->addresses_size = 2 * sizeof(header.ip6_src);
	layout->protocol = header.ip6_nxt;
	while (next + IPV6_EXTENSION_UNIT <= end && can_skip(layout->protocol, frame + next)) {
		layout->protocol = frame[next];
		next += (frame[next + offsetof(struct ip6_ext, ip6e_len)] + 1) *
			IPV6_EXTENSION_UNIT;
	}
	if (next <= end)
		find_transport(frame, next, end, layout);
}

static struct layout parse(const u8 *frame, u32 length)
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

/* In the host's byte order, which the folded sum then has too. No 32 bits overflow within 64 KiB.
 */
static u64 add_words(const u8 *bytes, u32 size)
{
	typedef u32 lanes __attribute__((vector_size(16)));
	lanes low = {}, high = {}, block;
	u64 sum = 0;
	u16 word;

#pragma GCC unroll 4
	for (; size >= sizeof(block); size -= sizeof(block), bytes += sizeof(block)) {
		memcpy(&block, bytes, sizeof(block));
		low += block & 0xffff;
		high += block >> 16;
	}
	for (size_t i = 0; i < sizeof(block) / sizeof(u32); i++)
		sum += low[i] + high[i];
	for (; size >= sizeof(word); size -= sizeof(word), bytes += sizeof(word)) {
		memcpy(&word, bytes, sizeof(word));
		sum += word;
	}
	return size ? sum + htons(*bytes << 8) : sum;
}

static u16 fold(u64 sum)
{
	while (sum >> 16)
		sum = (sum & 0xffff) + (sum >> 16);
	return sum;
}

static u16 sum_ipv4(const u8 *frame, const struct layout *layout)
{
	return fold(add_words(frame + layout->network, layout->ipv4_size));
}

static u16 sum_transport(const u8 *frame, const struct layout *layout)
{
	return fold(add_words(frame + layout->addresses, layout->addresses_size) +
		    htons(layout->protocol) + htons(layout->transport_size) +
		    add_words(frame + layout->transport, layout->transport_size));
}

static void write_checksum(u8 *field, u16 checksum)
{
	memcpy(field, &checksum, sizeof(checksum));
}

void hwcnt_fill_checksums(u8 *frame, u32 length)
{
	struct layout layout = parse(frame, length);

	if (layout.ipv4_size) {
		u8 *field = frame + layout.network + offsetof(struct iphdr, check);

		write_checksum(field, 0);
		write_checksum(field, ~sum_ipv4(frame, &layout));
	}
	if (layout.transport_size) {
		u8 *field = frame + layout.transport_checksum;
		u16 checksum;

		write_checksum(field, 0);
		checksum = ~sum_transport(frame, &layout);
		/* To UDP, 0 means that there is none. */
		write_checksum(field,
			       checksum || layout.protocol != IPPROTO_UDP ? checksum : 0xffff);
	}
}

bool hwcnt_verify_checksums(const u8 *frame, u32 length)
{
	struct layout layout = parse(frame, length);

	if (!layout.transport_size ||
	    (layout.protocol == IPPROTO_UDP && !read_be16(frame + layout.transport_checksum)))
		return false;
	return (!layout.ipv4_size || sum_ipv4(frame, &layout) == INTACT) &&
	       sum_transport(frame, &layout) == INTACT;
}
