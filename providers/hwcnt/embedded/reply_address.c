// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Stands in for the calls that work out an address from the table of GIDs. The library's own would
 * miss the stand-ins of gid.c where it is linked with -Bsymbolic-functions.
 */
#include <netinet/ip.h>
#include <string.h>

#include "embedded.h"

#define FLOW_LABEL_BITS 20
#define NO_VLAN 0xffff

static int fail(int error)
{
	errno = error;
	return -1;
}

static union ibv_gid map_ipv4(__be32 address)
{
	union ibv_gid gid = { .raw = { [10] = 0xff, [11] = 0xff } };

	memcpy(gid.raw + sizeof(gid) - sizeof(address), &address, sizeof(address));
	return gid;
}

static int find_gid(const union ibv_gid *gid)
{
	const struct run *run = run_get();
	union hwcnt_address address;

	memcpy(&address, gid, sizeof(address));
	return run ? run_find_gid(run, &address) : -1;
}

/* An IPv4 header is in the last 20 bytes of @grh, and this device puts zeros before it. */
static int route_back(const struct ibv_grh *grh, struct ibv_global_route *route)
{
	u32 first_word = ntohl(grh->version_tclass_flow);
	union ibv_gid own;
	struct iphdr ipv4;
	int index;

	memcpy(&ipv4, (const char *)(grh + 1) - sizeof(ipv4), sizeof(ipv4));
	if (first_word >> 28 == 6) {
		own = grh->dgid;
		route->dgid = grh->sgid;
		route->flow_label = first_word & ((1 << FLOW_LABEL_BITS) - 1);
		route->traffic_class = (u8)(first_word >> FLOW_LABEL_BITS);
		route->hop_limit = grh->hop_limit;
	} else if (ipv4.version == 4) {
		own = map_ipv4(ipv4.daddr);
		route->dgid = map_ipv4(ipv4.saddr);
		route->traffic_class = ipv4.tos;
		route->hop_limit = ipv4.ttl;
	} else {
		return fail(EPROTONOSUPPORT);
	}
	index = find_gid(&own);
	if (index < 0)
		return fail(EINVAL);
	route->sgid_index = index;
	return 0;
}

static int address_sender(u8 port, const struct ibv_wc *wc, const struct ibv_grh *grh,
			  struct ibv_ah_attr *attr)
{
	*attr = (struct ibv_ah_attr){
		.dlid = wc->slid,
		.sl = wc->sl,
		.src_path_bits = wc->dlid_path_bits,
		.is_global = !!(wc->wc_flags & IBV_WC_GRH),
		.port_num = port,
	};
	if (!attr->is_global)
		return 0;
	return port == HWCNT_PORT ? route_back(grh, &attr->grh) : fail(EINVAL);
}

EXPORT int ibv_init_ah_from_wc(struct ibv_context *context, uint8_t port_num, struct ibv_wc *wc,
			       struct ibv_grh *grh, struct ibv_ah_attr *ah_attr)
{
	if (!embedded_is_ours(context->device))
		return LOADER_REAL(ibv_init_ah_from_wc)(context, port_num, wc, grh, ah_attr);
	return address_sender(port_num, wc, grh, ah_attr);
}

EXPORT struct ibv_ah *ibv_create_ah_from_wc(struct ibv_pd *pd, struct ibv_wc *wc,
					    struct ibv_grh *grh, uint8_t port_num)
{
	struct ibv_ah_attr attr;

	if (!embedded_is_ours(pd->context->device))
		return LOADER_REAL(ibv_create_ah_from_wc)(pd, wc, grh, port_num);
	if (address_sender(port_num, wc, grh, &attr))
		return NULL;
	return LOADER_REAL(ibv_create_ah)(pd, &attr);
}

/* The kernel's neighbours, which the library asks, are right for every address but our own. */
EXPORT int ibv_resolve_eth_l2_from_gid(struct ibv_context *context, struct ibv_ah_attr *attr,
				       uint8_t eth_mac[ETHERNET_LL_SIZE], uint16_t *vid)
{
	if (!embedded_is_ours(context->device) || find_gid(&attr->grh.dgid) < 0)
		return LOADER_REAL(ibv_resolve_eth_l2_from_gid)(context, attr, eth_mac, vid);
	if (attr->port_num != HWCNT_PORT || attr->grh.sgid_index >= run_count_gids(run_get()))
		return fail(EINVAL);
	memcpy(eth_mac, run_get()->mac, ETHERNET_LL_SIZE);
	if (vid)
		*vid = NO_VLAN;
	return 0;
}
