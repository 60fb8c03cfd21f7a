// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Turns the text form of a rule into a flow attribute. */
#include <arpa/inet.h>
#include <ctype.h>
#include <netinet/ether.h>
#include <stdlib.h>
#include <string.h>

#include "common/array_size.h"
#include "flow_attr.h"
#include "roce_opcode.h"

#define INNER_PREFIX "inner."
#define PRIO_PREFIX "prio="

#define ECN_BITS 2
#define DSCP_BITS 6

union spec {
	struct ibv_flow_spec verbs;
	struct hwcntdv_flow_spec_roce roce;
	uint8_t bytes[sizeof(struct ibv_flow_spec)];
};

enum notation {
	PLAIN,
	TRAFFIC_CLASS, /* plain, and shares its byte with a DSCP */
	DSCP, /* lies above the ECN bits */
	OPCODE, /* may be a name */
};

struct field {
	const char *name;
	size_t val;
	size_t mask;
	size_t size;
	unsigned int bits;
	enum notation notation;
};

/* Of one field, in network order. */
struct match {
	uint8_t value[sizeof(struct in6_addr)];
	uint8_t mask[sizeof(struct in6_addr)];
};

struct spec_kind {
	const char *name;
	const struct field *fields;
	uint32_t type;
	uint16_t size;
	uint16_t roce_version;
};

#define NOTATED_FIELD(name, spec, member, bits, notation)                                    \
	{                                                                                    \
		name, offsetof(struct spec, val.member), offsetof(struct spec, mask.member), \
			sizeof(((struct spec *)0)->val.member), bits, notation               \
	}
#define NARROW_FIELD(name, spec, member, bits) NOTATED_FIELD(name, spec, member, bits, PLAIN)
#define FIELD(name, spec, member) \
	NARROW_FIELD(name, spec, member, 8 * sizeof(((struct spec *)0)->val.member))

static const struct field eth_fields[] = {
	FIELD("dst", ibv_flow_spec_eth, dst_mac),
	FIELD("src", ibv_flow_spec_eth, src_mac),
	FIELD("type", ibv_flow_spec_eth, ether_type),
	FIELD("vlan", ibv_flow_spec_eth, vlan_tag),
	NARROW_FIELD("vid", ibv_flow_spec_eth, vlan_tag, 12),
	{},
};

static const struct field ipv4_fields[] = {
	FIELD("src", ibv_flow_spec_ipv4, src_ip),
	FIELD("dst", ibv_flow_spec_ipv4, dst_ip),
	{},
};

static const struct field ipv4_ext_fields[] = {
	FIELD("src", ibv_flow_spec_ipv4_ext, src_ip),
	FIELD("dst", ibv_flow_spec_ipv4_ext, dst_ip),
	FIELD("proto", ibv_flow_spec_ipv4_ext, proto),
	NOTATED_FIELD("tos", ibv_flow_spec_ipv4_ext, tos, 8, TRAFFIC_CLASS),
	NOTATED_FIELD("dscp", ibv_flow_spec_ipv4_ext, tos, DSCP_BITS, DSCP),
	FIELD("ttl", ibv_flow_spec_ipv4_ext, ttl),
	NARROW_FIELD("flags", ibv_flow_spec_ipv4_ext, flags, 3),
	{},
};

static const struct field ipv6_fields[] = {
	FIELD("src", ibv_flow_spec_ipv6, src_ip),
	FIELD("dst", ibv_flow_spec_ipv6, dst_ip),
	NARROW_FIELD("label", ibv_flow_spec_ipv6, flow_label, 20),
	FIELD("next", ibv_flow_spec_ipv6, next_hdr),
	NOTATED_FIELD("class", ibv_flow_spec_ipv6, traffic_class, 8, TRAFFIC_CLASS),
	NOTATED_FIELD("dscp", ibv_flow_spec_ipv6, traffic_class, DSCP_BITS, DSCP),
	FIELD("hops", ibv_flow_spec_ipv6, hop_limit),
	{},
};

static const struct field port_fields[] = {
	FIELD("src", ibv_flow_spec_tcp_udp, src_port),
	FIELD("dst", ibv_flow_spec_tcp_udp, dst_port),
	{},
};

static const struct field esp_fields[] = {
	FIELD("spi", ibv_flow_spec_esp, spi),
	FIELD("seq", ibv_flow_spec_esp, seq),
	{},
};

static const struct field vxlan_fields[] = {
	NARROW_FIELD("vni", ibv_flow_spec_tunnel, tunnel_id, 24),
	{},
};

static const struct field gre_fields[] = {
	FIELD("flags", ibv_flow_spec_gre, c_ks_res0_ver),
	FIELD("proto", ibv_flow_spec_gre, protocol),
	FIELD("key", ibv_flow_spec_gre, key),
	{},
};

static const struct field mpls_fields[] = {
	FIELD("entry", ibv_flow_spec_mpls, label),
	{},
};

static const struct field roce_fields[] = {
	NARROW_FIELD("qp", hwcntdv_flow_spec_roce, dest_qp, 24),
	FIELD("pkey", hwcntdv_flow_spec_roce, pkey),
	NOTATED_FIELD("opcode", hwcntdv_flow_spec_roce, opcode, 8, OPCODE),
	NARROW_FIELD("ecn", hwcntdv_flow_spec_roce, ecn, 2),
	{},
};

static const struct field no_fields[] = { {} };

#define KIND(name, fields, type, spec)                     \
	{                                                  \
		name, fields, type, sizeof(struct spec), 0 \
	}
#define ROCE_KIND(name, version)                                                                  \
	{                                                                                         \
		name, roce_fields, HWCNTDV_FLOW_SPEC_ROCE, sizeof(struct hwcntdv_flow_spec_roce), \
			version                                                                   \
	}

static const struct spec_kind kinds[] = {
	KIND("eth", eth_fields, IBV_FLOW_SPEC_ETH, ibv_flow_spec_eth),
	KIND("ipv4", ipv4_fields, IBV_FLOW_SPEC_IPV4, ibv_flow_spec_ipv4),
	KIND("ipv4_ext", ipv4_ext_fields, IBV_FLOW_SPEC_IPV4_EXT, ibv_flow_spec_ipv4_ext),
	KIND("ip", ipv4_ext_fields, IBV_FLOW_SPEC_IPV4_EXT, ibv_flow_spec_ipv4_ext),
	KIND("ipv6", ipv6_fields, IBV_FLOW_SPEC_IPV6, ibv_flow_spec_ipv6),
	KIND("tcp", port_fields, IBV_FLOW_SPEC_TCP, ibv_flow_spec_tcp_udp),
	KIND("udp", port_fields, IBV_FLOW_SPEC_UDP, ibv_flow_spec_tcp_udp),
	KIND("esp", esp_fields, IBV_FLOW_SPEC_ESP, ibv_flow_spec_esp),
	KIND("vxlan", vxlan_fields, IBV_FLOW_SPEC_VXLAN_TUNNEL, ibv_flow_spec_tunnel),
	KIND("gre", gre_fields, IBV_FLOW_SPEC_GRE, ibv_flow_spec_gre),
	KIND("mpls", mpls_fields, IBV_FLOW_SPEC_MPLS, ibv_flow_spec_mpls),
	ROCE_KIND("roce", HWCNTDV_ROCE_ANY),
	ROCE_KIND("rocev1", HWCNTDV_ROCE_V1),
	ROCE_KIND("rocev2", HWCNTDV_ROCE_V2),
	KIND("drop", no_fields, IBV_FLOW_SPEC_ACTION_DROP, ibv_flow_spec_action_drop),
	KIND("tag", no_fields, IBV_FLOW_SPEC_ACTION_TAG, ibv_flow_spec_action_tag),
};

struct parser {
	struct flow_attr *flow;
	/* The spec that the next word may still add a field to, if its size is not 0. */
	union spec open;
	bool traps;
	bool only_matches;
};

static bool skip_prefix(char **text, const char *prefix)
{
	if (strncmp(*text, prefix, strlen(prefix)) != 0)
		return false;
	*text += strlen(prefix);
	return true;
}

static bool parse_number(const char *text, size_t size, unsigned long long *number)
{
	char *end;

	/* A leading zero is not octal to anyone who types a port. */
	*number = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	return isdigit((unsigned char)*text) && !*end && size < sizeof(*number) &&
	       !(*number >> (8 * size));
}

static bool parse_value(const char *text, uint8_t *out, size_t size)
{
	unsigned long long number;

	if (size == sizeof(struct in6_addr))
		return inet_pton(AF_INET6, text, out) == 1;
	if (size == sizeof(struct ether_addr))
		return ether_aton_r(text, (struct ether_addr *)out);
	if (size == sizeof(struct in_addr) && strchr(text, '.'))
		return inet_pton(AF_INET, text, out) == 1;
	if (!parse_number(text, size, &number))
		return false;
	for (size_t i = size; i--; number >>= 8)
		out[i] = number;
	return true;
}

static void set_full_mask(const struct field *field, uint8_t *mask)
{
	for (unsigned int bit = 0; bit < field->bits; bit++)
		mask[field->size - 1 - bit / 8] |= 1U << (bit % 8);
}

static bool fits(const struct field *field, const uint8_t *value)
{
	for (size_t bit = field->bits; bit < 8 * field->size; bit++)
		if (value[field->size - 1 - bit / 8] >> bit % 8 & 1)
			return false;
	return true;
}

static bool parse_prefix(const char *text, uint8_t *mask, size_t size)
{
	unsigned long long length;

	if (!parse_number(text, 1, &length) || length > 8 * size)
		return false;
	memset(mask, 0, size);
	for (unsigned int bit = 0; bit < length; bit++)
		mask[bit / 8] |= 0x80 >> (bit % 8);
	return true;
}

static bool complain(const struct parser *parser, const char *complaint)
{
	parser->flow->complaint = complaint;
	return false;
}

static bool parse_field_value(const struct parser *parser, const struct field *field,
			      const char *text, uint8_t *value)
{
	if (field->notation == OPCODE && !isdigit((unsigned char)*text))
		return roce_opcode_find(text, value) || complain(parser, "is not a known opcode");
	return parse_value(text, value, field->size) &&
	       (!parser->only_matches || fits(field, value));
}

/* An address may have the length of a prefix for its mask. @text is NULL if there is no mask. */
static bool parse_mask(const struct field *field, const char *value, const char *text,
		       uint8_t *mask)
{
	if (text && strpbrk(value, ".:") && !text[strspn(text, "0123456789")])
		return parse_prefix(text, mask, field->size);
	if (text)
		return parse_value(text, mask, field->size);
	set_full_mask(field, mask);
	return true;
}

static bool place_dscp(const struct field *field, struct match *match)
{
	if (!fits(field, match->value) || !fits(field, match->mask))
		return false;
	match->value[0] <<= ECN_BITS;
	match->mask[0] <<= ECN_BITS;
	return true;
}

/* Several words may share a field, if each has bits of its own. */
static bool add_match(union spec *spec, const struct field *field, const struct match *match)
{
	uint8_t *value = spec->bytes + field->val, *mask = spec->bytes + field->mask;

	for (size_t i = 0; i < field->size; i++) {
		if (mask[i] & match->mask[i])
			return false;
		value[i] = (value[i] & mask[i]) | (match->value[i] & ~mask[i]);
		mask[i] |= match->mask[i];
	}
	return true;
}

/* @text is FIELD=VALUE[/MASK]. */
static bool parse_field(struct parser *parser, const struct field *field, char *text)
{
	const char *name = strsep(&text, "=");
	const char *value = strsep(&text, "/");
	struct match match = {};

	while (field->name && strcmp(field->name, name) != 0)
		field++;
	if (!field->name || !value || !parse_field_value(parser, field, value, match.value) ||
	    !parse_mask(field, value, text, match.mask) ||
	    (field->notation == DSCP && !place_dscp(field, &match)))
		return false;
	if (add_match(&parser->open, field, &match))
		return true;
	if (field->notation == DSCP || field->notation == TRAFFIC_CLASS)
		return complain(parser,
				"is for bits that an earlier word has set: dscp is the top "
				"six bits of tos or class, and the mask /3 selects the others");
	return false;
}

static bool close_spec(struct parser *parser)
{
	size_t size = parser->open.verbs.hdr.size;
	bool has_room = !size || flow_attr_add(parser->flow, &parser->open, size);

	memset(&parser->open, 0, sizeof(parser->open));
	return has_room;
}

static bool parse_spec(struct parser *parser, char *word)
{
	uint32_t inner = skip_prefix(&word, INNER_PREFIX) ? IBV_FLOW_SPEC_INNER : 0;
	const char *name = strsep(&word, ".");
	union spec *spec = &parser->open;

	for (const struct spec_kind *kind = kinds; kind < kinds + ARRAY_SIZE(kinds); kind++) {
		if (strcmp(kind->name, name) != 0 ||
		    (parser->only_matches && kind->fields == no_fields))
			continue;
		if ((!word || spec->verbs.hdr.type != (kind->type | inner)) && !close_spec(parser))
			return false;
		spec->verbs.hdr.type = kind->type | inner;
		spec->verbs.hdr.size = kind->size;
		if (kind->roce_version)
			spec->roce.version = kind->roce_version;
		if (kind->type == IBV_FLOW_SPEC_ACTION_DROP)
			parser->traps = true;
		return !word || parse_field(parser, kind->fields, word);
	}
	return false;
}

static bool parse_word(struct parser *parser, char *word)
{
	struct ibv_flow_attr *attr = &parser->flow->attr;
	unsigned long long priority;

	if (parser->only_matches && strcmp(word, "all") != 0 && strcmp(word, "egress") != 0)
		return parse_spec(parser, word);
	if (skip_prefix(&word, PRIO_PREFIX)) {
		if (!parse_number(word, sizeof(attr->priority), &priority))
			return false;
		attr->priority = priority;
	} else if (!strcmp(word, "all")) {
		attr->type = IBV_FLOW_ATTR_NORMAL;
	} else if (!strcmp(word, "all_default")) {
		attr->type = IBV_FLOW_ATTR_ALL_DEFAULT;
	} else if (!strcmp(word, "mc_default")) {
		attr->type = IBV_FLOW_ATTR_MC_DEFAULT;
	} else if (!strcmp(word, "sniffer")) {
		attr->type = IBV_FLOW_ATTR_SNIFFER;
	} else if (!strcmp(word, "egress")) {
		attr->flags |= IBV_FLOW_ATTR_FLAGS_EGRESS;
	} else if (!strcmp(word, "dont_trap")) {
		attr->flags |= IBV_FLOW_ATTR_FLAGS_DONT_TRAP;
	} else if (!strcmp(word, "trap")) {
		parser->traps = true;
	} else if (!strcmp(word, "count_only")) {
		parser->flow->count_only = true;
	} else {
		return parse_spec(parser, word);
	}
	return true;
}

static const char *parse(struct flow_attr *flow, const char *text, bool only_matches)
{
	struct parser parser = { .flow = flow, .only_matches = only_matches };
	char word[128];

	flow_attr_init(flow);
	flow->count_only = only_matches;
	flow->complaint = "is unknown, repeated or out of range";
	text += strspn(text, " ");
	while (*text) {
		size_t length = strcspn(text, ", ");

		if (length >= sizeof(word))
			return text;
		memcpy(word, text, length);
		word[length] = '\0';
		if (!parse_word(&parser, word))
			return text;
		text += length;
		text += strspn(text, ", ");
	}
	if (flow->attr.type == IBV_FLOW_ATTR_NORMAL && !parser.traps && !flow->count_only)
		flow->attr.flags |= IBV_FLOW_ATTR_FLAGS_DONT_TRAP;
	return close_spec(&parser) ? NULL : text;
}

const char *flow_attr_parse(struct flow_attr *flow, const char *text)
{
	return parse(flow, text, false);
}

const char *flow_attr_parse_match(struct flow_attr *flow, const char *text)
{
	return parse(flow, text, true);
}
