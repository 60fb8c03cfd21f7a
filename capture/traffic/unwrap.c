// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <net/ethernet.h>
#include <netinet/in.h>
#include <sys/param.h>

#include "bytes.h"
#include "unwrap.h"

#define IPV4_SIZE 20
#define IPV6_SIZE 40
#define LRH_SIZE 8
#define LRH_NEXT_GRH 3
#define VN_TAG_SIZE 6
#define SPECTRUM_HEADER_SIZE 22
#define IP_ETHERNET 143
#define SEGMENT_ROUTING 4

#define GRE_CHECKSUM 0x8000
#define GRE_UNREADABLE 0x4007 /* source routing, or another version */
#define GRE_KEY 0x2000
#define GRE_SEQUENCE 0x1000
#define ERSPAN_SESSION 0x3ff

enum ether_type {
	TYPE_NONE = 0, /* there is nothing further to read */
	TYPE_ERSPAN_III = 0x22eb,
	TYPE_BRIDGED = 0x6558,
	TYPE_MAC_CONTROL = 0x8808,
	TYPE_MPLS = 0x8847,
	TYPE_MPLS_MULTICAST = 0x8848,
	TYPE_SERVICE_VLAN = 0x88a8,
	TYPE_ERSPAN = 0x88be,
	TYPE_ROCE = 0x8915,
	TYPE_VN_TAG = 0x8926,
	TYPE_SPECTRUM = 0x8949,
	TYPE_LEGACY_QINQ = 0x9100,
};

enum udp_port {
	PORT_VXLAN = 4789,
	PORT_VXLAN_GPE = 4790,
	PORT_ROCE = 4791,
	PORT_GENEVE = 6081,
	PORT_SFLOW = 6343,
	PORT_MPLS = 6635,
	PORT_LINUX_VXLAN = 8472,
};

struct walk {
	struct hwcnt_frame *frame;
	struct view *view;
	struct mirrors *mirrors;
	u32 at;
	u32 end; /* of what may be read */
};

static const u8 *peek(const struct walk *walk, u32 size)
{
	return (u64)walk->at + size <= walk->end ? walk->frame->data + walk->at : NULL;
}

static const u8 *take(struct walk *walk, u32 size)
{
	const u8 *bytes = peek(walk, size);

	walk->at += size;
	return bytes;
}

static u16 is_other(struct walk *walk, enum other_kind kind, u32 number)
{
	walk->view->other = kind;
	walk->view->number = number;
	return TYPE_NONE;
}

static u16 holds(struct walk *walk, enum content content)
{
	walk->view->content = content;
	walk->view->payload = walk->at;
	return TYPE_NONE;
}

static void note_place(struct walk *walk, u64 word)
{
	walk->view->vantage = mix(walk->view->vantage, word);
}

/* An IP packet of @length starts here. One of over 64 KiB states 0. */
static void limit(struct walk *walk, u32 length)
{
	struct view *view = walk->view;
	u32 had = walk->frame->length;

	view->end = length ? walk->at + length : had;
	walk->end = MIN(walk->end, view->end);
	if (view->end > had && view->end - had > view->lacking) {
		view->lacking = view->end - had;
		view->cut_size = view->cut_size ?: had;
	}
}

/* The rest of the packet becomes the frame. */
static void restart(struct walk *walk, u16 type, u32 end)
{
	struct hwcnt_frame *frame = walk->frame;

	frame->data += walk->at;
	frame->length = MIN(frame->length, end) - walk->at;
	frame->linear = frame->captured = walk->end - walk->at;
	frame->framing = type == TYPE_BRIDGED ? HWCNT_FRAMING_ETHERNET : HWCNT_FRAMING_NETWORK;
	frame->ether_type = type;
	walk->at = 0;
	walk->end = frame->captured;
}

static u16 enter(struct walk *walk, u16 type)
{
	struct hwcnt_frame *frame = walk->frame;
	struct view *view = walk->view;

	if (!peek(walk, 0))
		return TYPE_NONE;
	if (view->depth++ == TRAFFIC_DEPTH)
		return is_other(walk, OTHER_TOO_DEEP, 0);
	/* Two mirrors may differ only in who sent them. */
	note_place(walk, be32_at(view->source + view->address_size - 4));
	if (view->end <= frame->length)
		view->lacking = 0;
	restart(walk, type, view->end);
	frame->bytes = frame->length + (type == TYPE_BRIDGED ? 0 : ETH_HLEN);
	frame->has_vlan = false;
	frame->src_mac = NULL;
	view->final_destination = NULL;
	view->ip_id = 0;
	view->network.has_vlan = false;
	view->network.vlan_tci = 0;
	return type;
}

static u16 enter_mirror(struct walk *walk)
{
	walk->view->may_be_cut = true;
	return enter(walk, TYPE_BRIDGED);
}

static u16 read_erspan(struct walk *walk, u16 type, const u8 *sequence)
{
	struct view *view = walk->view;
	const u8 *header;
	u64 sender, session;

	/* Type I has neither a sequence number nor a header. */
	if (type == TYPE_ERSPAN && !sequence)
		return enter_mirror(walk);
	header = take(walk, type == TYPE_ERSPAN ? 8 : 12);
	if (!header)
		return TYPE_NONE;
	sender = mix(mix(0, be32_at(view->source)), be32_at(view->source + view->address_size - 4));
	session = mix(sender, be16_at(header + 2) & ERSPAN_SESSION);
	note_place(walk, session);
	if (sequence)
		mirrors_note_sequence(walk->mirrors, session, be32_at(sequence));
	if (type == TYPE_ERSPAN) {
		note_place(walk, be32_at(header + 4));
		return enter_mirror(walk);
	}
	note_place(walk, be16_at(header + 10) & 0x3f8); /* the engine, and the direction */
	walk->frame->time_ns = mirrors_time(walk->mirrors, sender, header[11] >> 1 & 3,
					    be32_at(header + 4), walk->frame->time_ns);
	if (header[11] & 1)
		walk->at += 8;
	/* Frame type 2 is an IP packet. */
	if ((header[10] >> 2 & 0x1f) != 2)
		return enter_mirror(walk);
	view->may_be_cut = true;
	header = peek(walk, 1);
	return header ? enter(walk, *header >> 4 == 6 ? ETHERTYPE_IPV6 : ETHERTYPE_IP) : TYPE_NONE;
}

static u16 read_gre(struct walk *walk)
{
	const u8 *header = take(walk, 4), *sequence = NULL, *key;
	u16 flags, type;

	if (!header)
		return TYPE_NONE;
	flags = be16_at(header);
	type = be16_at(header + 2);
	if (flags & GRE_UNREADABLE)
		return is_other(walk, OTHER_GRE_TYPE, type);
	if (flags & GRE_CHECKSUM)
		walk->at += 4;
	key = flags & GRE_KEY ? take(walk, 4) : NULL;
	if (key)
		note_place(walk, be32_at(key));
	if (flags & GRE_SEQUENCE)
		sequence = take(walk, 4);

	switch (type) {
	case TYPE_ERSPAN:
	case TYPE_ERSPAN_III:
		return read_erspan(walk, type, sequence);
	case TYPE_SPECTRUM:
		walk->at += SPECTRUM_HEADER_SIZE;
		return enter_mirror(walk);
	case TYPE_BRIDGED:
		return enter_mirror(walk);
	case ETHERTYPE_IP:
	case ETHERTYPE_IPV6:
	case TYPE_MPLS:
		return enter(walk, type);
	default:
		return is_other(walk, OTHER_GRE_TYPE, type);
	}
}

/* A common opcode, version 0, the default partition, and whole words. */
static bool looks_like_roce(const struct walk *walk)
{
	const u8 *bth = peek(walk, BTH_SIZE);

	return bth && (bth[0] < 0x18 || bth[0] == 0x64 || bth[0] == 0x81) && !(bth[1] & 0xf) &&
	       (be16_at(bth + 2) & 0x7fff) == 0x7fff && !((walk->view->end - walk->at) % 4);
}

static u16 read_udp(struct walk *walk)
{
	static const u16 gpe_types[] = { TYPE_BRIDGED, ETHERTYPE_IP, ETHERTYPE_IPV6, TYPE_BRIDGED };
	const u8 *header = peek(walk, 4);
	u16 port;

	if (!header)
		return TYPE_NONE;
	port = be16_at(header + 2);
	walk->at += UDP_SIZE;
	if (port == PORT_ROCE)
		return holds(walk, CONTENT_ROCE);
	if (port == PORT_SFLOW)
		return holds(walk, CONTENT_SFLOW);
	if (port == PORT_MPLS)
		return enter(walk, TYPE_MPLS);
	if (looks_like_roce(walk))
		return is_other(walk, OTHER_ROCE_PORT, port);
	if (port != PORT_VXLAN && port != PORT_LINUX_VXLAN && port != PORT_VXLAN_GPE &&
	    port != PORT_GENEVE)
		return is_other(walk, OTHER_IP_PROTOCOL, IPPROTO_UDP);

	header = take(walk, 8);
	if (!header)
		return TYPE_NONE;
	walk->view->network.vni = be32_at(header + 4) >> 8;
	if (port == PORT_GENEVE) {
		walk->at += (header[0] & 0x3f) * 4;
		return enter(walk, be16_at(header + 2));
	}
	if (port != PORT_VXLAN_GPE)
		return enter(walk, TYPE_BRIDGED);
	return header[3] < 4 ? enter(walk, gpe_types[header[3]]) :
			       is_other(walk, OTHER_IP_PROTOCOL, IPPROTO_UDP);
}

static u16 read_transport(struct walk *walk, u8 protocol)
{
	switch (protocol) {
	case IPPROTO_UDP:
		return read_udp(walk);
	case IPPROTO_TCP:
		return holds(walk, CONTENT_TCP);
	case IPPROTO_GRE:
		return read_gre(walk);
	case IPPROTO_IPIP:
		return enter(walk, ETHERTYPE_IP);
	case IPPROTO_IPV6:
		return enter(walk, ETHERTYPE_IPV6);
	case IP_ETHERNET:
		return enter(walk, TYPE_BRIDGED);
	default:
		return is_other(walk, OTHER_IP_PROTOCOL, protocol);
	}
}

static u16 read_ipv4(struct walk *walk)
{
	const u8 *header = peek(walk, IPV4_SIZE);
	struct view *view = walk->view;

	if (!header)
		return TYPE_NONE;
	if (header[0] >> 4 != 4 || (header[0] & 0xf) * 4 < IPV4_SIZE)
		return is_other(walk, OTHER_ETHER_TYPE, ETHERTYPE_IP);
	if (be16_at(header + 6) & 0x1fff)
		return is_other(walk, OTHER_FRAGMENT, 0);
	view->may_be_cut |= header[6] >> 5 & 1;
	view->source = header + 12;
	view->destination = header + 16;
	view->address_size = 4;
	view->ip_id = be16_at(header + 4);
	view->ttl = header[8];
	note_place(walk, header[8]);
	limit(walk, be16_at(header + 2));
	walk->at += (header[0] & 0xf) * 4;
	return read_transport(walk, header[9]);
}

/* A GRH has the same shape. */
static const u8 *take_ipv6_header(struct walk *walk)
{
	const u8 *header = take(walk, IPV6_SIZE);

	if (!header)
		return NULL;
	walk->view->source = header + 8;
	walk->view->destination = header + 24;
	walk->view->address_size = 16;
	walk->view->ttl = header[7];
	note_place(walk, header[7]);
	limit(walk, be16_at(header + 4));
	return header;
}

static u16 read_ipv6(struct walk *walk)
{
	const u8 *header = take_ipv6_header(walk);
	u8 next;

	if (!header)
		return TYPE_NONE;
	if (header[0] >> 4 != 6)
		return is_other(walk, OTHER_ETHER_TYPE, ETHERTYPE_IPV6);
	for (next = header[6];
	     next == IPPROTO_HOPOPTS || next == IPPROTO_ROUTING || next == IPPROTO_FRAGMENT ||
	     next == IPPROTO_AH || next == IPPROTO_DSTOPTS;
	     next = header[0]) {
		header = take(walk, 8);
		if (!header)
			return TYPE_NONE;
		/* The list of segments starts with the last. */
		if (next == IPPROTO_ROUTING && header[2] == SEGMENT_ROUTING && header[3] &&
		    header[1] >= 2)
			walk->view->final_destination = peek(walk, 16);
		if (next != IPPROTO_FRAGMENT)
			walk->at += header[1] * (next == IPPROTO_AH ? 4 : 8);
		else if (be16_at(header + 2) & 0xfff8)
			return is_other(walk, OTHER_FRAGMENT, 0);
		else
			walk->view->may_be_cut = true;
	}
	if (walk->view->final_destination)
		walk->view->destination = walk->view->final_destination;
	return read_transport(walk, next);
}

/* MPLS does not name its payload, so IP is told by its version. */
static u16 read_mpls(struct walk *walk)
{
	const u8 *bytes;

	do
		bytes = take(walk, 4);
	while (bytes && !(bytes[2] & 1));
	bytes = peek(walk, 1);
	if (!bytes)
		return TYPE_NONE;
	if (*bytes >> 4 == 4)
		return ETHERTYPE_IP;
	if (*bytes >> 4 == 6)
		return ETHERTYPE_IPV6;
	return is_other(walk, OTHER_ETHER_TYPE, TYPE_MPLS);
}

static u16 type_at(struct walk *walk, const u8 *bytes)
{
	u16 type = be16_at(bytes);

	/* No tunnel's header has announced a frame here. */
	return type < ETHERMTU + 1 || type == TYPE_BRIDGED ?
		       is_other(walk, OTHER_ETHER_TYPE, type == TYPE_BRIDGED ? type : 0) :
		       type;
}

/* The firmware does not know this tag, so its frame starts after it. */
static u16 read_vn_tag(struct walk *walk)
{
	struct hwcnt_frame *frame = walk->frame;
	const u8 *tag = take(walk, VN_TAG_SIZE);
	u16 type = tag ? type_at(walk, tag + 4) : TYPE_NONE;

	if (!type)
		return TYPE_NONE;
	note_place(walk, be32_at(tag));
	if (frame->framing == HWCNT_FRAMING_ETHERNET)
		frame->src_mac = frame->data + ETH_ALEN;
	restart(walk, type, frame->length);
	frame->bytes -= VN_TAG_SIZE;
	walk->view->may_be_cut = true;
	return type;
}

/* Reads the header that @type names, and returns the type of the next. */
static u16 step(struct walk *walk, u16 type)
{
	const u8 *header;

	switch (type) {
	case TYPE_BRIDGED:
		header = take(walk, ETH_HLEN);
		if (!header)
			return TYPE_NONE;
		note_place(walk, be64_at(header) + 31ull * be32_at(header + 8));
		return type_at(walk, header + 12);
	case ETHERTYPE_IP:
		return read_ipv4(walk);
	case ETHERTYPE_IPV6:
		return read_ipv6(walk);
	case ETHERTYPE_VLAN:
	case TYPE_SERVICE_VLAN:
	case TYPE_LEGACY_QINQ:
		header = take(walk, 4);
		if (!header)
			return TYPE_NONE;
		walk->view->network.has_vlan = true;
		walk->view->network.vlan_tci = be16_at(header);
		note_place(walk, be16_at(header));
		return type_at(walk, header + 2);
	case TYPE_VN_TAG:
		return read_vn_tag(walk);
	case TYPE_MPLS:
	case TYPE_MPLS_MULTICAST:
		return read_mpls(walk);
	case TYPE_ROCE:
		walk->view->address_size = 0;
		take_ipv6_header(walk);
		return holds(walk, CONTENT_ROCE);
	case TYPE_MAC_CONTROL:
		return holds(walk, CONTENT_PAUSE);
	default:
		return is_other(walk, OTHER_ETHER_TYPE, type);
	}
}

static void read_infiniband(struct walk *walk)
{
	const u8 *lrh = take(walk, LRH_SIZE);

	if (lrh && (lrh[1] & 3) == LRH_NEXT_GRH) {
		take_ipv6_header(walk);
	} else if (lrh) {
		walk->view->source = lrh + 6;
		walk->view->destination = lrh + 2;
		walk->view->address_size = 2;
		walk->view->end = walk->frame->bytes;
	}
	walk->view->lacking = 0;
	holds(walk, CONTENT_ROCE);
}

void unwrap(struct hwcnt_frame *frame, u64 vantage, struct mirrors *mirrors, struct view *view)
{
	struct walk walk = { frame, view, mirrors, 0, frame->captured };
	u16 type = frame->framing == HWCNT_FRAMING_ETHERNET ? TYPE_BRIDGED : frame->ether_type;

	*view = (struct view){ .other = OTHER_CUT, .vantage = vantage };
	if (frame->has_vlan)
		view->network = (struct network){ .vlan_tci = frame->vlan_tci, .has_vlan = true };
	if (frame->framing == HWCNT_FRAMING_INFINIBAND) {
		read_infiniband(&walk);
		return;
	}
	if (frame->framing == HWCNT_FRAMING_NETWORK && frame->src_mac)
		note_place(&walk, be32_at(frame->src_mac + 2));
	while (type)
		type = step(&walk, type);
}
