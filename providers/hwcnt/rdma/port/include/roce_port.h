/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A process's share of the run's RoCE port. It carries the packets of the process's endpoints, and
 * runs their timers. An endpoint is a QP as the port sees it.
 *
 * One lock covers the port and all its endpoints. Unless a comment says otherwise, a call needs
 * that lock and a callback has it. Errors are positive errnos.
 */
#ifndef ROCE_PORT_H
#define ROCE_PORT_H

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

#include "hwcnt_headers.h"
#include "hwcnt_psn.h"
#include "hwcnt_run.h"

#define ROCE_DEFAULT_PKEY 0xffff
/* The QP of the connection manager. */
#define ROCE_GSI_QP 1
#define ROCE_MAX_FRAME (HWCNT_MAX_HEADERS_SIZE + HWCNT_MAX_PATH_MTU + HWCNT_MAX_TRAILER_SIZE)

struct roce_port;
struct roce_endpoint;

/* It is idle when zeroed. */
struct roce_timer {
	void (*fire)(struct roce_timer *timer);
	u64 due_ns; /* 0 while it is idle */
	struct roce_timer *prev, *next;
};

struct roce_path {
	struct hwcnt_route route;
	bool is_local; /* the destination is one of the device's own addresses */
};

/* A packet that has arrived. Its frame lies in memory that the sender could still change. */
struct roce_packet {
	struct hwcnt_route route;
	struct hwcnt_headers headers;
	const struct hwcnt_bth_opcode *opcode;
	const u8 *ip_header;
	const u8 *payload;
	u32 payload_size;
	struct run_fault *not_ready; /* or NULL */
};

/* Whether a fault has the packet find no receive request. The caller must then act on that. */
static inline bool roce_packet_is_refused(const struct roce_packet *packet)
{
	if (packet->not_ready)
		run_fault_count_action(packet->not_ready);
	return packet->not_ready;
}

/* A packet that is being sent. */
struct roce_outgoing {
	/* The caller sets these. */
	const struct roce_path *path;
	struct hwcnt_headers headers;
	u32 payload_size;
	bool never_waits; /* as an acknowledgement, it is neither paced nor held back for room */

	/* The port's own. */
	struct roce_peer *peer;
	u8 *frame;
	struct hwcnt_packet_layout layout;
};

struct roce_endpoint_ops {
	void (*receive)(struct roce_endpoint *endpoint, const struct roce_packet *packet);
	/* Sends what is due, until roce_begin_packet() refuses. */
	void (*transmit)(struct roce_endpoint *endpoint);
	/*
	 * Optional. The device can no longer serve it. Returns false if it was not working anyway.
	 * Never called from within another op.
	 */
	bool (*fail)(struct roce_endpoint *endpoint);
};

enum roce_stream_kind {
	ROCE_STREAM_REQUESTS,
	ROCE_STREAM_RESPONSES,
	ROCE_STREAM_ACKS,
	ROCE_STREAM_NAKS,
	ROCE_STREAM_CNPS,
	ROCE_STREAM_KINDS,
};

/* The packets of one kind that an endpoint sends. Positions are PSNs, counted from the first. */
struct roce_stream {
	bool has_begun;
	u32 psn; /* of the latest */
	s64 position; /* of the latest */
	s64 end; /* after the furthest */
	s64 rewound_to; /* the furthest to which it has gone back */
	u64 rewinds; /* since it first did */
};

struct roce_endpoint {
	const struct roce_endpoint_ops *ops;
	struct roce_port *port;
	u32 number;
	u32 peer_qp; /* of a connection, to which CNPs go; 0 until its transport knows */

	/* The rest is the port's own. */
	UT_hash_handle hh;
	struct roce_peer *awaited; /* whose ring has no room for it */
	struct roce_endpoint *prev, *next; /* among those that wait for that peer */
	u32 turn; /* the packets that it may still send ahead of them */
	u64 paced_until_ns;
	struct roce_timer pacing;
	bool was_paused; /* what it now sends has waited for that timer */
	struct run_paced_qp paced;
	struct run_flow *flow; /* its entry in the run's table, while it is paced */
	u64 next_cnp_ns;
	/* Where its latest packet went, and the position in that ring after it. */
	struct roce_peer *last_peer;
	u64 last_position;
	/* For the names by which faults choose packets. */
	u32 ordinal;
	struct roce_stream streams[ROCE_STREAM_KINDS];
};

/* port.c */

void roce_port_lock(struct roce_port *port);
/* The packets that were sent under the lock have left by the time that this returns. */
void roce_port_unlock(struct roce_port *port);
/* The same, with the lock kept. */
void roce_port_flush(struct roce_port *port);
/* Without the lock. In a forked child, the parent's port must carry nothing. */
bool roce_port_is_inherited(const struct roce_port *port);
struct run *roce_port_run(const struct roce_port *port);
/* Of CLOCK_MONOTONIC, as it was a few packets ago. */
u64 roce_port_now_ns(const struct roce_port *port);
void roce_port_count(struct roce_port *port, enum run_counter counter);

/* Without the lock. The host calls the first before a fork, and then one of the others. */
void roce_prepare_fork(void);
void roce_resume_in_parent(void);
void roce_resume_in_child(void);
/* Without the lock. The process is about to end, so the frames that it still holds must leave. */
void roce_finish(void);

/* progress.c. These are without the lock. The last two do nothing in a process with no port. */

/* The process's one port, which the first call starts. It is never stopped. */
int roce_port_get(struct roce_port **port);
/* The program has polled a CQ in vain. Returns true if it is worth polling again. */
bool roce_poll(bool is_armed);
/* The program may sleep from now on. */
void roce_note_sleeper(void);

/* timers.c */

/* Also moves a timer that runs. */
void roce_timer_start(struct roce_port *port, struct roce_timer *timer, u64 due_ns);
void roce_timer_stop(struct roce_port *port, struct roce_timer *timer);

/* endpoints.c */

/* @endpoint is zeroed, but for its ops. A @number of 0 takes any that is free in the run. */
int roce_endpoint_open(struct roce_port *port, struct roce_endpoint *endpoint, u32 number);
void roce_endpoint_close(struct roce_endpoint *endpoint);
/* Whether it has responses to send, for which its requester is to wait without a timeout. */
void roce_endpoint_set_owing(struct roce_endpoint *endpoint, bool owes);
/* A requester says whether RNR NAKs can fail it, and a responder in the run can ask. */
void roce_endpoint_limit_rnr_retries(struct roce_endpoint *endpoint, bool is_limited);
bool roce_peer_limits_rnr_retries(const struct roce_endpoint *endpoint,
				  const struct roce_path *path, u32 dest_qp);
/*
 * For a timer's callback. True if the process of @dest_qp lives, and has yet to read or answer what
 * @endpoint has sent. Otherwise all its answers have been received by the time that this returns.
 */
bool roce_peer_is_slow(struct roce_endpoint *endpoint, const struct roce_path *path, u32 dest_qp);

/* names.c. Its next packets are those of a new connection. */
void roce_endpoint_reset(struct roce_endpoint *endpoint);

/* endpoint_faults.c. Without the lock. Fails all QPs of the process, for @fault if not NULL. */
void roce_fail_endpoints(struct run_fault *fault);

/* path.c. This needs no lock. */

struct roce_address {
	union hwcnt_address source; /* one of the device's own */
	union hwcnt_address destination;
	u32 flow_label;
	u8 traffic_class;
	u8 hop_limit;
};

/* EINVAL if one address is IPv4 and the other is not. */
int roce_path_init(struct roce_path *path, const struct run *run,
		   const struct roce_address *address, u32 source_qp, u32 dest_qp);

/* uplink.c. These are for the process that has QP 1. */

struct roce_uplink {
	/* Sends the packet that starts at the IP header @ip, or loses it. */
	void (*send)(struct roce_uplink *uplink, const struct hwcnt_route *route, const u8 *ip,
		     u32 size);
};

/* From now on it gets the run's packets for other hosts. */
void roce_port_set_uplink(struct roce_port *port, struct roce_uplink *uplink);
/* Hands a frame of at most ROCE_MAX_FRAME to the process of its QP, and never waits for that. */
void roce_port_take_from_uplink(struct roce_port *port, const u8 *data, u32 length);
/* Without the lock. Takes the packets that are on their way to this process. */
void roce_port_drain(struct roce_port *port);

/* send.c */

/*
 * Writes the headers, and returns the place for a payload of at most HWCNT_MAX_PATH_MTU. Returns
 * NULL if the packet must wait, and the endpoint's transmit op is then called later. A packet that
 * is not ended is abandoned.
 */
u8 *roce_begin_packet(struct roce_endpoint *endpoint, struct roce_outgoing *packet);
void roce_end_packet(struct roce_endpoint *endpoint, struct roce_outgoing *packet);

#endif
