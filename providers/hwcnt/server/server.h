/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the server's files share. Calls return 0 or an errno. */
#ifndef SERVER_H
#define SERVER_H

#include "hwcnt_run_request.h"
#include "loop.h"
#include "roce_cm.h"

/* gsi.c. All are without the port's lock. */

typedef void mad_handler(const struct roce_address *reply, const u8 mad[CM_MAD_SIZE]);

/* Starts the port, and opens QP 1 once. @port may be NULL. */
int gsi_open(struct roce_port **port);
/* The same. Until this, MADs are ignored. The main thread calls the handler. */
int gsi_serve(mad_handler *new_handler);
void gsi_send(const struct roce_address *address, const u8 mad[CM_MAD_SIZE]);

/* host.c. These are as in struct cm_host. */
int host_claim_address(const union hwcnt_address *address);
int host_find_source(const union hwcnt_address *destination, u32 scope,
		     union hwcnt_address *source);
u8 host_path_mtu(void);

/* manager.c */
int manager_start(void);

/* lifetime.c. Has the main thread call exit() once the run is over, or on SIGTERM. */
int lifetime_watch(void);

/* settings.c */
void settings_serve(void);

/* requests.c */

/* @request is untrusted. The answer's descriptor is closed once it has been sent. */
typedef int request_handler(const void *request, size_t size, struct run_answer *answer);

int requests_listen(int listener);
void requests_serve(enum run_service service, request_handler *handler);

/* uplink.c */

/* Without the port's lock. Does nothing if the run has no uplink, or it is open. */
int uplink_open(void);
request_handler uplink_take_request;

#endif
