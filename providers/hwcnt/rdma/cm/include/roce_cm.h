/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The connection manager. To programs it is Linux's /dev/infiniband/rdma_cm, and to its peers it is
 * the CM of IBTA chapter 12 with the IP addressing of annex A11. Commands and MADs are untrusted.
 *
 * It makes no system call, and is for one thread. Errors are positive errnos.
 */
#ifndef ROCE_CM_H
#define ROCE_CM_H

#include "roce_cm_request.h"
#include "roce_port.h"

#define CM_MAD_SIZE 256

struct cm;
struct cm_channel;

struct cm_host {
	const struct run *run;
	u64 (*now_ns)(void);
	/*
	 * Sees that the device has a GID for @address. ENODEV if it is the host's but not the
	 * device's, and EADDRNOTAVAIL if it is not the host's.
	 */
	int (*claim_address)(const union hwcnt_address *address);
	/* The address from which the device reaches another host. */
	int (*find_source)(const union hwcnt_address *destination, u32 scope,
			   union hwcnt_address *source);
	/* As enum ibv_mtu. */
	u8 (*path_mtu)(void);
	/* An id is about to listen or to connect. */
	int (*prepare)(void);
	void (*send)(const struct roce_address *address, const u8 mad[CM_MAD_SIZE]);
	/* The channel has got its only event, or has lost it. */
	void (*set_readable)(void *owner, bool is_readable);
};

/* NULL without memory. @seed decides its identifiers, ports and PSNs. */
struct cm *cm_create(const struct cm_host *host, u64 seed);
void cm_destroy(struct cm *cm);
/* The device has failed for good. This tells each id that is bound to it. */
void cm_remove_device(struct cm *cm);

/* NULL without memory. */
struct cm_channel *cm_open_channel(struct cm *cm, u64 name, void *owner);
/* Destroys its ids, and tells their peers. */
void cm_close_channel(struct cm_channel *channel);

/* It never waits. GET_EVENT gives EAGAIN instead. */
int cm_execute(struct cm *cm, const struct cm_request *request, struct cm_response *response);
/* @reply is the way back to the sender. */
void cm_receive(struct cm *cm, const struct roce_address *reply, const u8 mad[CM_MAD_SIZE]);
/* Returns when it is to be called again, or 0. Any other call may bring that forward. */
u64 cm_run_timers(struct cm *cm);

#endif
