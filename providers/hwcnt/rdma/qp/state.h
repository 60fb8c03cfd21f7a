/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * What the files of the RC, UC and UD transports share. All of it is under the port's lock. The
 * terms are those of chapter 9 of the InfiniBand specification.
 */
#ifndef ROCE_QP_STATE_H
#define ROCE_QP_STATE_H

#include <errno.h>

#include "hwcnt_psn.h"
#include "roce_port.h"
#include "roce_qp.h"
#include "transport/buffers.h"
#include "util/container.h"

#define ATOMIC_SIZE 8
#define ENDLESS_RNR_RETRIES 7
#define QP_NUMBER_BITS (RUN_QP_NUMBERS - 1)

/*
 * A request in the send queue. The requester counts PSNs in 64 bits, so that they never wrap, and
 * puts the low 24 on the wire.
 */
struct request {
	u64 wr_id;
	u64 first_psn;
	u32 psns; /* its packets, or those of a read's response */
	u32 length;
	u32 immediate; /* in the host's order */
	u8 opcode; /* enum ibv_wr_opcode */
	u8 operation; /* enum hwcnt_operation */
	u8 flags; /* enum ibv_send_flags */
	u8 status; /* of a local error, which is reported once the requests before it are done */
	union {
		struct {
			u64 address;
			u64 swap_or_add;
			u64 compare;
			u32 rkey;
		} remote;
		struct {
			struct roce_path path;
			u32 qp;
			u32 qkey;
		} datagram;
	};
	u32 count;
	struct ibv_sge pieces[]; /* or the bytes of an inline request */
};

/* Its indexes run freely: completed <= next <= started <= the QP's sends.posted. */
struct requester {
	char *slots;
	u32 stride;
	u32 mask;
	u32 completed;
	u32 next; /* the request of next_psn */
	u32 started; /* after the last of which a packet was ever sent */

	/* In their order. next_psn is below sent_psn while packets are being sent again. */
	u64 unacknowledged_psn;
	u64 next_psn;
	u64 sent_psn;
	u64 posted_psn;
	/* After the latest packet that asked for an answer. No other can time out. */
	u64 asked_psn;

	u32 reads; /* and atomics, between completed and next */
	u8 retries; /* since the last progress, as are the next two */
	u8 rnr_retries;
	bool has_gone_back;
	bool awaits_receiver; /* after an RNR NAK, until the deadline */
	bool announces_drain;
	/* 0 for none. The timer may be set earlier, so that an ACK need not move it. */
	u64 deadline_ns;
	struct roce_timer timer;
};

/* A read's or an atomic's. */
struct response {
	u64 address; /* of what a read has left to send, as are psn and length */
	u64 original;
	u32 psn;
	u32 length;
	u32 rkey;
	u32 msn;
	bool is_atomic;
	bool has_begun;
	bool is_repeated;
};

/* A read counts once, when its last byte first leaves. That may be in answer to a duplicate. */
struct counted_read {
	u32 last_psn;
	u32 length;
	bool is_counted;
};

/* Each request may be there a second time, as a duplicate. */
#define MAX_RESPONSES (2 * HWCNT_MAX_READS)

/* Apart from the QP and never cleared, since most QPs touch none of it. */
struct response_tables {
	struct response queue[MAX_RESPONSES];
	struct response atomics[HWCNT_MAX_READS];
	struct counted_read reads[HWCNT_MAX_READS];
};

struct responder {
	u32 expected_psn;
	u32 msn;
	bool has_received;
	bool is_in_gap; /* it has sent a NAK, and is silent until expected_psn comes */

	/* The message that has begun. */
	bool is_in_message;
	u8 operation;
	u32 received;
	u64 address; /* of a write, as are the next two */
	u32 rkey;
	u32 length;

	/* The receive request that is in use. UC keeps it when it loses a message. */
	bool has_buffer;
	struct hwcnt_buffer *buffer;

	/* What is yet to be sent: the responses, and then the acknowledgement. */
	struct response_tables *tables;
	u32 first_response;
	u32 response_count;
	bool has_acknowledgement;
	u8 syndrome;
	u32 acknowledged_psn;

	/* The tables keep the latest atomics, which a duplicate must not carry out again. */
	u64 atomic_count;
	/* And the latest reads, if they have a completion counter. */
	u64 read_count;
};

/* Packets that wait for a receive request. */
struct held_packets {
	struct held_packet *first;
	atomic_bool has_any; /* for ibv_post_recv(), which takes no lock of the port's otherwise */
	u64 last_taken_ns; /* when a receive request was last used, or 0 */
	u64 last_unpolled_ns; /* when the program was last found to have completions to take */
	struct roce_timer timer;
};

struct roce_qp {
	struct roce_endpoint endpoint;
	struct hwcnt_qp *verbs;
	const struct roce_qp_host *host;
	const struct service *service;
	struct ibv_qp_attr attr; /* as they were set, but for the state and the PSNs */
	struct roce_path path;
	u32 mtu;
	struct roce_timer overrun; /* fails the QP, once the op that met the overrun is over */
	struct requester requester;
	struct responder responder;
	struct held_packets held;
};

/* What differs between the types of QP. */
struct service {
	struct roce_endpoint_ops ops;
	enum hwcnt_roce_kind transport;
	u32 opcodes; /* a bit for each enum ibv_wr_opcode */
	/*
	 * Returns false, and changes nothing, if the packet had better wait for a receive request.
	 */
	bool (*deliver)(struct roce_qp *qp, const struct roce_packet *packet);
	/* For such a packet that is to wait no longer. */
	void (*refuse)(struct roce_qp *qp, const struct roce_packet *packet);
};

extern const struct service rc_service;
extern const struct service uc_service;
extern const struct service ud_service;

static inline struct roce_qp *qp_of(struct roce_endpoint *endpoint)
{
	return CONTAINER_OF(endpoint, struct roce_qp, endpoint);
}

static inline struct request *request_at(const struct requester *requester, u32 index)
{
	return (struct request *)(requester->slots +
				  (size_t)(index & requester->mask) * requester->stride);
}

static inline bool is_read_or_atomic(const struct request *request)
{
	return request->operation == HWCNT_OPERATION_READ ||
	       request->operation == HWCNT_OPERATION_ATOMIC;
}

static inline bool owes_responses(const struct roce_qp *qp)
{
	return qp->responder.response_count || qp->held.first;
}

static inline bool starts_message(enum hwcnt_place place)
{
	return place == HWCNT_PLACE_FIRST || place == HWCNT_PLACE_ONLY;
}

static inline bool ends_message(enum hwcnt_place place)
{
	return place == HWCNT_PLACE_LAST || place == HWCNT_PLACE_ONLY;
}

static inline enum hwcnt_place place_of(bool is_first, bool is_last)
{
	if (is_first)
		return is_last ? HWCNT_PLACE_ONLY : HWCNT_PLACE_FIRST;
	return is_last ? HWCNT_PLACE_LAST : HWCNT_PLACE_MIDDLE;
}

#define COUNT(qp, name) roce_port_count((qp)->endpoint.port, RUN_COUNTER_##name)

/* opcodes.c. The first is called once, before the others. */
void find_opcodes(void);
u8 request_opcode(enum hwcnt_roce_kind transport, enum ibv_wr_opcode opcode,
		  enum hwcnt_place place);
u8 response_opcode(enum hwcnt_operation operation, enum hwcnt_place place);

/* address.c */
int resolve_address(const struct ibv_ah_attr *attr, u32 source_qp, u32 dest_qp,
		    struct roce_path *path);

/* memory.c. These return false if a key, a bound or a right is wrong. */
bool gather(struct ibv_pd *pd, const struct request *request, u32 offset, u8 *to, u32 size);
bool scatter(struct ibv_pd *pd, const struct ibv_sge *pieces, u32 count, u32 offset, const u8 *from,
	     u32 size);
bool remote_allows(struct ibv_pd *pd, const struct ibv_sge *range, int access);
bool remote_write(struct ibv_pd *pd, const struct ibv_sge *range, const u8 *from);
bool remote_read(struct ibv_pd *pd, const struct ibv_sge *range, u8 *to);
bool remote_atomic(struct ibv_pd *pd, const struct hwcnt_headers *request, u64 *original);

/* completions.c */
/* Of the oldest request, which leaves the queue. */
void complete_request(struct roce_qp *qp, enum ibv_wc_status status);
/* Of the responder's buffer. @completion need only have what the message decides. */
void complete_receive(struct roce_qp *qp, struct hwcnt_completion *completion, bool is_solicited);
void fail_receive(struct roce_qp *qp, enum ibv_wc_status status);
/* Gives the responder a buffer, unless it has one. False if none is posted. */
bool take_buffer(struct roce_qp *qp);
void raise_event(struct roce_qp *qp, enum ibv_event_type type);

/* errors.c */
void flush_requests(struct roce_qp *qp);
void flush_receives(struct roce_qp *qp);
void stop_timers(struct roce_qp *qp);
/* The QP sends nothing more, and so reads no more of the program's memory. */
void enter_error_state(struct roce_qp *qp);
/* For a responder that has refused a request. Its earlier responses and its NAK still leave. */
void enter_error_state_responding(struct roce_qp *qp);
/* The oldest request has failed, and the QP enters the state that follows from that. */
void fail_request(struct roce_qp *qp, enum ibv_wc_status status);
/* As the endpoint's op. */
bool fail_fatally(struct roce_endpoint *endpoint);

/* post.c */
int roce_post_send(struct hwcnt_qp *verbs, struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr);
int roce_post_whole(struct hwcnt_qp *verbs, struct ibv_send_wr *wr);
int roce_post_recv(struct hwcnt_qp *verbs, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr);

/* modify.c */
int roce_modify_qp(struct hwcnt_qp *verbs, struct ibv_qp_attr *attr, int mask);
int roce_query_qp(struct hwcnt_qp *verbs, struct ibv_qp_attr *attr);

/* requester.c */
/* The request that has a packet to send in the QP's state, or NULL. */
struct request *next_request(struct roce_qp *qp);
/* Returns false if the packet must wait, or the request has failed. */
bool send_next_packet(struct roce_qp *qp, struct request *request);
/* Follows each round of sending or completing. */
void settle_requests(struct roce_qp *qp);
/* As the endpoint's op, for UC and UD. */
void transmit_unreliably(struct roce_endpoint *endpoint);

/* rc_requester.c */
void rc_send_requests(struct roce_qp *qp);
void rc_take_response(struct roce_qp *qp, const struct roce_packet *packet);
void rc_time_out(struct roce_timer *timer);

/* responder.c */

enum outcome {
	OUTCOME_DONE,
	OUTCOME_NO_BUFFER, /* nothing has changed */
	OUTCOME_INVALID,
	OUTCOME_MISALIGNED,
	OUTCOME_NO_ACCESS,
	OUTCOME_TOO_LONG, /* for the receive request */
	OUTCOME_BAD_BUFFER,
};

/* Whether a connected QP takes the packet at all. */
bool admit_packet(struct roce_qp *qp, const struct roce_packet *packet);
/* Puts the payload of a send or a write in memory. */
enum outcome place_payload(struct roce_qp *qp, const struct roce_packet *packet);
/* After that, for the last packet of a message. */
void finish_message(struct roce_qp *qp, const struct roce_packet *packet);

/* rc_responder.c */
void rc_take_request(struct roce_qp *qp, const struct roce_packet *packet);
/* Tells the requester and the program, and fails the QP. */
void rc_refuse(struct roce_qp *qp, u32 psn, enum outcome outcome);

/* rc_responses.c */
void rc_acknowledge(struct roce_qp *qp, u32 psn, u8 syndrome);
void rc_queue_response(struct roce_qp *qp, const struct response *response);
/* Gives up the responses to requests from @psn on. */
void rc_abandon_responses(struct roce_qp *qp, u32 psn);
/* Returns false if a read's region has gone, and sets @psn to where the read had got. */
bool rc_send_responses(struct roce_qp *qp, u32 *psn);

/* held.c */
/* As the endpoint's op, for UC and UD. */
void receive_unreliably(struct roce_endpoint *endpoint, const struct roce_packet *packet);
void deliver_or_hold(struct roce_qp *qp, const struct roce_packet *packet);
/* As the refuse op of those two. */
void drop_for_want_of_buffer(struct roce_qp *qp, const struct roce_packet *packet);
void deliver_held_packets(struct roce_qp *qp);
void discard_held_packets(struct roce_qp *qp);

#endif
