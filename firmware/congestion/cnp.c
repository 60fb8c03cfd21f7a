// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "cnp.h"
#include "packet/icrc.h"
#include "packet/roce.h"
#include "packet/route.h"

#define CNP_RESERVED 16
#define CNP_LENGTH (FW_BTH_SIZE + CNP_RESERVED + FW_ICRC_SIZE)
#define HOP_LIMIT 64
#define VLAN_ID_BITS 0x0fff

_Static_assert(HWCNT_MAX_CNP_SIZE == HWCNT_ETHERNET_SIZE + HWCNT_ROUTE_TAGS * HWCNT_VLAN_SIZE +
					     FW_IPV6_SIZE + FW_UDP_SIZE + CNP_LENGTH,
	       "a CNP fits with any route");

u32 fw_cnp_build(const struct fw_packet *marked, u8 dscp, u8 priority, u8 cnp[HWCNT_MAX_CNP_SIZE])
{
	const struct hwcnt_headers headers = { .opcode = HWCNT_OPCODE_CNP,
					       .pkey = marked->key.outer.pkey,
					       .becn = true,
					       .dest_qp = marked->roce.source_qp };
	struct hwcnt_packet_layout layout;
	struct hwcnt_route came, back;

	if (!fw_route_of(marked, &came))
		return 0;
	back = came;
	__builtin_memcpy(back.dst_mac, came.src_mac, sizeof(back.dst_mac));
	__builtin_memcpy(back.src_mac, came.dst_mac, sizeof(back.src_mac));
	back.tags[0].tci = priority << 13 | (came.tags[0].tci & VLAN_ID_BITS);
	back.source = came.destination;
	back.destination = came.source;
	back.traffic_class = dscp << 2 | FW_ECN_ECT0;
	back.hop_limit = HOP_LIMIT;
	back.ip_id = 0;
	back.flow_label = 0;

	hwcnt_packet_write(cnp, &back, &headers, CNP_RESERVED, &layout);
	__builtin_memset(cnp + layout.payload, 0, CNP_RESERVED);
	hwcnt_packet_put_icrc(cnp, &layout);
	return layout.end;
}

bool fw_cnp_is_valid(const struct fw_packet *packet)
{
	return fw_is_roce_v2(&packet->key.outer) && packet->roce.opcode == HWCNT_OPCODE_CNP &&
	       packet->roce.length == CNP_LENGTH && !fw_icrc_is_wrong(packet);
}
