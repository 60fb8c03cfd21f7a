// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The Ethernet, IP and UDP headers that lead to an address. */
#include "state.h"

#define FLOW_LABEL_BITS 0xfffff
#define LOWEST_SOURCE_PORT 0xc000
#define DEFAULT_HOP_LIMIT 64

/* As Linux chooses it, so that both directions of a connection have the same port. */
static u16 choose_source_port(u32 flow_label, u32 source_qp, u32 dest_qp)
{
	u64 product = (u64)source_qp * dest_qp;

	if (!flow_label) {
		product ^= product >> 20;
		flow_label = (product ^ product >> 40) & FLOW_LABEL_BITS;
	}
	return LOWEST_SOURCE_PORT | ((flow_label & 0x3fff) ^ flow_label >> 14);
}

int roce_path_init(struct roce_path *path, const struct run *run,
		   const struct roce_address *address, u32 source_qp, u32 dest_qp)
{
	bool is_ipv4 = run_address_is_ipv4(&address->source);
	u32 flow_label = address->flow_label & FLOW_LABEL_BITS;

	if (is_ipv4 != run_address_is_ipv4(&address->destination))
		return EINVAL;
	path->is_local = run_find_gid(run, &address->destination) >= 0;
	path->route = (struct hwcnt_route){
		.is_ipv6 = !is_ipv4,
		.source = address->source,
		.destination = address->destination,
		.traffic_class = address->traffic_class,
		.hop_limit = address->hop_limit ?: DEFAULT_HOP_LIMIT,
		.flow_label = flow_label,
		.source_port = choose_source_port(flow_label, source_qp, dest_qp),
	};
	memcpy(path->route.src_mac, run->mac, sizeof(run->mac));
	if (path->is_local)
		memcpy(path->route.dst_mac, run->mac, sizeof(run->mac));
	return 0;
}
