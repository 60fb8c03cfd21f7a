// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <string.h>

#include <nettle/memops.h>

#include "packet.h"

/* In network order. The key stands for the run, and the tag covers all that is before it. */
struct wire_packet {
	uint32_t round;
	uint32_t from;
	uint32_t to;
	uint32_t sequence;
	uint16_t length;
	uint16_t source;
	uint8_t kind;
	uint8_t ttl;
	uint8_t tag[10];
};

_Static_assert(sizeof(struct wire_packet) == PACKET_SIZE, "a probe has no padding");

static void make_tag(struct cmac_aes128_ctx *key, const struct wire_packet *wire,
		     uint8_t digest[CMAC128_DIGEST_SIZE])
{
	cmac_aes128_update(key, offsetof(struct wire_packet, tag), (const uint8_t *)wire);
	cmac_aes128_digest(key, CMAC128_DIGEST_SIZE, digest);
}

void packet_write(struct cmac_aes128_ctx *key, const struct packet *packet,
		  uint8_t bytes[PACKET_SIZE])
{
	uint8_t digest[CMAC128_DIGEST_SIZE];
	struct wire_packet wire = {
		.round = htonl(packet->round),
		.from = htonl(packet->flow.from),
		.to = htonl(packet->flow.to),
		.sequence = htonl(packet->sequence),
		.length = htons(packet->length),
		.source = htons(packet->flow.source),
		.kind = packet->kind,
		.ttl = packet->ttl,
	};

	make_tag(key, &wire, digest);
	memcpy(wire.tag, digest, sizeof(wire.tag));
	memcpy(bytes, &wire, sizeof(wire));
}

bool packet_read(struct cmac_aes128_ctx *key, const uint8_t *bytes, size_t length,
		 struct packet *packet)
{
	uint8_t digest[CMAC128_DIGEST_SIZE];
	struct wire_packet wire;

	if (length < sizeof(wire))
		return false;
	memcpy(&wire, bytes, sizeof(wire));
	make_tag(key, &wire, digest);
	if (!memeql_sec(wire.tag, digest, sizeof(wire.tag)))
		return false;

	*packet = (struct packet){
		.round = ntohl(wire.round),
		.flow = { ntohl(wire.from), ntohl(wire.to), ntohs(wire.source) },
		.kind = wire.kind,
		.sequence = ntohl(wire.sequence),
		.length = ntohs(wire.length),
		.ttl = wire.ttl,
	};
	return packet->length == length && packet->kind < PROBE_KINDS &&
	       packet->flow.source < PROBE_MAX_SOURCES && packet->sequence < PROBER_MOST_PLANNED;
}

/* An IPv4 header fills the end of the GRH, and the rest is undefined (IBTA A17.4.5.2). */
static uint8_t ipv4_ttl(const uint8_t grh[GRH_SIZE], const struct in6_addr *receiver)
{
	struct iphdr header;

	memcpy(&header, grh + GRH_SIZE - sizeof(header), sizeof(header));
	if (header.version != IPVERSION || header.daddr != receiver->s6_addr32[3])
		return 0;
	return header.ttl;
}

static uint8_t ipv6_ttl(const uint8_t grh[GRH_SIZE], const struct in6_addr *receiver)
{
	struct ip6_hdr header;

	memcpy(&header, grh, sizeof(header));
	if (header.ip6_vfc >> 4 != 6 || !IN6_ARE_ADDR_EQUAL(&header.ip6_dst, receiver))
		return 0;
	return header.ip6_hlim;
}

uint8_t packet_hops(const uint8_t grh[GRH_SIZE], const struct in6_addr *receiver, uint8_t sent_ttl)
{
	uint8_t ttl =
		IN6_IS_ADDR_V4MAPPED(receiver) ? ipv4_ttl(grh, receiver) : ipv6_ttl(grh, receiver);

	/* More hops than any fabric has mean that something has rewritten the TTL. */
	if (!ttl || ttl > sent_ttl || sent_ttl - ttl > PROBE_MAX_HOPS)
		return PROBE_UNKNOWN_HOPS;
	return sent_ttl - ttl;
}
