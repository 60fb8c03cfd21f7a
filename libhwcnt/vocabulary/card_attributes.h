/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A card, its PCIe path and the processes that use it. See attribute_list.h. */
#ifndef HWCNT_VOCABULARY_CARD_ATTRIBUTES_H
#define HWCNT_VOCABULARY_CARD_ATTRIBUTES_H

/* clang-format off */
#define CARD_ATTRIBUTES(GROUP, ATTRIBUTE)
/* clang-format on */

#endif
