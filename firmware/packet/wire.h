/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The numbers of the protocols that the firmware reads. */
#ifndef FW_WIRE_H
#define FW_WIRE_H

#include <hwcnt/qp.h>

enum fw_ether_type {
	FW_ETHER_IPV4 = 0x0800,
	FW_ETHER_ERSPAN_III = 0x22eb,
	FW_ETHER_BRIDGED = 0x6558, /* an Ethernet frame in a tunnel */
	FW_ETHER_VLAN = 0x8100,
	FW_ETHER_IPV6 = 0x86dd,
	FW_ETHER_MAC_CONTROL = 0x8808,
	FW_ETHER_MPLS = 0x8847,
	FW_ETHER_MPLS_MULTICAST = 0x8848,
	FW_ETHER_SERVICE_VLAN = 0x88a8,
	FW_ETHER_ERSPAN = 0x88be,
	FW_ETHER_ROCE = 0x8915,
	FW_ETHER_LEGACY_QINQ = 0x9100,
};

enum fw_ip_protocol {
	FW_IP_HOP_OPTIONS = 0,
	FW_IP_IPV4 = 4,
	FW_IP_TCP = 6,
	FW_IP_UDP = 17,
	FW_IP_IPV6 = 41,
	FW_IP_ROUTING = 43,
	FW_IP_FRAGMENT = 44,
	FW_IP_GRE = 47,
	FW_IP_ESP = 50,
	FW_IP_AUTHENTICATION = 51,
	FW_IP_DESTINATION_OPTIONS = 60,
};

enum fw_udp_port {
	FW_PORT_VXLAN = 4789,
	FW_PORT_ROCE = 4791,
	FW_PORT_GENEVE = 6081,
	FW_PORT_MPLS = 6635,
};

#define FW_IPV4_FRAGMENT_OFFSET 0x1fff

enum fw_header_size {
	FW_MPLS_SIZE = 4,
	FW_IPV4_SIZE = 20,
	FW_IPV6_SIZE = 40,
	FW_GRH_SIZE = 40,
	FW_TCP_SIZE = 20,
	FW_UDP_SIZE = 8,
	FW_LRH_SIZE = 8,
	FW_BTH_SIZE = 12,
	FW_ICRC_SIZE = 4,
};

#endif
