/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A port's flow control and traffic classes. See attribute_list.h. */
#ifndef HWCNT_VOCABULARY_QOS_ATTRIBUTES_H
#define HWCNT_VOCABULARY_QOS_ATTRIBUTES_H

/* clang-format off */
#define QOS_ATTRIBUTES(GROUP, ATTRIBUTE)
/* clang-format on */

#endif
