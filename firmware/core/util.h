/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The few helpers that the firmware would otherwise take from libc or the kernel. */
#ifndef FW_UTIL_H
#define FW_UTIL_H

#include "hwcnt_platform.h"

/* Steps of a long loop between calls of fw_yield(). */
#define FW_BATCH 1024

#define FW_ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define fw_container_of(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))
#define fw_likely(condition) __builtin_expect(!!(condition), 1)
#define fw_unlikely(condition) __builtin_expect(!!(condition), 0)
#define fw_inline inline __attribute__((__always_inline__))

static inline u64 fw_min(u64 a, u64 b)
{
	return a < b ? a : b;
}

static inline u64 fw_max(u64 a, u64 b)
{
	return a > b ? a : b;
}

static inline u16 fw_be16(const u8 *bytes)
{
	u16 value;

	__builtin_memcpy(&value, bytes, sizeof(value));
	return __builtin_bswap16(value);
}

static inline u32 fw_be32(const u8 *bytes)
{
	u32 value;

	__builtin_memcpy(&value, bytes, sizeof(value));
	return __builtin_bswap32(value);
}

static inline u64 fw_le64(const u8 *bytes)
{
	u64 value;

	__builtin_memcpy(&value, bytes, sizeof(value));
	return value;
}

/* The compiler's own would call a library, where it may not use the instruction. */
static inline u32 fw_count_bits(u64 bits)
{
	bits -= bits >> 1 & 0x5555555555555555;
	bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
	return ((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56;
}

/* A list that is empty when zeroed, and that a node can leave by itself. */
struct fw_list {
	struct fw_node *first;
};

struct fw_node {
	struct fw_node *next;
	struct fw_node **link; /* what points here, or NULL outside a list */
};

static inline void fw_list_add(struct fw_list *list, struct fw_node *node)
{
	node->next = list->first;
	if (node->next)
		node->next->link = &node->next;
	node->link = &list->first;
	list->first = node;
}

static inline void fw_list_remove(struct fw_node *node)
{
	*node->link = node->next;
	if (node->next)
		node->next->link = node->link;
	node->link = NULL;
}

static inline void fw_list_replace(struct fw_node *old, struct fw_node *node)
{
	*node = *old;
	*node->link = node;
	if (node->next)
		node->next->link = &node->next;
	old->link = NULL;
}

static inline void *fw_node_owner(struct fw_node *node, size_t offset)
{
	return node ? (char *)node - offset : NULL;
}

#define fw_node_item(node, item, member) fw_node_owner(node, offsetof(__typeof__(*(item)), member))

#define fw_list_for_each(item, list, member)                             \
	for ((item) = fw_node_item((list)->first, item, member); (item); \
	     (item) = fw_node_item((item)->member.next, item, member))

/* Lets the body remove the item. */
#define fw_list_for_each_safe(item, following, list, member)                                  \
	for ((item) = fw_node_item((list)->first, item, member);                              \
	     (item) && ((following) = fw_node_item((item)->member.next, item, member), true); \
	     (item) = (following))

/* A step of a hash whose operands each hold a secret. */
static inline u64 fw_mix(u64 a, u64 b)
{
	unsigned __int128 product = (unsigned __int128)a * b;

	return (u64)product ^ (u64)(product >> 64);
}

#define FW_GOLDEN_RATIO 0x9e3779b97f4a7c15ull

/* Cheaper than fw_random(), which should seed it. */
static inline u64 fw_next_random(u64 *state)
{
	*state += FW_GOLDEN_RATIO;
	return fw_mix(*state, *state ^ 0xe7037ed1a0b428db);
}

static inline void fw_put_be(u8 *bytes, u32 size, u64 value)
{
	for (; size; value >>= 8)
		bytes[--size] = value;
}

#endif
