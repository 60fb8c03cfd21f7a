/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Builds Ethernet frames that carry UDP or TCP. */
#ifndef FRAME_H
#define FRAME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FRAME_DEFAULT_LENGTH 100
#define FRAME_MAX_LENGTH 1514
#define ROCE_V2_PORT 4791

/* In host byte order. All zeros describe a unicast UDP frame over IPv4. */
struct frame_desc {
	size_t length; /* FRAME_DEFAULT_LENGTH if 0 */
	bool multicast;
	bool ipv6; /* from and to ::src_ip and ::dst_ip */
	bool tcp;
	uint8_t tos;
	uint16_t vlan_tag; /* untagged if 0 */
	uint16_t src_port;
	uint16_t dst_port;
	uint32_t src_ip;
	uint32_t dst_ip;
	/* The start of the payload, which is a BTH if dst_port is ROCE_V2_PORT. */
	struct {
		uint8_t opcode;
		uint16_t pkey;
		uint32_t dest_qp;
		uint32_t psn;
		uint32_t words[4]; /* the headers after it */
	} bth;
};

struct frame {
	size_t length;
	uint8_t data[FRAME_MAX_LENGTH];
};

/* The length must hold the headers. Checksums are 0, so a host's stack answers no frame. */
void frame_build(struct frame *frame, const struct frame_desc *desc);

#endif
