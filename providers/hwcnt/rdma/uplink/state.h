/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the uplink's files share. Errors are positive errnos. */
#ifndef ROCE_UPLINK_STATE_H
#define ROCE_UPLINK_STATE_H

#include <errno.h>

#include "roce_port.h"

#define ROCE_UDP_PORT 4791
#define MOST_OUTLETS 64

/* A socket for the packets from one address to one other. */
struct outlet {
	union hwcnt_address source;
	union hwcnt_address destination;
	int socket;
	bool is_open;
	bool is_stalled; /* it was waited for in vain, and has taken nothing since */
};

/* The port's lock covers it. */
struct sender {
	struct roce_uplink uplink;
	unsigned int interface;
	struct outlet outlets[MOST_OUTLETS];
	u32 next_replaced;
};

struct listener {
	int socket;
	u8 *ring;
	u32 next_slot;
};

/* The sockets that make RoCE on the interface this run's. */
struct claim {
	int name;
	int ipv4;
	int ipv6;
};

/* sender.c */
void sender_init(struct sender *sender, unsigned int interface);

/* listener.c */
int listener_open(struct listener *listener, unsigned int interface);
void listener_close(struct listener *listener);
/* Waits for packets, and hands some to @port. */
void listener_serve(struct listener *listener, struct roce_port *port);

/* claim.c. EBUSY if another run has the interface. */
int claim_interface(struct claim *claim, unsigned int interface);
void claim_release(const struct claim *claim);

#endif
