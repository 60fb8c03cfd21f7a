/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A ring in memory that the processes of one run share. What one endpoint puts in, every other one
 * gets. A reader slot publishes an endpoint's read position, and senders wait rather than overwrite
 * what it has not read. An endpoint without a slot reads too, but can miss frames.
 */
#ifndef HWCNT_SHM_BUS_H
#define HWCNT_SHM_BUS_H

#include "embedded.h"

#define BUS_READER_SLOTS 256
#define BUS_MAX_FRAME (EMBEDDED_MTU + HWCNT_ETHERNET_SIZE + HWCNT_VLAN_SIZE)

struct bus_endpoint {
	struct shm_bus *bus;
	struct own_file file; /* opened for this endpoint alone, since it holds the slot's lock */
	u32 id; /* marks the frames that it sends, so that it skips them when reading */
	u32 slot;
	atomic_bool has_slot;
	u64 position; /* of the next frame to read */
};

/* Returns 0 or a positive errno, which is EUSERS if no slot is free. */
int bus_attach(struct bus_endpoint *endpoint, int file);
void bus_detach(struct bus_endpoint *endpoint);
/* In a forked child, which has no slot until it can take its parent's. */
void bus_inherit_endpoint(struct bus_endpoint *endpoint);

/* Only one thread at a time may use the next three calls on an endpoint. */

/* Takes over the parent's slot, if no other process holds it any more. */
void bus_try_slot(struct bus_endpoint *endpoint);
/*
 * Copies the next frame that another endpoint sent, without consuming it. Returns its length, 0 for
 * none, or -1 if unread frames were overwritten.
 */
int bus_peek(struct bus_endpoint *endpoint, u8 frame[BUS_MAX_FRAME]);
/* Consumes the frame that bus_peek() returned. */
void bus_skip(struct bus_endpoint *endpoint, u32 length);

/* A futex word that changes after each batch of frames, and a sleep until it is not @known. */
u32 bus_generation(const struct bus_endpoint *endpoint);
void bus_await_change(const struct bus_endpoint *endpoint, u32 known);

/* Take and release the senders' mutex, which bus_await_room() and bus_put() need. */
void bus_begin_sending(struct bus_endpoint *endpoint);
void bus_end_sending(struct bus_endpoint *endpoint);
/* Returns false if, after a second, a slow reader still leaves no room for @length bytes. */
bool bus_await_room(struct bus_endpoint *endpoint, u32 length);
void bus_put(struct bus_endpoint *endpoint, const struct iovec *frame);

#endif
