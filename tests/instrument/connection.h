/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Both ends of a connection in one process, made through librdmacm so that iWARP works too.
 * Whatever fails ends the program.
 */
#ifndef TESTS_INSTRUMENT_CONNECTION_H
#define TESTS_INSTRUMENT_CONNECTION_H

#include <stdbool.h>

#include <rdma/rdma_cma.h>

#define QUEUE_DEPTH 64
#define MAX_SGES 3
#define MAX_INLINE 48
/* Of each receive, and the most that a request moves. */
#define BUFFER_SIZE 16384

#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)
void check(bool holds, const char *condition, const char *file, int line);

/* What the ends on one context share. */
struct memory {
	struct ibv_pd *pd;
	struct ibv_mr *mr;
};

struct end {
	/* The caller may set these first. Its CQs then outlive the end. */
	struct ibv_cq *send_cq;
	struct ibv_cq *receive_cq;
	struct ibv_srq *srq;
	bool signals_all;
	uint8_t ack_timeout; /* as in struct ibv_qp_attr, or 0 for the default */
	uint64_t send_ops; /* enum ibv_qp_create_send_ops_flags, for an extended QP */

	struct ibv_cq *own_cq; /* for each queue that was given none */
	const struct memory *memory;
	struct rdma_cm_id *id;
	struct ibv_qp *qp;
	struct ibv_counters *counters; /* or NULL */
	struct end *peer;
};

struct connection {
	struct end requester;
	struct end responder;
};

/* Set by start_listening(). */
extern struct memory requester_memory, responder_memory;

/* Both are IPv4 addresses of this host. */
void start_listening(const char *from, const char *to);
void stop_listening(void);
bool is_iwarp(void);

struct memory register_memory(struct ibv_context *context);
void release_memory(const struct memory *memory);

struct ibv_cq *create_cq(const struct memory *memory);
struct ibv_qp_init_attr_ex describe_qp(struct end *end, enum ibv_qp_type type);
/* Frees what the end has beside its QP, once that is destroyed. */
void release_end(struct end *end);
void open_connection(struct connection *connection);
void close_connection(struct connection *connection);
/* Takes both QPs through the reset state, and connects them again. */
void reset_connection(struct connection *connection);

#endif
