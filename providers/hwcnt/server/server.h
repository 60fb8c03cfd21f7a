/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the server's files share. Calls return 0 or an errno. */
#ifndef SERVER_H
#define SERVER_H

#include "hwcnt_run_request.h"
#include "loop.h"

struct roce_port;

/* gsi.c. Starts the port, and opens QP 1 once. */
int gsi_open(struct roce_port **port);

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
