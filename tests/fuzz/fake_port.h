/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A RoCE port with no thread and no clock. The test decides what happens to each packet. */
#ifndef FAKE_PORT_H
#define FAKE_PORT_H

#include "roce_port.h"

#define FAKE_PORT_ENDPOINTS 2
/* Those beyond it are lost. */
#define FAKE_PORT_PACKETS 1024

struct fake_packet {
	struct hwcnt_headers headers;
	u32 payload_size;
	u8 *payload;
};

struct roce_port {
	u64 now_ns;
	u32 room; /* for packets that can wait */
	struct fake_packet packets[FAKE_PORT_PACKETS]; /* on their way, oldest first */
	u32 count;
	/* The rest is by an endpoint's number, less RUN_FIRST_QP. */
	struct roce_endpoint *endpoints[FAKE_PORT_ENDPOINTS];
	bool waits[FAKE_PORT_ENDPOINTS];
	bool owes[FAKE_PORT_ENDPOINTS];
	bool limits_rnr_retries[FAKE_PORT_ENDPOINTS];
	u64 sent[FAKE_PORT_ENDPOINTS];
	struct roce_timer *timers;
};

extern struct roce_port fake_port;

/* With no endpoint open. */
void fake_port_reset(void);
void fake_port_set_room(u32 room);
/* Moves the clock to the earliest timer, and fires it. False if none runs. */
bool fake_port_fire_timer(void);
/* A payload of NULL stands for any bytes. */
void fake_port_receive(const struct fake_packet *sent);
/* The packet stays on its way, as if it had been duplicated. */
void fake_port_deliver(u32 index);
void fake_port_remove(u32 index);

#endif
