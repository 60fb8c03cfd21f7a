/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Sends raw frames, or exits. */
#ifndef PACKET_SOCKET_H
#define PACKET_SOCKET_H

#include <err.h>
#include <linux/if_packet.h>
#include <net/if.h>
#include <sys/socket.h>
#include <unistd.h>

#include "frame.h"

static inline int packet_socket(const char *interface)
{
	struct sockaddr_ll address = { .sll_family = AF_PACKET,
				       .sll_ifindex = (int)if_nametoindex(interface) };
	int fd = socket(AF_PACKET, SOCK_RAW, 0);

	if (!address.sll_ifindex || fd < 0 ||
	    bind(fd, (struct sockaddr *)&address, sizeof(address)))
		err(1, "%s", interface);
	return fd;
}

static inline void send_roce(const char *interface, long count, uint8_t opcode, uint8_t tos)
{
	struct frame_desc desc = { .dst_port = ROCE_V2_PORT,
				   .tos = tos,
				   .bth = { .opcode = opcode, .words[1] = 5 } };
	int fd = packet_socket(interface);
	struct frame frame;

	frame_build(&frame, &desc);
	while (count--)
		if (send(fd, frame.data, frame.length, 0) < 0)
			err(1, "send");
	close(fd);
}

#endif
