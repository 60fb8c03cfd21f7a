// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The checksums of an IPv4 header, and of TCP or UDP over either IP. */
#include <netinet/ip.h>
#include <string.h>

#include "layout.h"
#include "provider.h"

#define INTACT 0xffff

/*
 * In the host's byte order, which the folded sum then has too. No 32 bits overflow within 64 KiB.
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
	struct layout layout = hwcnt_find_layout(frame, length);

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
	struct layout layout = hwcnt_find_layout(frame, length);

	if (!layout.transport_size ||
	    (layout.protocol == IPPROTO_UDP && !read_be16(frame + layout.transport_checksum)))
		return false;
	return (!layout.ipv4_size || sum_ipv4(frame, &layout) == INTACT) &&
	       sum_transport(frame, &layout) == INTACT;
}
