/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the connection manager's files share. Times in messages are powers of 2, of 4.096 us. */
#ifndef CM_STATE_H
#define CM_STATE_H

#include <errno.h>
#include <netinet/in.h>

#include <infiniband/verbs.h>
#include <rdma/rdma_user_cm.h>
#include <utlist.h>

#include "mad.h"

/* Linux's values. */
#define RESPONSE_TIMEOUT 20
#define SERVICE_TIMEOUT 24
#define CM_RETRIES 15
#define DEFAULT_ACK_TIMEOUT 17
#define MAX_BACKLOG 1024
#define UDP_QKEY 0x01234567

#define PORT_BUCKETS 1024

/* librdmacm's header has these, but cannot be included beside the kernel's. */
enum event_type {
	EVENT_ADDR_RESOLVED = 0,
	EVENT_ADDR_ERROR = 1,
	EVENT_ROUTE_RESOLVED = 2,
	EVENT_CONNECT_REQUEST = 4,
	EVENT_CONNECT_RESPONSE = 5,
	EVENT_UNREACHABLE = 7,
	EVENT_REJECTED = 8,
	EVENT_ESTABLISHED = 9,
	EVENT_DISCONNECTED = 10,
	EVENT_DEVICE_REMOVAL = 11,
	EVENT_TIMEWAIT_EXIT = 15,
	EVENT_USER = 18,
	EVENT_INTERNAL = 19,
};

struct cm_event {
	struct cm_id *id;
	struct cm_id *request; /* the new id of a connection request, for which @id listens */
	struct rdma_ucm_event_resp response;
	struct cm_event *prev, *next;
};

struct cm_channel {
	struct cm *cm;
	u64 name;
	void *owner;
	struct cm_id *ids;
	struct cm_event *events;
	UT_hash_handle hh;
};

enum id_state {
	ID_IDLE,
	ID_BOUND,
	ID_LISTENING,
	ID_ADDRESS_RESOLVED,
	ID_ROUTE_RESOLVED,
	ID_CONNECTING, /* or connected */
	ID_DISCONNECTED,
};

struct cm_id {
	struct cm *cm;
	struct cm_channel *channel; /* NULL until the program has read its connection request */
	u32 handle;
	u64 context; /* the program's. That of a request is 0 until it is accepted */
	u32 events_reported;
	u16 space;
	bool is_datagram; /* its QP is UD, and not RC */
	enum id_state state;
	struct cm_address local, remote;
	u32 backlog; /* the requests that may still wait */

	bool reuses_address;
	bool is_family_only;
	bool has_set_family_only;
	bool has_set_ack_timeout;
	u8 ack_timeout;

	bool has_device;
	bool has_port;
	struct roce_address path; /* its GIDs, which for a loopback address are the device's */
	u8 mtu;
	struct cm_connection *connection;

	UT_hash_handle hh;
	struct cm_id *prev, *next; /* of the channel */
	struct cm_id *prev_bound, *next_bound;
};

/* Those of IBTA 12.9.5, in which an MRA changes only the timeout. */
enum connection_state {
	CONNECTION_IDLE,
	REQ_SENT,
	REQ_RECEIVED,
	REP_SENT,
	REP_RECEIVED,
	ESTABLISHED,
	DREQ_SENT,
	DREQ_RECEIVED,
	TIMEWAIT,
	SIDR_REQ_SENT,
	SIDR_REQ_RECEIVED,
	SIDR_REP_SENT,
};

/* What tells a request from any other. */
struct request_key {
	union hwcnt_address sender;
	u32 id;
	u32 attribute;
};

/* It outlives its id while a DREQ is unanswered, and through the timewait. */
struct cm_connection {
	struct cm *cm;
	struct cm_id *id;
	enum connection_state state;
	struct roce_address path;
	u32 local_id, remote_id;
	u64 transaction;

	u32 local_qp, remote_qp;
	u32 receive_psn, send_psn;
	u8 responder_resources, initiator_depth;
	u8 retry_count, rnr_retry_count;
	u8 ack_timeout;

	u8 sent[CM_MAD_SIZE]; /* the latest message that may have to be repeated */
	u64 timeout_ns;
	u8 max_retries, retries_left;
	u64 due_ns; /* 0 while no timer runs */
	struct cm_connection *prev, *next;

	UT_hash_handle hh;
	bool is_passive;
	struct request_key request;
	UT_hash_handle request_hh;
};

/* A request from this host, for a port on which nothing listens yet. */
struct early_request {
	struct roce_address reply;
	u8 mad[CM_MAD_SIZE];
	u64 due_ns;
	struct early_request *prev, *next;
};

struct cm {
	const struct cm_host *host;
	u64 random;
	/*
	 * For messages. Linux ends a connection as stale when another has the same GUID and QP
	 * number, and all runs have the same device GUID and count their QPs alike.
	 */
	u64 guid;
	u32 last_handle;
	u32 last_local_id;

	struct cm_channel *channels;
	struct cm_id *ids;
	struct cm_id *bound[PORT_BUCKETS];
	struct cm_connection *connections;
	struct cm_connection *requests; /* the passive ones */
	struct cm_connection *timers; /* the earliest first */
	struct early_request *early; /* the oldest first */
	u32 early_count;
};

/* SplitMix64. */
static inline u64 cm_random(struct cm *cm)
{
	u64 value = cm->random += 0x9e3779b97f4a7c15;

	value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
	value = (value ^ value >> 27) * 0x94d049bb133111eb;
	return value ^ value >> 31;
}

static inline u64 duration_ns(u8 exponent)
{
	return 4096ull << exponent;
}

static inline u64 service_id(u16 space, u16 port)
{
	return (u64)space << 16 | port;
}

/* address.c */
/* Reads at most a sockaddr_in6. False for another family than these two. */
bool address_import(struct cm_address *address, const void *socket_address);
/* Returns the size that it has written. */
u16 address_export(const struct cm_address *address, void *socket_address);
struct cm_address address_any(u16 family);
struct cm_address address_loopback(u16 family);
bool address_is_any(const struct cm_address *address);
bool address_is_loopback(const struct cm_address *address);
bool address_equals(const union hwcnt_address *a, const union hwcnt_address *b);

/* events.c */
void event_append(struct cm_channel *channel, struct cm_event *event);
void event_remove(struct cm_channel *channel, struct cm_event *event);
/* The caller may fill in the parameters. NULL if the event is not to be, or cannot be, reported. */
struct cm_event *event_post(struct cm_id *id, enum event_type type, int status);

/* ports.c */
/* Takes the port of the id's local address, or chooses one. */
int port_take(struct cm_id *id);
void port_release(struct cm_id *id);
/* For an id that is to listen. */
int port_make_exclusive(struct cm_id *id);
/* NULL if there is none. @is_served then tells whether an id listens on another address. */
struct cm_id *port_find_listener(struct cm *cm, u16 space, const struct cm_address *address,
				 bool *is_served);

/* resolve.c */
int resolve_bind(struct cm_id *id, const struct cm_address *address);
/* @source may have no family. */
int resolve_destination(struct cm_id *id, const struct cm_address *source,
			const struct cm_address *destination);
int resolve_route(struct cm_id *id);

/* connections.c */
/* @request is NULL on the active side. Returns NULL without memory. */
struct cm_connection *connection_create(struct cm_id *id, const struct request_key *request);
void connection_free(struct cm_connection *connection);
/* Begins a message with the connection's transaction and IDs. */
void connection_start_mad(const struct cm_connection *connection, u8 *mad,
			  enum mad_attribute attribute);
void connection_send(const struct cm_connection *connection, const u8 *mad);
/* Sends what is in @sent, again and again until the state changes. */
void connection_await_answer(struct cm_connection *connection, enum connection_state state);
void connection_set_timer(struct cm_connection *connection, u64 delay_ns);
/* Stops the timer, or starts that of the timewait. */
void connection_enter(struct cm_connection *connection, enum connection_state state);
/* Returns when the next is due, or 0. */
u64 connections_run_timers(struct cm *cm);
/* Reports it once. */
void connection_note_disconnect(struct cm_connection *connection, int status);

/* send.c. The steps that a program takes. */
int send_request(struct cm_id *id, const struct rdma_ucm_conn_param *parameters);
int send_accept(struct cm_id *id, const struct rdma_ucm_conn_param *parameters);
int send_reject(struct cm_id *id, enum reject_reason reason, const u8 *data, u8 size);
void send_disconnect(struct cm_connection *connection);
/* Asks a peer that repeats itself to wait for the program. */
void send_mra(const struct cm_connection *connection, enum answered answered);
/* The id is being destroyed. */
void send_farewell(struct cm_id *id);

/* ids.c */
/* It has no channel yet. NULL without memory. */
struct cm_id *id_create(struct cm *cm, u16 space, bool is_datagram);
/* Its events go along. */
void id_move(struct cm_id *id, struct cm_channel *channel);
void id_destroy(struct cm_id *id);
int id_listen(struct cm_id *id, u32 backlog);

/* requests.c */
/* Takes a REQ or a SIDR_REQ. */
void take_request(struct cm *cm, const struct roce_address *reply, const u8 *mad);
/* An id has begun to listen, or time has passed. */
void retry_early_requests(struct cm *cm, bool only_those_due);
/* The sender of a REQ has given up. */
void withdraw_early_request(struct cm *cm, const struct request_key *key);

/* query.c */
void query_address_vector(const struct cm_id *id, struct ib_uverbs_ah_attr *attr);
void query_route(const struct cm_id *id, struct rdma_ucm_query_route_resp *route);
void query_addresses(const struct cm_id *id, struct rdma_ucm_query_addr_resp *addresses);
int query_qp_attributes(const struct cm_id *id, u32 state, struct ib_uverbs_qp_attr *attr);

#endif
