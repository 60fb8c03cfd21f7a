/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The firmware, as its host sees it. Calls return 0 or a negative errno. All are thread-safe, and
 * all but those marked "packet path" may sleep.
 */
#ifndef HWCNT_FW_H
#define HWCNT_FW_H

#include <hwcnt/cmd.h>
#include <hwcnt/stream.h>

#include "hwcnt_platform.h"
#include "hwcnt_roce.h"

struct hwcnt_fw;
struct hwcnt_fw_context;
struct hwcnt_fw_queue;
struct hwcnt_frame;
struct hwcnt_held;

/* What the interface itself counts. A count that falls is taken to have restarted from 0. */
enum hwcnt_link_count {
	HWCNT_LINK_DOWNS,
	HWCNT_LINK_RX_ERRORS,
	HWCNT_LINK_RX_CRC_ERRORS,
	HWCNT_LINK_RX_OVERRUNS,
	HWCNT_LINK_TX_DISCARDS,
	HWCNT_LINK_COUNTS,
};

/* Called under the firmware's mutex or in the packet path, so they must not call the firmware. */
struct hwcnt_fw_host_ops {
	int (*query_link)(void *host, struct hwcnt_link *link);
	/* Optional. Without it there is no performance management agent. */
	int (*query_link_counts)(void *host, u64 counts[HWCNT_LINK_COUNTS]);
	/* Optional. Packet path: the port has counted a packet. */
	void (*observe_roce)(void *host, const struct hwcnt_frame *frame,
			     const struct hwcnt_roce_packet *packet);
	/* Optional. Adds what the host counts itself to the port's counters. None may fall. */
	void (*add_port_counts)(void *host, u64 values[HWCNT_COUNTERS]);
	/* Both are needed with a template. Whether congestion control may start: */
	int (*admit_congestion)(void *host);
	/* Sends a frame that hwcnt_fw_hold() took. It must not enter the packet path again. */
	void (*release_frame)(struct hwcnt_held *held);
	/*
	 * Needed with queues. Raises the event of a queue's CQ for an enum hwcnt_notice, and
	 * returns true if that was a completion event.
	 */
	bool (*notify)(void *owner, u32 notice);
	/* Optional. A rule starts or stops delivering what is sent to one address. */
	int (*add_address)(void *host, const u8 *mac, void **handle);
	void (*remove_address)(void *host, void *handle);
	/* A rule starts or stops naming a queue. Optional. */
	void (*hold_queue)(void *owner);
	void (*release_queue)(void *owner);
};

struct hwcnt_fw_config {
	const struct hwcnt_fw_host_ops *ops;
	void *host;
	u32 lanes; /* how many frames can be in the packet path at once: one for each CPU */
	u32 caps; /* enum hwcnt_cap */
	u32 own_mac_id;
	u8 guid[8];
	/* With observe_roce and a table of any size. The port then counts no gap or duplicate. */
	bool host_follows_psns;
};

int hwcnt_fw_create(const struct hwcnt_fw_config *config, struct hwcnt_fw **created);
/*
 * Marks every snapshot dead and fails later commands with EIO. The host's query_link is not called
 * again. Contexts and queues can still be closed and destroyed.
 */
void hwcnt_fw_halt(struct hwcnt_fw *fw);
/* After the last frame has left the packet path, and the last context and queue are gone. */
void hwcnt_fw_destroy(struct hwcnt_fw *fw);

enum hwcnt_privilege {
	HWCNT_PRIV_RAW = 1 << 0,
	HWCNT_PRIV_ADMIN = 1 << 1,
};

/* A context that is @limited draws on the quota of @uid, not on the device's capacity. */
int hwcnt_fw_open(struct hwcnt_fw *fw, u32 uid, bool limited, struct hwcnt_fw_context **context);
/* Destroys all that the context holds. */
void hwcnt_fw_close(struct hwcnt_fw_context *context);
/* HWCNT_ARENA_SIZE bytes from fw_alloc_shared(), or NULL if there is no such arena. */
void *hwcnt_fw_arena(struct hwcnt_fw_context *context, u64 number);

/* Charges @bytes of the host's own to a limited context's quota, or refunds them. */
int hwcnt_fw_charge(struct hwcnt_fw_context *context, size_t bytes);
void hwcnt_fw_refund(struct hwcnt_fw_context *context, size_t bytes);

struct hwcnt_fw_caller {
	struct hwcnt_fw_context *context; /* NULL for the host itself, which can only query */
	struct hwcnt_fw_queue *queue; /* the one that the command names, or NULL */
	u32 privileges; /* enum hwcnt_privilege; a command that lacks one fails with EPERM */
};

/* The privileges that a command needs, so that a host checks no others. */
u32 hwcnt_fw_privileges(u16 opcode);
/* Runs a chain, of which nothing is trusted, and leaves the reply in it. */
int hwcnt_fw_execute(struct hwcnt_fw *fw, const struct hwcnt_fw_caller *caller,
		     struct hwcnt_desc *chain, size_t length);
/* Destroys what a successful command created, when its reply cannot be delivered. */
void hwcnt_fw_undo(struct hwcnt_fw_context *context, const struct hwcnt_desc *reply);
/* hwcnt_fw_execute() for a trusted caller that holds a payload instead of a chain. */
int hwcnt_fw_call(struct hwcnt_fw *fw, const struct hwcnt_fw_caller *caller, u16 opcode,
		  void *payload, size_t size);

/* The port counters that frames alone decide, and 0 for the others. Takes no lock. */
void hwcnt_fw_read_packet_counts(struct hwcnt_fw *fw, u64 values[HWCNT_COUNTERS]);

/* Sets the port counters that follow from the totals of each direction, and no others. */
void hwcnt_fw_name_totals(u64 values[HWCNT_COUNTERS], const struct hwcnt_roce_totals *rx,
			  const struct hwcnt_roce_totals *tx);

/* Switches one of the optional counters, which keeps its value while it is off. */
int hwcnt_fw_switch_counter(struct hwcnt_fw *fw, enum hwcnt_counter counter, bool on);

/*
 * Copies the records of up to @count streams, from number @first on, and returns how many there
 * were. A stream keeps its number until it is evicted.
 */
int hwcnt_fw_read_streams(struct hwcnt_fw *fw, u64 first, struct hwcnt_stream_record *records,
			  u32 count);

/* Congestion parameters, which several devices may share. */
struct hwcnt_cc_template {
	fw_spinlock_t lock;
	u32 parameters[HWCNT_CC_PARAMETER_COUNT];
};

/* What HWCNT_OP_MODIFY_CC does with its input, for a host that keeps the parameters itself. */
int hwcnt_fw_check_cc(const struct hwcnt_cmd_cc_parameters *cmd);
void hwcnt_fw_store_cc(u32 parameters[HWCNT_CC_PARAMETER_COUNT],
		       const struct hwcnt_cmd_cc_parameters *cmd);

void hwcnt_fw_template_init(struct hwcnt_cc_template *template);
/* Gives the device congestion control, once. @template must outlast the device. */
void hwcnt_fw_select_template(struct hwcnt_fw *fw, struct hwcnt_cc_template *template);
/* The link's speed, or 0 if it is unknown. Does not sleep. */
void hwcnt_fw_set_speed(struct hwcnt_fw *fw, u32 mbps);
/* Whether it is enabled for any priority. Takes no lock, so a host's op may call it. */
bool hwcnt_fw_controls_congestion(struct hwcnt_fw *fw);

#define HWCNT_MAD_SIZE 256

/* The performance management agent. ENOMSG for a datagram that is not a request to it. */
int hwcnt_fw_answer_mad(struct hwcnt_fw *fw, u32 port, const u8 request[HWCNT_MAD_SIZE],
			u8 reply[HWCNT_MAD_SIZE]);

/* A queue is the firmware's side of a raw packet QP. @owner is passed to the host's ops. */
int hwcnt_fw_queue_create(struct hwcnt_fw *fw, void *owner, struct hwcnt_fw_queue **queue);
/* While a queue is ready its rules deliver, and those that trap keep frames from the host. */
void hwcnt_fw_queue_set_ready(struct hwcnt_fw_queue *queue, bool ready);
/* The memory from fw_alloc_shared() that holds its ring, or NULL. It lasts as long as the queue. */
void *hwcnt_fw_queue_ring(struct hwcnt_fw_queue *queue, size_t *size);
/* EBUSY while a rule names the queue. */
int hwcnt_fw_queue_destroy(struct hwcnt_fw_queue *queue);

/* Whether a CQ is armed. It is not when zeroed. Neither call sleeps, and they need no lock. */
struct hwcnt_fw_cq {
	fw_atomic_t armed;
	fw_atomic_t has_overrun;
};

enum hwcnt_cq_event {
	HWCNT_CQ_SILENT,
	HWCNT_CQ_COMPLETION, /* which disarms the CQ */
	HWCNT_CQ_OVERRUN, /* only once */
};

void hwcnt_fw_cq_arm(struct hwcnt_fw_cq *cq, bool solicited_only);
/* For the host's notify op: the event that it is to raise for an enum hwcnt_notice. */
enum hwcnt_cq_event hwcnt_fw_cq_event(struct hwcnt_fw_cq *cq, u32 notice);

enum hwcnt_queue_count {
	HWCNT_QUEUE_DELIVERIES,
	HWCNT_QUEUE_LOSSES,
	HWCNT_QUEUE_COMPLETIONS,
	HWCNT_QUEUE_NOTICES,
	HWCNT_QUEUE_COUNTS,
};

/* The port counter that each is. */
extern const enum hwcnt_counter hwcnt_queue_counters[HWCNT_QUEUE_COUNTS];

/* What some queues have counted while they were bound to it. Reading needs no lock. */
struct hwcnt_queue_set {
	fw_spinlock_t lock;
	u64 values[HWCNT_QUEUE_COUNTS];
};

void hwcnt_fw_queue_set_init(struct hwcnt_queue_set *set);
/* @set may be NULL. On return, the earlier one is no longer in use. */
void hwcnt_fw_queue_bind(struct hwcnt_fw_queue *queue, struct hwcnt_queue_set *set);
/* The part of the port's count that is in no set. Takes no lock. */
u64 hwcnt_fw_unbound_count(struct hwcnt_fw *fw, enum hwcnt_queue_count kind);
/* Packet path. The host has sent frames, of which so many will complete. */
void hwcnt_fw_queue_count_sends(struct hwcnt_fw_queue *queue, u32 lane, u32 completions);

enum hwcnt_direction {
	HWCNT_RX,
	HWCNT_TX,
	HWCNT_DIRECTIONS,
};

enum hwcnt_framing {
	HWCNT_FRAMING_ETHERNET,
	HWCNT_FRAMING_NETWORK, /* starts at the header that ether_type names */
	HWCNT_FRAMING_INFINIBAND, /* starts at the local route header; no rule sees its fields */
};

/* With two tags, over IPv6. */
#define HWCNT_MAX_CNP_SIZE 102

/* What congestion control asks of the host once a frame has been processed. 0 asks for nothing. */
struct hwcnt_treatment {
	u64 paced_qp; /* offer the frame to hwcnt_fw_hold() */
	u32 ecn_header; /* mark the IP header at this offset as ECT(0) */
	u32 cnp_size; /* send @cnp, and call hwcnt_fw_report_cnp() */
	u32 bytes;
	bool is_response;
	u8 cnp_priority;
	u8 cnp[HWCNT_MAX_CNP_SIZE];
};

/* Room that the host lends the firmware, in a frame that waits to be sent. */
struct hwcnt_held {
	struct hwcnt_held *next;
	u64 arrival_ns;
	u32 bytes;
	u32 memory;
	bool is_response;
};

struct hwcnt_frame {
	const u8 *data;
	u32 linear; /* bytes at data */
	u32 captured; /* bytes that can be had, from data or through read() */
	u32 length; /* bytes that the frame had, counted from data */

	/* What it stands for on the wire: a merged buffer is several packets. */
	u32 packets;
	u64 bytes;

	u8 direction; /* enum hwcnt_direction */
	u8 framing; /* enum hwcnt_framing */
	bool is_segment; /* of a merged buffer, whose lengths its headers state */
	bool has_vlan; /* an outermost tag is held in vlan_tci, not in the data */
	bool is_for_others; /* received, and not addressed to this interface alone */
	u16 vlan_type;
	u16 vlan_tci;
	u16 ether_type; /* for HWCNT_FRAMING_NETWORK */
	const u8 *src_mac; /* for HWCNT_FRAMING_NETWORK, or NULL */
	u64 time_ns; /* since the epoch, or 0 for now */
	struct hwcnt_treatment *treatment; /* or NULL */

	/* Returns @size captured bytes, in place or in @buffer. Needed if captured > linear. */
	const void *(*read)(const struct hwcnt_frame *frame, u32 offset, u32 size, void *buffer);
	/*
	 * Needed unless the frame is one packet with its checksums done. Returns one of its
	 * packets, which lasts until the next call, or NULL if that cannot be had.
	 */
	const struct hwcnt_frame *(*as_on_wire)(const struct hwcnt_frame *frame, u32 index);
};

/* An Ethernet frame that lies in one piece. */
static inline struct hwcnt_frame hwcnt_whole_frame(const void *data, u32 length,
						   enum hwcnt_direction direction)
{
	return (struct hwcnt_frame){
		.data = (const u8 *)data,
		.linear = length,
		.captured = length,
		.length = length,
		.packets = 1,
		.bytes = length,
		.direction = direction,
	};
}

/* Where a frame's headers lie, as offsets from its data. */
struct hwcnt_layout {
	u32 network; /* the outermost header after the tags */
	u32 ip; /* the outermost IP header or GRH, if there is one */
	u32 end; /* of that IP packet as its header has it, or of the frame if that is sooner */
	u32 transport; /* the innermost TCP or UDP header */
	u8 protocol; /* of that header, or 0 if there is none */
};

void hwcnt_fw_locate(const struct hwcnt_frame *frame, struct hwcnt_layout *layout);
/* Whether a rule with this value and mask would match @frame. */
bool hwcnt_fw_matches(const struct hwcnt_frame *frame, const union hwcnt_frame_key *value,
		      const union hwcnt_frame_key *mask);

enum hwcnt_frame_verdict {
	HWCNT_PASS,
	HWCNT_DROP,
};

/*
 * Packet path: parses, steers and counts. The host lets one frame at a time into each @lane, and
 * makes fw_synchronize() wait for the call.
 */
enum hwcnt_frame_verdict hwcnt_fw_process(struct hwcnt_fw *fw, u32 lane,
					  const struct hwcnt_frame *frame);
/* Packet path. Gives other queues a multicast frame that @sender has sent, as a received one. */
void hwcnt_fw_loop_back(struct hwcnt_fw_queue *sender, u32 lane, const struct hwcnt_frame *frame);
/* Packet path, in lane 0. Counts nothing. Whether no ring would lose @frame if it came now. */
bool hwcnt_fw_has_room(struct hwcnt_fw *fw, const struct hwcnt_frame *frame);
/*
 * Packet path. Returns true if it takes the frame, which pins @memory bytes and may be released at
 * once. Otherwise @held is untouched, and the frame leaves now.
 */
bool hwcnt_fw_hold(struct hwcnt_fw *fw, const struct hwcnt_treatment *treatment,
		   struct hwcnt_held *held, u32 memory);
/* Packet path. */
void hwcnt_fw_report_cnp(struct hwcnt_fw *fw, u32 lane, bool was_sent);

#endif
