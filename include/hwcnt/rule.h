/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A rule, and the header fields that it can match. A frame matches if (its key & mask) == value.
 *
 * The fields' numbers and sizes are ABI. The structures are not: the provider and the firmware each
 * have their own, and only a list of fields passes between them.
 */
#ifndef HWCNT_RULE_H
#define HWCNT_RULE_H

#include <hwcnt/types.h>

/* What a frame holds. The fields of an absent header are 0, so a rule masks its bit as well. */
enum hwcnt_header {
	HWCNT_HDR_ETH = 1 << 0, /* always set in the outer layer */
	HWCNT_HDR_DST_MAC = 1 << 1, /* not in cooked and raw-IP frames */
	HWCNT_HDR_SRC_MAC = 1 << 2, /* not in raw-IP frames */
	HWCNT_HDR_VLAN = 1 << 3,
	HWCNT_HDR_MPLS = 1 << 4, /* labels after the Ethernet header */
	HWCNT_HDR_IPV4 = 1 << 5,
	HWCNT_HDR_IPV6 = 1 << 6,
	HWCNT_HDR_TCP = 1 << 7,
	HWCNT_HDR_UDP = 1 << 8,
	HWCNT_HDR_ESP = 1 << 9,
	HWCNT_HDR_GRE = 1 << 10,
	HWCNT_HDR_GRE_KEY = 1 << 11,
	HWCNT_HDR_VXLAN = 1 << 12,
	HWCNT_HDR_TUNNEL_MPLS = 1 << 13, /* labels after GRE or UDP */
	HWCNT_HDR_BTH = 1 << 14,
	HWCNT_HDR_ROCE_V1 = 1 << 15,
};

#define HWCNT_IP_DONT_FRAGMENT 0x2
#define HWCNT_IP_MORE_FRAGMENTS 0x4

/*
 * Addresses are arrays in wire order. Every number is in host order. Fields that rules tend to use
 * together share a 64-bit word, since a lookup costs one step for each word that is masked.
 *
 * The bits of @headers are all taken, so those of further headers need a new field.
 */
struct hwcnt_fields {
	u8 dst_mac[6];
	u16 ether_type; /* after the tags */

	u8 src_mac[6];
	u16 vlan_tci; /* of the outermost tag */

	u8 ipv4_src[4];
	u8 ipv4_dst[4];

	u16 src_port;
	u16 dst_port;
	u8 ip_protocol; /* for IPv6, the one after the extension headers */
	u8 tos; /* or the traffic class, RoCE v1's included */
	u16 headers; /* enum hwcnt_header */

	u32 flow_label;
	u8 ttl;
	u8 ipv4_flags; /* HWCNT_IP_*, as ibv_flow_ipv4_ext_filter has them */
	u16 reserved0;

	u8 ipv6_src[16];
	u8 ipv6_dst[16];

	u32 esp_spi;
	u32 esp_seq;

	u32 tunnel_id; /* the VNI, or the GRE key */
	u16 gre_flags;
	u16 gre_protocol;

	u32 mpls; /* the whole first label entry */
	u32 tunnel_mpls;

	u32 dest_qp;
	u16 pkey;
	u8 opcode;
	u8 reserved1;
};

/* In the order of their numbers, so a new one goes at the end. */
/* clang-format off */
#define HWCNT_MATCH_FIELDS(X) \
	X(dst_mac) X(ether_type) X(src_mac) X(vlan_tci) X(ipv4_src) X(ipv4_dst) \
	X(src_port) X(dst_port) X(ip_protocol) X(tos) X(headers) X(flow_label) \
	X(ttl) X(ipv4_flags) X(ipv6_src) X(ipv6_dst) X(esp_spi) X(esp_seq) \
	X(tunnel_id) X(gre_flags) X(gre_protocol) X(mpls) X(tunnel_mpls) X(dest_qp) \
	X(pkey) X(opcode)
/* clang-format on */

#define HWCNT_FIELD_NUMBER(name) HWCNT_FIELD_##name,
enum hwcnt_field {
	HWCNT_MATCH_FIELDS(HWCNT_FIELD_NUMBER) HWCNT_FIELDS
};

/* Where struct hwcnt_fields has a field. */
struct hwcnt_field_span {
	u16 offset;
	u16 size;
};

#define HWCNT_FIELD_SPAN(name) \
	{ offsetof(struct hwcnt_fields, name), sizeof(((struct hwcnt_fields *)0)->name) },
static const struct hwcnt_field_span hwcnt_field_spans[HWCNT_FIELDS]
	__attribute__((__unused__)) = { HWCNT_MATCH_FIELDS(HWCNT_FIELD_SPAN) };

enum hwcnt_layer {
	HWCNT_OUTER,
	HWCNT_INNER, /* what the first tunnel carries */
	HWCNT_LAYERS,
};

#define HWCNT_FRAME_KEY_WORDS (HWCNT_LAYERS * sizeof(struct hwcnt_fields) / sizeof(u64))

union hwcnt_frame_key {
	struct {
		struct hwcnt_fields outer;
		struct hwcnt_fields inner;
	};
	struct hwcnt_fields layers[HWCNT_LAYERS];
	u64 words[HWCNT_FRAME_KEY_WORDS];
};

_Static_assert(sizeof(struct hwcnt_fields) % sizeof(u64) == 0, "a layer is whole words");

/* What HWCNT_OP_CREATE_FIELD_RULE says, with each field in its place in the key. */
struct hwcnt_rule {
	u16 type; /* enum hwcnt_rule_type */
	u16 priority;
	u32 flags; /* enum hwcnt_rule_flag */
	u32 set; /* or 0 */
	u32 tag;
	union hwcnt_frame_key value; /* bits outside the mask are ignored */
	union hwcnt_frame_key mask;
};

#endif
