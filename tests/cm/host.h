/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A connection manager with two channels, on a host that has only 127.0.0.1. */
#ifndef TEST_CM_HOST_H
#define TEST_CM_HOST_H

#include "roce_cm.h"

#define HOST_CHANNELS 2
#define HOST_MAX_MADS 64

struct sent_mad {
	struct roce_address address;
	u8 bytes[CM_MAD_SIZE];
};

extern struct host {
	struct cm *cm;
	struct cm_channel *channels[HOST_CHANNELS];
	bool is_readable[HOST_CHANNELS];
	u64 now_ns;
	/* Those that were sent and not yet taken, the oldest first. More are lost. */
	struct sent_mad mads[HOST_MAX_MADS];
	u32 mad_count;
	struct cm_response response; /* of the latest command */
} host;

void host_start(void);
void host_reopen_channel(u32 channel);
int host_execute(u32 channel, u32 command, const void *arguments, size_t size);
bool host_take_mad(struct sent_mad *mad);
void host_deliver(const struct sent_mad *mad);
/* Moves the clock to the next timer. False if none runs. */
bool host_await_timer(void);

#endif
