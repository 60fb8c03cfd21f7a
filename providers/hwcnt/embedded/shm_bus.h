/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A ring in memory that the processes of one run share. What one endpoint puts in, every other one
 * gets. An endpoint that has a slot is never overtaken: senders wait for it.
 */
#ifndef HWCNT_SHM_BUS_H
#define HWCNT_SHM_BUS_H

#include "embedded.h"

#define BUS_READER_SLOTS 256
#define BUS_MAX_FRAME (EMBEDDED_MTU + HWCNT_ETHERNET_SIZE + HWCNT_VLAN_SIZE)

struct bus_endpoint {
	struct shm_bus *bus;
	struct own_file file; /* opened for this endpoint alone, since it holds the slot's lock */
	u32 id;
	u32 slot;
	atomic_bool has_slot;
	u64 position;
};

/* Returns 0 or a positive errno, which is EUSERS if no slot is free. */
int bus_attach(struct bus_endpoint *endpoint, int file);
void bus_detach(struct bus_endpoint *endpoint);
/* In a forked child, which has no slot until it can take its parent's. */
void bus_inherit_endpoint(struct bus_endpoint *endpoint);

/* The calls that read are for one thread at a time. */
void bus_try_slot(struct bus_endpoint *endpoint);
/* Copies another endpoint's next frame. Returns its length, 0 for none, or -1 if frames were
 * missed. */
int bus_peek(struct bus_endpoint *endpoint, u8 frame[BUS_MAX_FRAME]);
void bus_skip(struct bus_endpoint *endpoint, u32 length);

/* A number that changes with each frame, and a sleep until it has changed. */
u32 bus_generation(const struct bus_endpoint *endpoint);
void bus_await_change(const struct bus_endpoint *endpoint, u32 known);

/* These enclose the two that follow. */
void bus_begin_sending(struct bus_endpoint *endpoint);
void bus_end_sending(struct bus_endpoint *endpoint);
/* False if an endpoint has left no room for a second. */
bool bus_await_room(struct bus_endpoint *endpoint, u32 length);
void bus_put(struct bus_endpoint *endpoint, const struct iovec *frame);

#endif
