/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the port's files share. */
#ifndef ROCE_PORT_STATE_H
#define ROCE_PORT_STATE_H

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>

#include "hwcnt_own_file.h"
#include "copy_ring.h"
#include "ring.h"
#include "roce_port.h"

enum frame_flag {
	/* It may have been damaged. The other frames between processes have 0 for an ICRC. */
	FRAME_HAS_ICRC = 1 << 0,
	/* Another host has sent it, so a process that listens to the interface has heard it too. */
	FRAME_FROM_UPLINK = 1 << 1,
};

/* What a sender has to do so that a process reads its frames. */
enum thread_state {
	THREAD_AWAKE, /* nothing */
	THREAD_NAPPING, /* nothing, unless it is urgent: the program polls, and the nap is short */
	THREAD_ASLEEP, /* wake the thread */
};

/* By QP number. It lies in the run's file, after struct run. */
struct qp_directory {
	u16 owners[RUN_QP_NUMBERS]; /* a slot's number plus 1, or 0 */
	u8 owes_responses[RUN_QP_NUMBERS];
	u8 limits_rnr_retries[RUN_QP_NUMBERS];
};

/* A frame that could not wait, and for which the ring had no room. */
struct backlog_entry {
	struct backlog_entry *prev, *next;
	u32 length;
	u32 flags;
	u8 frame[];
};

/* Another process of the run, or this one. It is known by its slot, and lasts for ever. */
struct roce_peer {
	struct roce_port *port;
	u32 slot;
	struct ring *out;
	struct ring *in;

	/* Of the ring that leads to it. */
	u64 tail;
	u64 published; /* the tail that it can see */
	u64 known_head;
	struct roce_peer *next_unpublished;
	bool is_unpublished;

	struct backlog_entry *backlog;
	size_t backlog_bytes;
	u64 backlog_end; /* the position after the last frame that came out of the backlog */
	struct roce_endpoint *waiting; /* for room, in their order */

	/* While its ring is full, this looks whether the process has died. */
	struct roce_timer watch;
	u64 seen_head; /* as it was when the process was last known to live */
	u64 seen_ns;
	bool is_dead;
	u32 dead_generation;
};

struct network {
	bool is_used; /* the run has faults or a recording */
	bool has_faults;
	bool needs_icrc;
	bool records;
	bool is_closed; /* the process is ending, so no more frames are held */
	struct own_file recording;
	u64 arrivals; /* from other machines */

	/* The frames that are held, each list with the earliest first. */
	struct transit *delayed;
	struct transit *reordered;
	size_t held_bytes;
	struct roce_timer timer;
	u8 frame[RING_MAX_FRAME];
};

struct roce_port {
	pthread_mutex_t lock;
	pthread_mutex_t
		next_in_line; /* with an uplink, the thread that waits for the lock has it */
	int cancel_state; /* of the thread that has the lock, as it was before */
	bool is_inherited;
	struct run *run;
	struct qp_directory *directory;
	u32 slot;
	struct run_slot *shared; /* that slot */
	u64 now_ns;

	struct roce_endpoint *endpoints; /* a hash table */
	struct roce_timer *timers; /* the earliest first */
	u64 thread_due_ns; /* when the thread wakes by itself */

	struct roce_peer *peers[RUN_SLOTS];
	struct roce_peer *unpublished;
	struct roce_peer *_Atomic last_peer; /* to which a packet was last sent */

	bool is_uplink_open;
	struct roce_uplink *_Atomic uplink; /* only in the process that has QP 1 */

	atomic_uint idle_polls; /* since the program last armed a CQ, or got a packet */
	atomic_bool is_polled; /* since the thread last looked */

	enum run_way latest_way; /* of the packet that came in last */
	u32 ordinals; /* that endpoints have been given */
	struct network network;
	bool has_counted; /* since that was last announced */
	struct copy_ring *copies; /* NULL until the run has an observer */
	u64 copied_bytes;
	u32 cc_changes; /* as the run had them when its parameters were copied */
	u32 cc_parameters[HWCNT_CC_PARAMETER_COUNT];
	u8 scratch[RING_MAX_FRAME]; /* for a frame that is not built in a ring */
};

/* port.c. NULL until it has been started. */
/* As roce_port_get(). The thread of a new port runs @serve. */
int port_get(struct roce_port **port, void *(*serve)(void *port));
struct roce_port *port_of_process(void);
bool port_try_lock(struct roce_port *port);

/* shared.c */

/* Takes a slot, and maps the directory. */
int shared_attach(struct roce_port *port);
/* Returns NULL, and says why, if it cannot. */
struct ring *shared_map_ring(u32 from, u32 to);
struct copy_ring *shared_map_copies(u32 slot);
void shared_unmap_ring(struct ring *ring);
bool shared_slot_is_held(const struct roce_port *port, u32 slot);
/* Tells the process of @slot to look at its rings with the slot numbered @other. */
void shared_ring_doorbell(struct run_slot *slot, u32 other);
/* Wakes the slot's thread if its state is @least or above. */
void shared_wake(struct run_slot *slot, enum thread_state least);

/* peers.c */

/* NULL if its rings cannot be mapped. */
struct roce_peer *peer_get(struct roce_port *port, u32 slot);
/* The process that a packet goes to, or NULL if there is none. */
struct roce_peer *peer_find(struct roce_port *port, const struct roce_path *path, u32 dest_qp);
/* Room for any frame, or NULL. Frames that @never_waits can use a reserve. */
u8 *peer_reserve(struct roce_peer *peer, bool never_waits);
/* Sends the frame that was built in that room. */
void peer_commit(struct roce_peer *peer, u32 length, u32 flags);
/* Sends a copy of @frame, after those that are already in the backlog. */
void peer_send_copy(struct roce_peer *peer, const u8 *frame, u32 length, u32 flags);
/* The endpoint's transmit op is called once the ring has room. */
void peer_add_waiter(struct roce_peer *peer, struct roce_endpoint *endpoint);
/* It may go on saying so for a tenth of a second after a death. */
bool peer_lives(struct roce_peer *peer);
/* Sends what has waited for room. */
void peer_resume(struct roce_peer *peer);
/* Lets the peers see all that was committed. */
void peers_publish(struct roce_port *port);
/* Its timeout is not to run out before the peer has read the packet that it was just sent. */
void peer_note_awaited(struct roce_peer *peer, struct roce_endpoint *endpoint);

/* names.c */
u64 name_packet(struct roce_endpoint *endpoint, const struct hwcnt_headers *headers);

/* endpoint_faults.c. Returns false if the endpoint has failed, and is not to get the packet. */
bool endpoint_meets_faults(struct roce_endpoint *endpoint, struct roce_packet *packet,
			   const u8 *frame, u32 length);

/* network.c */

void network_start(struct roce_port *port);
/* Takes the place of peer_commit(), if the network is used. */
void network_carry_out(struct roce_endpoint *endpoint, const struct roce_outgoing *packet);
/* 0, or the time until which senders must wait because too many frames are held. */
u64 network_full_until_ns(const struct roce_port *port);
/* When the last frame that is delayed now is due, or 0. */
u64 network_empty_at_ns(const struct roce_port *port);
/* Sends all that is held, and holds nothing from now on. */
void network_close(struct roce_port *port);
/* Whether the process of @slot has held frames for longer than their faults ask. */
bool network_is_late(const struct roce_port *port, const struct run_slot *slot);
/* A frame of another machine passes the faults and the recording, and goes to @peer, if any. */
void network_carry_in(struct roce_port *port, struct roce_peer *peer, const u8 *frame, u32 length,
		      u32 flags);

/* receive.c. Takes the frames that have come so far. */
void receive_from(struct roce_peer *peer);

/* uplink.c */

/* Has the server open the uplink, if the run has one. It says why if that fails. */
int uplink_ask(struct roce_port *port);
/* Returns false if the frame is not for another host. */
bool uplink_send(struct roce_port *port, const u8 *data, u32 length, u32 flags);

/* timers.c */
void timers_run(struct roce_port *port);

/* copies.c. Returns false if an observer drops the frame. */
bool copies_offer(struct roce_port *port, const struct hwcnt_frame *frame, bool has_icrc);

/* About the packet that came in last. */
static inline void port_count_event(struct roce_port *port, enum run_port_event event)
{
	u64 *value = &port->shared->port_counts[port->latest_way].events[event];

	hwcnt_store(value, hwcnt_load(value) + 1);
}

/* firmware.c */
/* Both count a frame, and return false if it is to go no further. */
bool firmware_pass_out(struct roce_endpoint *endpoint, struct roce_outgoing *packet);
bool firmware_pass_in(struct roce_port *port, const u8 *frame, u32 length, u32 flags);
/* A QP has counted something about the packet that came in last. */
void firmware_note_count(struct roce_port *port, enum run_counter counter);
/* Wakes the processes that wait for the port to count. */
void firmware_publish(struct roce_port *port);

#endif
