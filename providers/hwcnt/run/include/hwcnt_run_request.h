/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * How a process asks the run's server for something. Each request has a connection of its own, so a
 * process keeps no descriptor, and its threads and children need no lock.
 */
#ifndef HWCNT_RUN_REQUEST_H
#define HWCNT_RUN_REQUEST_H

#include "hwcnt_run.h"

#define RUN_MAX_MESSAGE 1024

enum run_service {
	RUN_OPEN_CM_CHANNEL,
	RUN_CM_COMMAND,
	RUN_OPEN_UPLINK,
	RUN_OPEN_SETTING,
	RUN_AWAIT_SETTINGS,
	RUN_SERVICES,
};

/* Before a request's bytes. */
struct run_request_header {
	u8 secret[RUN_SECRET_SIZE];
	u32 service;
};

struct run_answer_header {
	u8 secret[RUN_SECRET_SIZE];
	int error; /* 0 or an errno */
};

struct run_answer {
	size_t size;
	int file; /* a descriptor that comes with it, or -1 */
	u8 bytes[RUN_MAX_MESSAGE] __attribute__((aligned(8)));
};

/* In constant time. */
bool run_is_same_secret(const u8 a[RUN_SECRET_SIZE], const u8 b[RUN_SECRET_SIZE]);
/* Returns the server's listening socket, or -1 with errno set. */
int run_listen(struct run *run);
/*
 * Returns 0 or an errno, which is ENODEV if there is no server. Neither a signal nor a cancellation
 * interrupts it. The answer's descriptor is closed on exec.
 */
int run_ask_server(enum run_service service, const void *request, size_t size,
		   struct run_answer *answer);

#endif
