// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The Toeplitz hash of a frame's addresses and ports. */
#include <netinet/in.h>
#include <string.h>

#include "layout.h"
#include "rss.h"

#define PORT_SIZE 2

struct input {
	u8 bytes[2 * (sizeof(struct in6_addr) + PORT_SIZE)];
	u32 size;
};

_Static_assert(sizeof(((struct input *)0)->bytes) + sizeof(u32) <= HWCNT_HASH_KEY_SIZE,
	       "the key covers the longest input");

static u32 toeplitz(const u8 *key, const struct input *input)
{
	u64 window = (u32)read_be16(key) << 16 | read_be16(key + 2);
	u32 hash = 0;

	for (u32 i = 0; i < input->size; i++) {
		window = window << 8 | key[i + sizeof(hash)];
		for (u32 bits = input->bytes[i]; bits; bits &= bits - 1)
			hash ^= window >> (__builtin_ctz(bits) + 1);
	}
	return hash;
}

static void append(struct input *input, const u8 *field, u32 size)
{
	memcpy(input->bytes + input->size, field, size);
	input->size += size;
}

/* In each of the headers, the destination follows the source. */
static void append_pair(struct input *input, const u8 *pair, u32 size, bool source,
			bool destination)
{
	if (source)
		append(input, pair, size);
	if (destination)
		append(input, pair + size, size);
}

u32 hwcnt_hash_frame(const struct hwcnt_hash *hash, const u8 *frame, u32 length)
{
	struct layout layout = hwcnt_find_layout(frame, length);
	bool is_ipv4 = layout.ipv4_size, is_tcp = layout.protocol == IPPROTO_TCP;
	struct input input = {};

	append_pair(&input, frame + layout.addresses, layout.addresses_size / 2,
		    hash->fields & (is_ipv4 ? IBV_RX_HASH_SRC_IPV4 : IBV_RX_HASH_SRC_IPV6),
		    hash->fields & (is_ipv4 ? IBV_RX_HASH_DST_IPV4 : IBV_RX_HASH_DST_IPV6));
	if (layout.transport_checksum)
		append_pair(&input, frame + layout.transport, PORT_SIZE,
			    hash->fields &
				    (is_tcp ? IBV_RX_HASH_SRC_PORT_TCP : IBV_RX_HASH_SRC_PORT_UDP),
			    hash->fields &
				    (is_tcp ? IBV_RX_HASH_DST_PORT_TCP : IBV_RX_HASH_DST_PORT_UDP));
	return toeplitz(hash->key, &input);
}
