/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * What is known of a process's verbs calls. The hooks write these records while others read them,
 * so a reader may see one member newer than the next.
 *
 * Times are in the ticks of clock.h, and 0 is "never". Members that different threads write lie on
 * different cache lines.
 */
#ifndef HWCNT_RECORDS_RECORDS_H
#define HWCNT_RECORDS_RECORDS_H

#include <stdalign.h>
#include <stdbool.h>
#include <stdint.h>

#include "histogram.h"

/* Two of x86's lines, since it fetches them in pairs. */
#define CACHE_LINE 128

/* For a member that has one writer at a time, which therefore needs no locked instruction. */
#define RECORD_GET(member) __atomic_load_n(&(member), __ATOMIC_RELAXED)
#define RECORD_SET(member, value) __atomic_store_n(&(member), value, __ATOMIC_RELAXED)
#define RECORD_ADD(member, value) RECORD_SET(member, RECORD_GET(member) + (value))

enum operation {
	OPERATION_SEND,
	OPERATION_WRITE,
	OPERATION_READ,
	OPERATION_ATOMIC,
	OPERATION_RECEIVE,
	OPERATION_OTHER, /* moves no data, as the binding of a memory window */
	OPERATIONS,
};

struct request {
	uint64_t wr_id;
	uint64_t posted; /* only of a signalled request of the send queue */
	uint32_t length; /* unknown for a receive */
	uint8_t operation; /* enum operation */
	bool is_signalled;
};

/* A request's position is the number of those that the queue has accepted before it. */
struct queue_record {
	/* Written by the thread that posts. */
	alignas(CACHE_LINE) uint64_t posted;
	uint64_t sends; /* those of them that are of OPERATION_SEND */
	uint64_t signalled_end; /* the position after the newest signalled request */
	uint64_t most_outstanding;
	/* The latest signalled request that found no other outstanding, and its position. */
	struct request first_signalled;
	uint64_t first_signalled_position;
	uint64_t full; /* posts that failed for lack of room */
	uint64_t first_full;
	uint64_t posted_when_full; /* the first time */
	uint64_t unsignalled_when_full; /* then: those after the newest signalled one */
	uint64_t refused; /* posts that failed for another reason */
	uint64_t first_refused;
	int32_t first_refusal; /* its errno */
	uint32_t depth; /* or 0 if unknown */

	/* Written by the thread that polls. */
	alignas(CACHE_LINE) uint64_t retired; /* succeeded, failed, or dropped by a reset */
	uint64_t last_completed;
	uint64_t poll_failed; /* when the polls of its CQ last began to return an error */
	struct request next_signalled; /* as the last completion left the queue, or zeros */
};

enum failed_queue {
	FAILED_IN_SEND_QUEUE,
	FAILED_IN_RECEIVE_QUEUE,
	FAILED_IN_EITHER, /* they share a CQ, and the wr_id fits both or neither */
};

/* A completion with an error. */
struct failure {
	uint64_t time; /* when it was polled */
	uint32_t status; /* enum ibv_wc_status. 0 if there has been none */
	uint32_t vendor_error;
	uint32_t queue; /* enum failed_queue */
	/* Otherwise only the wr_id is valid: no request has it, or several different ones do. */
	bool is_request_known;
	struct request request;
};

/* The longest that a request is known to have been without its completion. */
struct wait {
	uint64_t ticks;
	struct request request;
	/* The program slept on a completion channel, and may have read the event late. */
	bool ended_in_event;
	bool was_flushed; /* so it never succeeded */
};

/* A failed ibv_modify_qp(). */
struct failed_change {
	uint64_t time;
	int32_t error; /* 0 if there has been none */
	uint8_t from; /* enum ibv_qp_state */
	uint8_t to;
	bool has_recovered; /* a later change to that state succeeded */
	char attribute[32]; /* the member of struct ibv_qp_attr at fault, or "" if unknown */
	char reason[160]; /* what is wrong with it */
};

/* An asynchronous event that the program has read. */
struct event {
	uint64_t time;
	uint32_t type; /* enum ibv_event_type */
};

enum device_sign {
	DEVICE_SENT_EVENT, /* and the program read it */
	DEVICE_GIVES_EIO,
	DEVICE_WAS_REMOVED,
};

struct device_failure {
	uint64_t time; /* when it was first noticed */
	uint32_t sign; /* enum device_sign */
};

/* Receives and unsignalled requests are not timed, so the reader notes when the counts change. */
struct activity {
	uint64_t count;
	uint64_t time; /* no request was posted or completed after this */
};

#define DEVICE_NAME_SIZE 64

struct qp_identity {
	char device[DEVICE_NAME_SIZE];
	uint32_t vendor_id; /* as ibv_query_device() gives it */
	uint32_t number;
	uint32_t type; /* enum ibv_qp_type */
	uint32_t port; /* 0 until it has one */
	bool is_iwarp;
	bool has_srq;
	/* A GID, or an IP address in that form. Zeros if unknown. */
	uint8_t address[16];
	uint8_t peer_address[16];
	uint16_t lid;
	uint16_t peer_lid;
	uint32_t peer_qp;
	uint32_t sq_psn; /* as the program set them */
	uint32_t rq_psn;
	uint8_t timeout;
	uint8_t retry_count;
	uint8_t rnr_retry_count;
};

/* Why a QP's counts are not the whole of its traffic. */
enum qp_gap {
	GAP_DIRECT_QUEUES = 1 << 0, /* the program has the queues' addresses, to use them itself */
	GAP_NO_QP_NUMBERS = 1 << 1, /* its completions cannot be tied to it */
	GAP_NO_RECEIVE_LENGTHS = 1 << 2, /* nor how long a received message is */
	GAP_LOST_REQUESTS = 1 << 3, /* memory ran out, or a request was past the QP's limits */
	GAP_LATE_RECORD = 1 << 4, /* it may have been used before it got this record */
	/* Only in a report: no call was seen, and the provider has a way round the calls. */
	GAP_NO_CALLS = 1 << 7,
};

/* Starts each record in shared memory. */
struct record_head {
	uint32_t state; /* enum record_state, in area.h */
	uint32_t process; /* the index of its process_record */
};

struct cq_record {
	alignas(CACHE_LINE) struct record_head head;
	uint64_t last_polled;
	uint64_t last_empty; /* at this time or later, a poll left it empty */
	uint64_t last_drained; /* when that poll returned */
	uint64_t last_armed;
	uint64_t last_event; /* when the program read one from the completion channel */
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): it keeps the writers apart */
struct qp_record {
	/* Written by the calls that make, change and destroy the QP. */
	alignas(CACHE_LINE) struct record_head head;
	struct qp_identity identity;
	uint32_t gaps; /* enum qp_gap */
	uint32_t state; /* enum ibv_qp_state, as the program last set it */
	uint64_t created;
	uint64_t destroyed;
	uint64_t stopped; /* when the program first moved it to the error state */
	uint64_t last_reset;
	struct failed_change failed_change; /* the first, unless that has recovered */
	struct event first_event; /* of those that tell of an error of the QP, its CQs or its SRQ */
	uint32_t send_cq; /* the index of that cq_record, while the QP exists */
	uint32_t receive_cq;
	struct cq_record send_cq_at_end; /* once it is destroyed */

	struct queue_record send;
	struct queue_record receive; /* with an SRQ, only its second half is used */

	/* Written by the thread that polls the send queue's CQ. */
	alignas(CACHE_LINE) struct wait longest_wait;
	uint64_t latencies[LATENCY_BUCKETS]; /* from a signalled request's post to its poll */
	uint64_t sent_sizes[SIZE_BUCKETS];

	/* Written by the thread that polls the receive queue's CQ. */
	alignas(CACHE_LINE) uint64_t ran_empty; /* completions that left no receive posted */
	bool was_left_empty; /* by the latest of them */
	uint64_t received_sizes[SIZE_BUCKETS];

	/* Each operation has one of those two writers. Only requests that succeeded count. */
	struct tally {
		uint64_t messages;
		uint64_t bytes;
	} tallies[OPERATIONS];

	/* Both write these, with locked instructions. */
	uint64_t errors;
	uint64_t flushed;
	uint64_t unmatched; /* successful completions of requests that were not seen posted */
	struct failure first_error; /* not a flush */
	struct failure first_flush;

	/* Written by the reader. The process may notice a failure first. */
	alignas(CACHE_LINE) struct activity activity;
	struct device_failure device_failure;
};

static inline void record_device_failure(struct qp_record *record, uint64_t time,
					 enum device_sign sign)
{
	if (RECORD_GET(record->device_failure.time))
		return;
	RECORD_SET(record->device_failure.sign, sign);
	RECORD_SET(record->device_failure.time, time);
}

/* A failed registration of memory. */
struct failed_registration {
	uint64_t time;
	int32_t error; /* 0 if there has been none */
	uint32_t access;
	uint64_t length;
	uint64_t memlock_limit; /* in bytes, or UINT64_MAX if none applies to the process */
	uint64_t pinned; /* the bytes that counted against it then */
	bool exceeds_limit; /* the error and those figures show that the limit was the cause */
	bool has_recovered; /* the same range was registered later */
	char device[DEVICE_NAME_SIZE];
};

/* Of a process that has opened a device. */
struct process_record {
	alignas(CACHE_LINE) struct record_head head;
	uint32_t pid;
	char command[32];
	uint64_t uncounted_contexts; /* since the layout of their libibverbs is unknown */
	uint64_t devx_qps; /* made by firmware commands, which libibverbs never sees */
	uint64_t failed_registrations;
	/* A later one replaces it if it has recovered, or is likelier to have been a trial. */
	struct failed_registration first_failed_registration;
	struct event first_device_event; /* the device has failed, or a port has gone down */
	char event_device[DEVICE_NAME_SIZE];
	uint64_t last_active; /* written by the reader: the latest activity of its QPs */
};

#endif
