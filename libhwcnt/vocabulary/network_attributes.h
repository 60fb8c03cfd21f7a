/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A port's addresses, routes and MTU. See attribute_list.h. */
#ifndef HWCNT_VOCABULARY_NETWORK_ATTRIBUTES_H
#define HWCNT_VOCABULARY_NETWORK_ATTRIBUTES_H

/* clang-format off */
#define NETWORK_ATTRIBUTES(GROUP, ATTRIBUTE) \
	GROUP(interface, PORT, false) \
	ATTRIBUTE(interface, mtu, NUMBER, IS_STEADY | IS_ALIKE, "bytes", "The MTU of the interface")
/* clang-format on */

#endif
