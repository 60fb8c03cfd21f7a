/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the side that gives the orders knows of the hosts. */
#ifndef HWCNT_EXCHANGE_HOSTS_H
#define HWCNT_EXCHANGE_HOSTS_H

#include <probe_hosts.h>

#include "messages.h"

struct host_port {
	struct prober_port told; /* by its agent */
	bool was_busy;
};

struct host {
	bool has_started;
	bool is_awaited;
	bool is_dismissed;
	char *silence; /* why it was dismissed, unless that was for having no port */

	uint64_t id;
	struct port_range range;
	struct host_port *ports;
	struct prober_skip *skips;
	size_t skip_count;
};

struct cluster {
	struct probers probers;
	const struct probe_hosts *request;
	struct host *hosts;
	enum probe_port_state *states;
	bool is_out_of_memory;
};

/* Reads what follows the type in the answer of @host. It is dismissed if @answer fails. */
typedef void answer_reader(struct cluster *cluster, struct host *host, struct reader *answer,
			   void *context);

/* Returns zeros, with room for one more, or NULL. */
void *cluster_allocate(struct cluster *cluster, size_t count, size_t size);
/* Sends @order, and frees it. */
void cluster_broadcast(struct cluster *cluster, struct writer *order);
/* Waits for an answer of each host, which needs @work_ns for it. @read may be NULL. */
void cluster_collect(struct cluster *cluster, enum message_type type, uint64_t work_ns,
		     answer_reader *read, void *context);
/* Lets time pass, while the channel goes on working. */
void cluster_pause(struct cluster *cluster, uint64_t pause_ns);

#endif
