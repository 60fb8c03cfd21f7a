// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <arpa/inet.h>
#include <errno.h>
#include <linux/if_ether.h>

#include "match.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))

#define ETH_P_ROCE_V1 0x8915

/* Where a spec keeps a field, in network order, and where the key does. */
struct field {
	u8 value;
	u8 mask;
	u8 size; /* 0 ends a list */
	u8 key;
	u8 bits; /* if fewer than its size holds */
	bool is_address; /* and so in wire order in the key too */
	u16 header; /* what a frame needs to have the field, beyond the spec's own header */
};

#define FIELD(spec, member, key_member, ...)                                  \
	{                                                                     \
		.value = offsetof(struct spec, val.member),                   \
		.mask = offsetof(struct spec, mask.member),                   \
		.size = sizeof(((struct spec *)0)->val.member),               \
		.key = offsetof(struct hwcnt_fields, key_member), __VA_ARGS__ \
	}

static const struct field eth_fields[] = {
	FIELD(ibv_flow_spec_eth, dst_mac, dst_mac, .is_address = true, .header = HWCNT_HDR_DST_MAC),
	FIELD(ibv_flow_spec_eth, src_mac, src_mac, .is_address = true, .header = HWCNT_HDR_SRC_MAC),
	FIELD(ibv_flow_spec_eth, ether_type, ether_type),
	FIELD(ibv_flow_spec_eth, vlan_tag, vlan_tci, .header = HWCNT_HDR_VLAN),
	{},
};

static const struct field ipv4_fields[] = {
	FIELD(ibv_flow_spec_ipv4, src_ip, ipv4_src, .is_address = true),
	FIELD(ibv_flow_spec_ipv4, dst_ip, ipv4_dst, .is_address = true),
	{},
};

static const struct field ipv4_ext_fields[] = {
	FIELD(ibv_flow_spec_ipv4_ext, src_ip, ipv4_src, .is_address = true),
	FIELD(ibv_flow_spec_ipv4_ext, dst_ip, ipv4_dst, .is_address = true),
	FIELD(ibv_flow_spec_ipv4_ext, proto, ip_protocol),
	FIELD(ibv_flow_spec_ipv4_ext, tos, tos),
	FIELD(ibv_flow_spec_ipv4_ext, ttl, ttl),
	FIELD(ibv_flow_spec_ipv4_ext, flags, ipv4_flags),
	{},
};

static const struct field ipv6_fields[] = {
	FIELD(ibv_flow_spec_ipv6, src_ip, ipv6_src, .is_address = true),
	FIELD(ibv_flow_spec_ipv6, dst_ip, ipv6_dst, .is_address = true),
	FIELD(ibv_flow_spec_ipv6, flow_label, flow_label, .bits = 20),
	FIELD(ibv_flow_spec_ipv6, next_hdr, ip_protocol),
	FIELD(ibv_flow_spec_ipv6, traffic_class, tos),
	FIELD(ibv_flow_spec_ipv6, hop_limit, ttl),
	{},
};

static const struct field port_fields[] = {
	FIELD(ibv_flow_spec_tcp_udp, src_port, src_port),
	FIELD(ibv_flow_spec_tcp_udp, dst_port, dst_port),
	{},
};

static const struct field esp_fields[] = {
	FIELD(ibv_flow_spec_esp, spi, esp_spi),
	FIELD(ibv_flow_spec_esp, seq, esp_seq),
	{},
};

static const struct field vxlan_fields[] = {
	FIELD(ibv_flow_spec_tunnel, tunnel_id, tunnel_id, .bits = 24),
	{},
};

static const struct field gre_fields[] = {
	FIELD(ibv_flow_spec_gre, c_ks_res0_ver, gre_flags),
	FIELD(ibv_flow_spec_gre, protocol, gre_protocol),
	FIELD(ibv_flow_spec_gre, key, tunnel_id, .header = HWCNT_HDR_GRE_KEY),
	{},
};

static const struct field mpls_fields[] = { FIELD(ibv_flow_spec_mpls, label, mpls), {} };

static const struct field tunnel_mpls_fields[] = {
	FIELD(ibv_flow_spec_mpls, label, tunnel_mpls),
	{},
};

static const struct field roce_fields[] = {
	FIELD(hwcntdv_flow_spec_roce, dest_qp, dest_qp, .bits = 24),
	FIELD(hwcntdv_flow_spec_roce, pkey, pkey),
	FIELD(hwcntdv_flow_spec_roce, opcode, opcode),
	FIELD(hwcntdv_flow_spec_roce, ecn, tos, .bits = 2),
	{},
};

#define KIND(type, spec, headers, fields)                  \
	{                                                  \
		type, sizeof(struct spec), headers, fields \
	}

static const struct kind {
	u32 type;
	u16 size;
	u16 headers;
	const struct field *fields;
} kinds[] = {
	KIND(IBV_FLOW_SPEC_ETH, ibv_flow_spec_eth, HWCNT_HDR_ETH, eth_fields),
	KIND(IBV_FLOW_SPEC_IPV4, ibv_flow_spec_ipv4, HWCNT_HDR_IPV4, ipv4_fields),
	KIND(IBV_FLOW_SPEC_IPV4_EXT, ibv_flow_spec_ipv4_ext, HWCNT_HDR_IPV4, ipv4_ext_fields),
	KIND(IBV_FLOW_SPEC_IPV6, ibv_flow_spec_ipv6, HWCNT_HDR_IPV6, ipv6_fields),
	KIND(IBV_FLOW_SPEC_TCP, ibv_flow_spec_tcp_udp, HWCNT_HDR_TCP, port_fields),
	KIND(IBV_FLOW_SPEC_UDP, ibv_flow_spec_tcp_udp, HWCNT_HDR_UDP, port_fields),
	KIND(IBV_FLOW_SPEC_ESP, ibv_flow_spec_esp, HWCNT_HDR_ESP, esp_fields),
	KIND(IBV_FLOW_SPEC_VXLAN_TUNNEL, ibv_flow_spec_tunnel, HWCNT_HDR_VXLAN, vxlan_fields),
	KIND(IBV_FLOW_SPEC_GRE, ibv_flow_spec_gre, HWCNT_HDR_GRE, gre_fields),
	KIND(IBV_FLOW_SPEC_MPLS, ibv_flow_spec_mpls, HWCNT_HDR_MPLS, mpls_fields),
	KIND(HWCNTDV_FLOW_SPEC_ROCE, hwcntdv_flow_spec_roce, HWCNT_HDR_BTH, roce_fields),
};

static const struct kind tunnel_mpls =
	KIND(IBV_FLOW_SPEC_MPLS, ibv_flow_spec_mpls, HWCNT_HDR_TUNNEL_MPLS, tunnel_mpls_fields);

/* One layer of a rule. The value has no bits outside the mask. */
struct match {
	struct hwcnt_fields *value;
	struct hwcnt_fields *mask;
};

static const struct kind *find_kind(u32 type)
{
	for (const struct kind *kind = kinds; kind < kinds + ARRAY_SIZE(kinds); kind++) {
		bool tunnel = kind->headers & (HWCNT_HDR_VXLAN | HWCNT_HDR_GRE);

		if (type == kind->type || (!tunnel && type == (kind->type | IBV_FLOW_SPEC_INNER)))
			return kind;
	}
	return NULL;
}

size_t hwcnt_match_size(u32 type)
{
	const struct kind *kind = find_kind(type);

	return kind ? kind->size : 0;
}

static bool fits(const u8 *number, const struct field *field)
{
	u32 host = 0;

	for (size_t i = 0; i < field->size; i++)
		host = host << 8 | number[i];
	return !(host >> field->bits);
}

static void require_headers(struct match to, u16 headers)
{
	to.value->headers |= headers;
	to.mask->headers |= headers;
}

/* Fails if the field is out of range, or an earlier spec wants one of its bits otherwise. */
static bool add_field(struct match to, const struct field *field, const u8 *spec)
{
	const u8 *value = spec + field->value, *mask = spec + field->mask;
	u8 *to_value = (u8 *)to.value + field->key, *to_mask = (u8 *)to.mask + field->key;

	if (field->bits && !(fits(value, field) && fits(mask, field)))
		return false;
	for (size_t i = 0; i < field->size; i++) {
		/* The key's numbers are little-endian. */
		size_t at = field->is_address ? i : field->size - 1 - i;

		if ((to_value[at] ^ value[i]) & to_mask[at] & mask[i])
			return false;
		to_value[at] |= value[i] & mask[i];
		to_mask[at] |= mask[i];
		if (mask[i])
			require_headers(to, field->header);
	}
	return true;
}

static bool add_roce_version(struct match to, u16 version)
{
	if (version == HWCNTDV_ROCE_V1)
		require_headers(to, HWCNT_HDR_ROCE_V1);
	if (version == HWCNTDV_ROCE_V2)
		require_headers(to, HWCNT_HDR_UDP);
	return version <= HWCNTDV_ROCE_V2;
}

static bool allows_type(struct match match, u16 type)
{
	return (type & match.mask->ether_type) == match.value->ether_type;
}

static bool allows_protocol(struct match match, u8 protocol)
{
	return (protocol & match.mask->ip_protocol) == match.value->ip_protocol;
}

static bool several(u32 bits)
{
	return bits & (bits - 1);
}

/* Whether some frame could have all the headers, with the type and protocol that are asked for. */
static bool is_possible(struct match match)
{
	const u32 transports = HWCNT_HDR_TCP | HWCNT_HDR_UDP | HWCNT_HDR_ESP | HWCNT_HDR_GRE;
	bool labels = allows_type(match, ETH_P_MPLS_UC) || allows_type(match, ETH_P_MPLS_MC);
	u32 has = match.value->headers;

	if (has & HWCNT_HDR_VXLAN)
		has |= HWCNT_HDR_UDP;
	if (several(has & (HWCNT_HDR_IPV4 | HWCNT_HDR_IPV6 | HWCNT_HDR_ROCE_V1)) ||
	    several(has & (transports | HWCNT_HDR_ROCE_V1)) ||
	    several(has & (HWCNT_HDR_VXLAN | HWCNT_HDR_TUNNEL_MPLS | HWCNT_HDR_BTH)))
		return false;
	return (!(has & HWCNT_HDR_MPLS) || labels) &&
	       (!(has & HWCNT_HDR_IPV4) || labels || allows_type(match, ETH_P_IP)) &&
	       (!(has & HWCNT_HDR_IPV6) || labels || allows_type(match, ETH_P_IPV6)) &&
	       (!(has & HWCNT_HDR_ROCE_V1) || allows_type(match, ETH_P_ROCE_V1)) &&
	       (!(has & HWCNT_HDR_TCP) || allows_protocol(match, IPPROTO_TCP)) &&
	       (!(has & HWCNT_HDR_UDP) || allows_protocol(match, IPPROTO_UDP)) &&
	       (!(has & HWCNT_HDR_ESP) || allows_protocol(match, IPPROTO_ESP)) &&
	       (!(has & HWCNT_HDR_GRE) || allows_protocol(match, IPPROTO_GRE));
}

int hwcnt_match_add(struct hwcnt_rule *rule, const union hwcnt_spec *spec)
{
	const struct kind *kind = find_kind(spec->verbs.hdr.type);
	bool inner = spec->verbs.hdr.type & IBV_FLOW_SPEC_INNER;
	struct match to = {
		.value = inner ? &rule->value.inner : &rule->value.outer,
		.mask = inner ? &rule->mask.inner : &rule->mask.outer,
	};

	if (!kind)
		return EINVAL;
	if (kind->type == IBV_FLOW_SPEC_MPLS) {
		if (to.value->headers & (HWCNT_HDR_GRE | HWCNT_HDR_UDP))
			kind = &tunnel_mpls;
		/* The key holds the first label of a stack, and no tunnel within a tunnel. */
		if (to.value->headers & kind->headers || (inner && kind == &tunnel_mpls))
			return EOPNOTSUPP;
	}
	if (kind->type == HWCNTDV_FLOW_SPEC_ROCE && !add_roce_version(to, spec->roce.version))
		return EINVAL;
	require_headers(to, kind->headers);
	for (const struct field *field = kind->fields; field->size; field++)
		if (!add_field(to, field, (const u8 *)spec))
			return EINVAL;
	return is_possible(to) ? 0 : EINVAL;
}
