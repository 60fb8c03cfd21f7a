/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * One host's side of probing: its ports send, receive and trace, all in one event loop.
 *
 * Work is only done inside prober_wait(), so a caller does all of its waiting there. A round is
 * prober_start_round() on all hosts, then prober_start_sending() and prober_wait() until done, and,
 * once all hosts are done and their last probes have had time to arrive, prober_take_counts().
 *
 * Functions that return an int give 0 or a negative errno. -EINVAL is for a request that is out of
 * range, and changes nothing.
 */
#ifndef HWCNT_PROBE_PROBER_H
#define HWCNT_PROBE_PROBER_H

#include "probers.h"

#define PROBER_KEY_SIZE 16
/* Of one kind in one burst. */
#define PROBER_MOST_PLANNED (1u << 24)
/* Sending may outlast its duration by this much, to resolve a neighbour or await completions. */
#define PROBER_MOST_OVERTIME_NS 4000000000ull

struct prober;

struct prober_options {
	const char *const *devices; /* globs, each with an optional "/PORT". None selects all */
	size_t device_count;
	int gid_index; /* negative for the first routable RoCE v2 GID, IPv4 before IPv6 */
};

/* What a peer needs to send to a port. The sender's TTL travels in each probe. */
struct prober_address {
	struct in6_addr gid;
	uint16_t lid; /* 0 on RoCE */
	uint32_t qp_number;
	uint32_t qkey;
	uint32_t mtu;
};

struct prober_port {
	char device[64];
	uint32_t number;
	struct prober_address address;
	bool is_infiniband;
	uint32_t sources;
	bool is_traceable;

	/* Busy if it may have run out of receives in this round. Never silent. */
	enum probe_port_state state;
	char failure[128]; /* why it has failed */
};

/* A selected port that cannot probe. */
struct prober_skip {
	char device[64];
	uint32_t number;
	char reason[128]; /* such as "it is down" */
};

/* The same on all hosts. */
struct prober_run {
	uint8_t key[PROBER_KEY_SIZE]; /* random, and new for each run */
	uint8_t traffic_class;
	uint8_t other_class;
	uint32_t packets_per_second; /* of each port. Neither rate may be 0 */
	uint32_t traces_per_second;
};

/* What one of this host's ports, @flow.to, has received of a flow. */
struct prober_count {
	struct probe_flow flow;
	uint32_t received[PROBE_KINDS];
	uint8_t fewest_hops; /* or PROBE_UNKNOWN_HOPS */
	uint8_t most_hops;
};

/* Succeeds also if no port is usable. */
int prober_open(const struct prober_options *options, struct prober **prober);
void prober_close(struct prober *prober);

size_t prober_port_count(const struct prober *prober);
const struct prober_port *prober_port(const struct prober *prober, size_t port);
size_t prober_skip_count(const struct prober *prober);
const struct prober_skip *prober_skip(const struct prober *prober, size_t skip);

/* Once, before any round. In flows, this host's ports have the indexes from @first_index on. */
int prober_join(struct prober *prober, const struct prober_run *run, uint32_t first_index);
/*
 * Nothing is sent to a port that was not added, be it this host's own. Only those that this host
 * sends to are needed. Adding one again does nothing, and is refused if its address differs.
 */
int prober_add_peer(struct prober *prober, uint32_t index, const struct prober_address *address);

/* Forgets all counts, and from now on counts the probes of @round, which must be above the last. */
int prober_start_round(struct prober *prober, uint32_t round);
/*
 * Each flow is from one of this host's ports, and has one burst at most. The array must stay until
 * prober_wait() gives PROBER_DONE. Bursts then have their @sent and the sender's half of @is_valid,
 * and traces their answers. -EBUSY while either is under way.
 */
int prober_start_sending(struct prober *prober, struct probe_burst *bursts, size_t count,
			 uint64_t duration_ns);
int prober_start_tracing(struct prober *prober, struct probe_trace *traces, size_t count,
			 uint64_t duration_ns);
/*
 * Takes in what still waits, and ends the round. The caller frees @counts, which leaves out flows
 * of which nothing came. What a port lacks is a loss only if its state is then PROBE_PORT_WORKS.
 */
int prober_take_counts(struct prober *prober, struct prober_count **counts, size_t *count);

enum prober_event {
	PROBER_DONE, /* the sending or tracing has ended. Given once */
	PROBER_READABLE, /* or closed */
	PROBER_TIMEOUT,
};

#define PROBER_FOREVER UINT64_MAX

/* Returns an event, or a negative errno: -EINTR after a signal. @fd may be -1. */
int prober_wait(struct prober *prober, int fd, uint64_t timeout_ns);

#endif
