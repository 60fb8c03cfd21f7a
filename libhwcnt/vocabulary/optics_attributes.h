/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A port's module, and the quality of its signal. See attribute_list.h. */
#ifndef HWCNT_VOCABULARY_OPTICS_ATTRIBUTES_H
#define HWCNT_VOCABULARY_OPTICS_ATTRIBUTES_H

/* clang-format off */
#define OPTICS_ATTRIBUTES(GROUP, ATTRIBUTE)
/* clang-format on */

#endif
