/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Reads and validates the transport headers of RoCE and of native InfiniBand. */
#ifndef FW_ROCE_H
#define FW_ROCE_H

#include "hwcnt_opcode.h"
#include "packet.h"
#include "wire.h"

#define FW_ECN_MASK 3
#define FW_ECN_ECT0 2
#define FW_ECN_CE 3

static inline bool fw_is_roce_v2(const struct hwcnt_fields *key)
{
	return key->dst_port == FW_PORT_ROCE && key->headers & HWCNT_HDR_UDP;
}

/* RoCE inside a tunnel belongs to the tunnel's own interface. */
static inline bool fw_is_roce(const struct fw_packet *packet)
{
	return fw_is_roce_v2(&packet->key.outer) || packet->key.outer.ether_type == FW_ETHER_ROCE ||
	       packet->frame->framing == HWCNT_FRAMING_INFINIBAND;
}

/* Fills packet->roce. */
void fw_roce_decode(struct fw_packet *packet);

#endif
