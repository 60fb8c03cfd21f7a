/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A port's addresses, routes and MTU. See attribute_list.h. */
#ifndef HWCNT_VOCABULARY_NETWORK_ATTRIBUTES_H
#define HWCNT_VOCABULARY_NETWORK_ATTRIBUTES_H

/* The values of gids.type and gid.family that rules depend on. */
#define GID_TYPE_ROCE_V2 "RoCE v2"
#define GID_FAMILY_IPV4 "IPv4"
#define GID_FAMILY_IPV6 "IPv6"
#define GID_FAMILY_NONE "none"

/* clang-format off */
#define NETWORK_ATTRIBUTES(GROUP, ATTRIBUTE) \
	GROUP(interface, PORT, false) \
	ATTRIBUTE(interface, mtu, NUMBER, IS_STEADY | IS_ALIKE, "bytes", "The MTU of the interface") \
	ATTRIBUTE(interface, roce_mtu, NUMBER, 0, "bytes", "The largest RoCE MTU that fits in that") \
	ATTRIBUTE(interface, master, TEXT, 0, NULL, "Its bond or bridge, if it has no address") \
	ATTRIBUTE(interface, has_functions, FLAG, 0, NULL, \
		  "Whether it has virtual functions, if it has no address") \
	GROUP(upper, PORT, false) \
	ATTRIBUTE(upper, name, TEXT, 0, NULL, \
		  "Of the VLANs and macvlans that have a RoCE v2 GID, the one with the largest MTU") \
	ATTRIBUTE(upper, mtu, NUMBER, IS_STEADY | IS_ALIKE, "bytes", "Its MTU") \
	ATTRIBUTE(upper, roce_mtu, NUMBER, 0, "bytes", "The largest RoCE MTU that fits in that") \
	GROUP(gid, PORT, false) \
	ATTRIBUTE(gid, family, TEXT, IS_STEADY | IS_ALIKE, NULL, \
		  "Of the port's main RoCE v2 GID: IPv4, IPv6, or none if all are link-local") \
	ATTRIBUTE(gid, index, NUMBER, IS_STEADY | IS_ALIKE, NULL, "The index of the main GID") \
	ATTRIBUTE(gid, address, TEXT, IS_STEADY, NULL, "Its address") \
	ATTRIBUTE(gid, interface, TEXT, 0, NULL, "The interface that has this address") \
	ATTRIBUTE(gid, subnet, TEXT, IS_STEADY, NULL, "The subnet of the address") \
	ATTRIBUTE(gid, is_routed, FLAG, IS_STEADY | IS_ALIKE, NULL, \
		  "Whether a gateway on that interface leads to the next subnet") \
	GROUP(gids, PORT, true) \
	ATTRIBUTE(gids, index, NUMBER, 0, NULL, "The place in the GID table") \
	ATTRIBUTE(gids, address, TEXT, 0, NULL, "The GID, or the IPv4 address that it stands for") \
	ATTRIBUTE(gids, type, TEXT, 0, NULL, "IB/RoCE v1 or RoCE v2") \
	ATTRIBUTE(gids, interface, TEXT, 0, NULL, "The interface that it belongs to") \
	GROUP(infiniband, PORT, false) \
	ATTRIBUTE(infiniband, lid, NUMBER, IS_STEADY, NULL, "The base LID") \
	GROUP(routes, PORT, true) \
	ATTRIBUTE(routes, source, TEXT, 0, NULL, "The address of a RoCE v2 GID") \
	ATTRIBUTE(routes, subnet, TEXT, 0, NULL, "Its subnet") \
	ATTRIBUTE(routes, interface, TEXT, 0, NULL, "The interface that has the address") \
	ATTRIBUTE(routes, leaves_by, TEXT, 0, NULL, "The interface of the route to its subnet") \
	ATTRIBUTE(routes, is_unreachable, FLAG, 0, NULL, "Whether there is no such route") \
	ATTRIBUTE(routes, shared_with, TEXT, 0, NULL, "Another interface in the same subnet") \
	ATTRIBUTE(routes, arp_ignore, NUMBER, 0, NULL, "The setting in effect, in a shared subnet") \
	ATTRIBUTE(routes, answers_for, TEXT, 0, NULL, \
		  "Another interface, for whose address this one answers ARP") \
	ATTRIBUTE(routes, answered_by, TEXT, 0, NULL, \
		  "An interface of no port, which answers ARP for this address")
/* clang-format on */

#endif
