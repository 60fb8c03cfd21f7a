/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A link leads to a part of a tree. It is one word, so that one store replaces the part. */
#ifndef FW_LINK_H
#define FW_LINK_H

#include "core/util.h"

/* In the low bits of the address. A link of 0 leads to nothing. */
enum fw_link_kind {
	FW_LINK_NOTHING,
	FW_LINK_RULE,
	FW_LINK_FORK,
	FW_LINK_SMALL_LEAF,
	FW_LINK_LARGE_LEAF,
	FW_LINK_KINDS,
};

#define FW_LINK_KIND_MASK 7ul

static fw_inline unsigned long fw_link(const void *target, enum fw_link_kind kind)
{
	return (unsigned long)target + kind;
}

static fw_inline enum fw_link_kind fw_link_kind(unsigned long link)
{
	return link & FW_LINK_KIND_MASK;
}

static fw_inline void *fw_link_target(unsigned long link)
{
	return (void *)(link & ~FW_LINK_KIND_MASK);
}

static inline bool fw_link_is_leaf(unsigned long link)
{
	return fw_link_kind(link) >= FW_LINK_SMALL_LEAF;
}

#endif
