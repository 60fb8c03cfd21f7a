// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The table of connections, and their timers. */
#include "state.h"

#define PSN_BITS 0xffffff

static u32 choose_local_id(struct cm *cm)
{
	struct cm_connection *holder;

	do {
		cm->last_local_id++;
		HASH_FIND(hh, cm->connections, &cm->last_local_id, sizeof(u32), holder);
	} while (holder || !cm->last_local_id);
	return cm->last_local_id;
}

struct cm_connection *connection_create(struct cm_id *id, const struct request_key *request)
{
	struct cm_connection *connection = calloc(1, sizeof(*connection));
	struct cm *cm = id->cm;

	if (!connection)
		return NULL;
	connection->cm = cm;
	connection->path = id->path;
	connection->local_id = choose_local_id(cm);
	connection->receive_psn = cm_random(cm) & PSN_BITS;
	HASH_ADD(hh, cm->connections, local_id, sizeof(u32), connection);
	if (!connection->hh.tbl) {
		free(connection);
		return NULL;
	}
	if (request) {
		connection->request = *request;
		HASH_ADD(request_hh, cm->requests, request, sizeof(*request), connection);
		connection->is_passive = connection->request_hh.tbl;
		if (!connection->is_passive) {
			connection_free(connection);
			return NULL;
		}
	}
	connection->id = id;
	id->connection = connection;
	return connection;
}

static void stop_timer(struct cm_connection *connection)
{
	if (connection->due_ns)
		// NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the list holds it
		DL_DELETE(connection->cm->timers, connection);
	connection->due_ns = 0;
}

void connection_free(struct cm_connection *connection)
{
	struct cm *cm = connection->cm;

	stop_timer(connection);
	if (connection->is_passive)
		HASH_DELETE(request_hh, cm->requests, connection);
	HASH_DELETE(hh, cm->connections, connection);
	free(connection);
}

void connection_set_timer(struct cm_connection *connection, u64 delay_ns)
{
	struct cm *cm = connection->cm;
	struct cm_connection *earlier;

	stop_timer(connection);
	connection->due_ns = cm->host->now_ns() + delay_ns;
	earlier = cm->timers ? cm->timers->prev : NULL;
	while (earlier && earlier->due_ns > connection->due_ns)
		earlier = earlier == cm->timers ? NULL : earlier->prev;
	DL_APPEND_ELEM(cm->timers, earlier, connection);
}

void connection_enter(struct cm_connection *connection, enum connection_state state)
{
	connection->state = state;
	if (state == TIMEWAIT)
		connection_set_timer(connection, duration_ns(connection->ack_timeout));
	else
		stop_timer(connection);
}

void connection_start_mad(const struct cm_connection *connection, u8 *mad,
			  enum mad_attribute attribute)
{
	mad_start(mad, attribute, connection->transaction);
	mad_set(mad, MAD_LOCAL_ID, connection->local_id);
	mad_set(mad, MAD_REMOTE_ID, connection->remote_id);
}

void connection_send(const struct cm_connection *connection, const u8 *mad)
{
	connection->cm->host->send(&connection->path, mad);
}

void connection_await_answer(struct cm_connection *connection, enum connection_state state)
{
	connection->state = state;
	connection->retries_left = connection->max_retries;
	connection_set_timer(connection, connection->timeout_ns);
	connection_send(connection, connection->sent);
}

void connection_note_disconnect(struct cm_connection *connection, int status)
{
	struct cm_id *id = connection->id;

	if (!id || id->state != ID_CONNECTING)
		return;
	id->state = ID_DISCONNECTED;
	event_post(id, EVENT_DISCONNECTED, status);
}

static void end_timewait(struct cm_connection *connection)
{
	struct cm_id *id = connection->id;

	if (!id) {
		connection_free(connection);
		return;
	}
	connection_enter(connection, CONNECTION_IDLE);
	if (id->state == ID_DISCONNECTED)
		event_post(id, EVENT_TIMEWAIT_EXIT, 0);
}

static void expire(struct cm_connection *connection)
{
	if (connection->state == TIMEWAIT) {
		end_timewait(connection);
	} else if (connection->retries_left) {
		connection->retries_left--;
		connection_set_timer(connection, connection->timeout_ns);
		connection_send(connection, connection->sent);
	} else if (connection->state == DREQ_SENT) {
		connection_enter(connection, TIMEWAIT);
		connection_note_disconnect(connection, -ETIMEDOUT);
	} else {
		connection_enter(connection, CONNECTION_IDLE);
		event_post(connection->id, EVENT_UNREACHABLE, -ETIMEDOUT);
	}
}

u64 connections_run_timers(struct cm *cm)
{
	u64 now_ns = cm->host->now_ns();

	// NOLINTNEXTLINE(clang-analyzer-unix.Malloc): what is freed has left the list
	while (cm->timers && cm->timers->due_ns <= now_ns)
		expire(cm->timers);
	return cm->timers ? cm->timers->due_ns : 0;
}
