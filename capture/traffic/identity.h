/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What makes two frames one packet: the fields that no hop changes. */
#ifndef TRAFFIC_IDENTITY_H
#define TRAFFIC_IDENTITY_H

#include <sys/param.h>

#include "bytes.h"
#include "unwrap.h"

struct seed {
	u64 words[2];
};

/* Unlike in mix(), a difference in the input has an effect that depends on the seed. */
static inline u64 hash_pair(const struct seed *seed, u64 first, u64 second)
{
	u64 a = first ^ seed->words[0], b = second ^ seed->words[1];
#ifdef __SIZEOF_INT128__
	unsigned __int128 product = (unsigned __int128)a * b;

	return (u64)product ^ (u64)(product >> 64);
#else
	u64 low = (u64)(u32)a * (u32)b, cross = (a >> 32) * (u32)b + (low >> 32);
	u64 middle = (u32)a * (b >> 32) + (u32)cross;

	return a * b ^ ((a >> 32) * (b >> 32) + (cross >> 32) + (middle >> 32));
#endif
}

static inline u64 hash_address(const struct seed *seed, const u8 *address, u8 size)
{
	if (size == 16)
		return hash_pair(seed, be64_at(address), be64_at(address + 8));
	return size == 4 ? be32_at(address) : be16_at(address);
}

static inline bool has_identity(const struct hwcnt_frame *frame, const struct view *view)
{
	return view->address_size && view->payload + BTH_SIZE <= MIN(frame->captured, view->end);
}

/* Switches set bits in the byte before the QP, so it is left out. */
static inline u32 qp_of(const u8 *bth)
{
	return be32_at(bth + 4) & 0xffffff;
}

static inline u64 hash_packet(const struct seed *seed, u64 stream, const u8 *bth,
			      const struct view *view)
{
	return hash_pair(seed, (u64)be32_at(bth) << 32 | be32_at(bth + 8),
			 stream ^ ((u32)view->ip_id << 16 | (u16)(view->end - view->payload)));
}

static inline struct packet_tail tail_of(const struct hwcnt_frame *frame, const struct view *view)
{
	u32 after = view->payload + BTH_SIZE;
	struct packet_tail tail = { .has_word = after + 4 <= frame->captured };

	if (tail.has_word)
		tail.word = be32_at(frame->data + after);
	if (view->end <= frame->captured)
		tail.icrc = be32_at(frame->data + view->end - 4);
	return tail;
}

#endif
