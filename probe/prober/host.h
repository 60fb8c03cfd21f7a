/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* This host's ports that can probe, and why the others cannot. */
#ifndef HWCNT_PROBER_HOST_H
#define HWCNT_PROBER_HOST_H

#include "receiver.h"
#include "sender.h"
#include "tracer.h"

struct host_port {
	struct port port;
	struct sender sender;
	struct receiver receiver;
	struct tracer tracer;
	struct peer **peers; /* that it has sent to */
	size_t peer_count;
};

struct host {
	struct host_port **ports;
	size_t port_count;
	struct prober_skip *skips;
	size_t skip_count;
};

/* It must be closed even if this fails. */
int host_open(struct host *host, const struct prober_options *options);
void host_close(struct host *host);

#endif
