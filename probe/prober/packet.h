/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A probe's bytes, and what its receiver learns from the IP header. */
#ifndef HWCNT_PROBER_PACKET_H
#define HWCNT_PROBER_PACKET_H

#include <nettle/cmac.h>

#include "prober.h"

#define PACKET_SIZE 32
#define SMALLEST_MTU 256
#define LARGEST_MTU 4096
/* What a UD receive puts before the payload. */
#define GRH_SIZE 40

struct packet {
	uint32_t round;
	struct probe_flow flow;
	enum probe_kind kind;
	uint32_t sequence; /* from 0, for each kind of a burst */
	uint16_t length; /* with the padding of a large probe */
	uint8_t ttl; /* as it was sent, or 0 if that is not sure */
};

void packet_write(struct cmac_aes128_ctx *key, const struct packet *packet,
		  uint8_t bytes[PACKET_SIZE]);
/* @length is that of the whole payload, of which no more than PACKET_SIZE bytes are read. */
bool packet_read(struct cmac_aes128_ctx *key, const uint8_t *bytes, size_t length,
		 struct packet *packet);
/* The routers that a RoCE v2 packet for @receiver has crossed, or PROBE_UNKNOWN_HOPS. */
uint8_t packet_hops(const uint8_t grh[GRH_SIZE], const struct in6_addr *receiver, uint8_t sent_ttl);

#endif
