/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Probes between many hosts. One side gives the orders, and an agent on each host obeys them. */
#ifndef HWCNT_PROBE_HOSTS_H
#define HWCNT_PROBE_HOSTS_H

#include "probe_result.h"

#define PROBE_MOST_PACKETS_PER_SECOND 100000
#define PROBE_LONGEST_DURATION_NS UINT64_C(3600000000000)

enum probe_news_type {
	PROBE_NEWS_STARTED,
	PROBE_NEWS_MESSAGE,
	PROBE_NEWS_LOST, /* nothing more will come from the host */
};

struct probe_news {
	enum probe_news_type type;
	size_t host;
	const void *data; /* lasts until the next wait */
	size_t size;
};

/* The way to the agents. */
struct probe_channel {
	void (*broadcast)(struct probe_channel *channel, const void *data, size_t size);
	/* Returns false at @deadline_ns, of CLOCK_MONOTONIC, or if nothing more can come. */
	bool (*wait)(struct probe_channel *channel, uint64_t deadline_ns, struct probe_news *news);
	/* Why @host has not answered, as a phrase that follows its name. The caller frees it. */
	char *(*explain)(struct probe_channel *channel, size_t host);
};

struct probe_hosts {
	const char *const *names; /* in natural order. They must last as long as the outcome */
	size_t count;
	struct probe_channel *channel;
	uint64_t timeout_ns;
	uint32_t packets_per_second;
};

/* Ports that were left out, wholly or for a time, with no fault of theirs being known. */
struct probe_skip {
	char *what;
	char *reason;
};

struct probe_outcome {
	struct probe_port *ports;
	size_t port_count;
	struct probe_result *result;
	struct hwcnt_findings *findings; /* finished */
	struct probe_skip *skips;
	size_t skip_count;
};

/* Returns 0 or a negative errno. Either way the caller finishes @outcome. */
int probe_hosts_run(const struct probe_hosts *hosts, const struct probe_options *options,
		    struct probe_outcome *outcome);
void probe_outcome_finish(struct probe_outcome *outcome);

/* An agent's end of the channel. */
struct probe_uplink {
	int fd; /* readable when receive() would not wait */
	/* Returns NULL if no more will come. The caller frees the message. */
	char *(*receive)(struct probe_uplink *uplink, size_t *size);
	void (*send)(struct probe_uplink *uplink, const void *data, size_t size);
};

struct prober;

/*
 * Obeys until the orders end, or leave this host out. Returns 0 or a negative errno: -EBADMSG for
 * a wrong order, and -ENOMSG if none came at all.
 */
int probe_serve(struct prober *prober, struct probe_uplink *uplink);

#endif
