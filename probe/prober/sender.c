// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/param.h>

#include "sender.h"
#include "util/array.h"
#include "util/nanoseconds.h"

/* The sends that may be outstanding. Soft-RoCE rounds one more than this up to a power of two. */
#define SLOTS 31
#define ALL_SLOTS ((1u << SLOTS) - 1)
#define EARLIER_ROUND SIZE_MAX
#define COMPLETION_WAIT_NS (NS_PER_SECOND * 3 / 4)
#define RESOLVING_WAIT_NS (PROBER_MOST_OVERTIME_NS - COMPLETION_WAIT_NS)
#define POLLING_PERIOD_NS (NS_PER_SECOND / 100)

struct send_buffers {
	uint8_t padding[LARGEST_MTU - PACKET_SIZE];
	uint8_t packets[SLOTS][PACKET_SIZE];
	size_t streams[SLOTS]; /* that each slot was taken for, or EARLIER_ROUND */
};

struct assignment {
	struct probe_burst *burst;
	struct peer *peer;
	bool has_asked; /* for its handles */
	bool is_written_off; /* as lost, since its peer is unreachable */
};

bool sender_open(struct sender *sender, struct port *port)
{
	uint32_t qps = driver_needs_qp_per_source(port->driver) ? port->info.sources : 1;
	unsigned short seed[3] = { 1, 2, 3 };

	*sender = (struct sender){ .port = port, .buffers = calloc(1, sizeof(*sender->buffers)) };
	if (!sender->buffers)
		return port_fail(port, "memory ran out");
	/* A fault that depends on the data would spare a payload of zeros. */
	for (size_t i = 0; i < sizeof(sender->buffers->padding); i++)
		sender->buffers->padding[i] = nrand48(seed);

	sender->mr = ibv_reg_mr(port->pd, sender->buffers, sizeof(*sender->buffers), 0);
	if (!sender->mr)
		return port_fail_to(port, "register memory", errno);
	sender->cq = ibv_create_cq(port->context, SLOTS, NULL, NULL, 0);
	if (!sender->cq)
		return port_fail_to(port, "create a CQ", errno);
	for (; sender->qp_count < qps; sender->qp_count++) {
		sender->qps[sender->qp_count] = port_create_qp(port, sender->cq, SLOTS, 1);
		if (!sender->qps[sender->qp_count])
			return port_fail_to(port, "create a UD QP", errno);
	}
	return true;
}

void sender_stop(struct sender *sender)
{
	free(sender->schedule.streams);
	free(sender->assignments);
	sender->schedule = (struct schedule){};
	sender->assignments = NULL;
	sender->assignment_count = 0;
	sender->phase = SENDER_IDLE;
}

void sender_close(struct sender *sender)
{
	sender_stop(sender);
	for (uint32_t i = 0; i < sender->qp_count; i++)
		ibv_destroy_qp(sender->qps[i]);
	if (sender->cq)
		ibv_destroy_cq(sender->cq);
	if (sender->mr)
		ibv_dereg_mr(sender->mr);
	free(sender->buffers);
}

static struct ibv_qp *qp_of(const struct sender *sender, uint16_t source)
{
	return sender->qps[source % sender->qp_count];
}

uint32_t sender_qp_number(const struct sender *sender, uint16_t source)
{
	return qp_of(sender, source)->qp_num;
}

bool sender_add(struct sender *sender, struct probe_burst *burst, struct peer *peer)
{
	struct assignment *assignment = APPEND(sender->assignments, sender->assignment_count);

	if (!assignment)
		return false;
	*assignment = (struct assignment){ .burst = burst, .peer = peer };
	memset(burst->sent, 0, sizeof(burst->sent));
	burst->is_valid = false;
	return true;
}

bool sender_start(struct sender *sender, uint64_t now_ns, uint64_t duration_ns)
{
	if (!sender->assignment_count)
		return true;
	sender->schedule.streams =
		calloc(sender->assignment_count, PROBE_KINDS * sizeof(struct stream));
	sender->phase = SENDER_RESOLVES;
	sender->phase_end_ns = now_ns + RESOLVING_WAIT_NS;
	sender->duration_ns = duration_ns;
	return sender->schedule.streams;
}

/* Returns whether all peers have answered. */
static bool ask_for_handles(struct sender *sender)
{
	bool are_ready = true;

	for (size_t i = 0; i < sender->assignment_count; i++) {
		struct assignment *assignment = &sender->assignments[i];

		if (!assignment->has_asked)
			assignment->has_asked =
				peer_want(assignment->peer, assignment->burst->flow.source);
	}
	for (size_t i = 0; i < sender->assignment_count; i++) {
		struct assignment *assignment = &sender->assignments[i];

		peer_resolve(assignment->peer);
		are_ready &= assignment->has_asked && !assignment->peer->is_resolving;
	}
	return are_ready;
}

/* A burst whose peer still resolves sends nothing, and so claims nothing. */
static void plan_burst(struct sender *sender, struct assignment *assignment, struct stream *streams)
{
	const struct probe_burst *burst = assignment->burst;
	const struct peer *peer = assignment->peer;

	if (!assignment->has_asked || peer->is_resolving)
		return;
	if (peer_handle(peer, burst->flow.source, CLASS_OTHER)) {
		for (int kind = 0; kind < PROBE_KINDS; kind++)
			streams[kind].planned = burst->planned[kind];
	} else if (peer_is_unreachable(peer)) {
		assignment->is_written_off = true;
	} else if (peer->error) {
		port_fail_to(sender->port, "create an address handle", peer->error);
	}
}

static void resolve(struct sender *sender, uint64_t now_ns)
{
	struct stream *streams = sender->schedule.streams;

	if (!ask_for_handles(sender) && now_ns < sender->phase_end_ns)
		return;
	for (size_t i = 0; i < sender->assignment_count; i++)
		plan_burst(sender, &sender->assignments[i], &streams[i * PROBE_KINDS]);
	schedule_start(&sender->schedule, streams, sender->assignment_count * PROBE_KINDS);
	sender->phase = SENDER_SENDS;
	sender->phase_end_ns = now_ns + sender->duration_ns;
}

static struct packet packet_of(const struct sender *sender, size_t stream)
{
	const struct assignment *assignment = &sender->assignments[stream / PROBE_KINDS];
	struct packet packet = {
		.round = sender->round,
		.flow = assignment->burst->flow,
		.kind = stream % PROBE_KINDS,
		.sequence = sender->schedule.streams[stream].taken - 1,
		.length = PACKET_SIZE,
		.ttl = peer_ttl(assignment->peer),
	};

	if (packet.kind == PROBE_LARGE)
		packet.length = MIN(sender->port->info.address.mtu, assignment->peer->address.mtu);
	return packet;
}

static bool post(struct sender *sender, size_t stream)
{
	const struct peer *peer = sender->assignments[stream / PROBE_KINDS].peer;
	const struct packet packet = packet_of(sender, stream);
	enum probe_class class_id = packet.kind == PROBE_OTHER_CLASS ? CLASS_OTHER : CLASS_OF_JOB;
	struct send_buffers *buffers = sender->buffers;
	int slot = ffs((int)~sender->busy_slots) - 1, error;
	struct ibv_sge parts[] = {
		{ (uintptr_t)buffers->packets[slot], PACKET_SIZE, sender->mr->lkey },
		{ (uintptr_t)buffers->padding, packet.length - PACKET_SIZE, sender->mr->lkey },
	};
	struct ibv_send_wr *refused;
	struct ibv_send_wr request = {
		.wr_id = slot,
		.sg_list = parts,
		.num_sge = parts[1].length ? 2 : 1,
		.opcode = IBV_WR_SEND,
		.send_flags = IBV_SEND_SIGNALED,
		.wr.ud = { peer_handle(peer, packet.flow.source, class_id), peer->address.qp_number,
			   peer->address.qkey },
	};

	packet_write(sender->key, &packet, buffers->packets[slot]);
	error = ibv_post_send(qp_of(sender, packet.flow.source), &request, &refused);
	if (error)
		return port_fail_to(sender->port, "post a send", abs(error));
	buffers->streams[slot] = stream;
	sender->busy_slots |= 1u << slot;
	return true;
}

/* Returns whether any probes are left. */
static bool send_batch(struct sender *sender)
{
	size_t stream;

	for (uint32_t i = 0; i < sender->pace.batch && sender->busy_slots != ALL_SLOTS; i++)
		if (!schedule_take(&sender->schedule, &stream) || !post(sender, stream))
			return false;
	return true;
}

/* Time that was lost is never made up for. */
static void send_when_due(struct sender *sender, uint64_t now_ns)
{
	if (now_ns < sender->phase_end_ns) {
		if (now_ns < sender->next_batch_ns)
			return;
		sender->next_batch_ns = now_ns + sender->pace.interval_ns;
		if (send_batch(sender))
			return;
	}
	sender->phase = SENDER_AWAITS_COMPLETIONS;
	sender->phase_end_ns = now_ns + COMPLETION_WAIT_NS;
}

static void take_completions(struct sender *sender)
{
	struct ibv_wc completions[SLOTS];
	int polled = ibv_poll_cq(sender->cq, SLOTS, completions);

	if (polled < 0)
		port_fail(sender->port, "cannot poll its CQ");
	for (int i = 0; i < polled; i++) {
		size_t stream = sender->buffers->streams[completions[i].wr_id];

		sender->busy_slots &= ~(1u << completions[i].wr_id);
		if (completions[i].status != IBV_WC_SUCCESS)
			port_fail(sender->port, "a send failed: %s",
				  ibv_wc_status_str(completions[i].status));
		else if (stream != EARLIER_ROUND)
			sender->assignments[stream / PROBE_KINDS]
				.burst->sent[stream % PROBE_KINDS]++;
	}
}

static void finish(struct sender *sender)
{
	bool works = port_check(sender->port);

	for (size_t i = 0; i < sender->assignment_count; i++) {
		struct probe_burst *burst = sender->assignments[i].burst;

		burst->is_valid = works;
		if (sender->assignments[i].is_written_off)
			memcpy(burst->sent, burst->planned, sizeof(burst->sent));
	}
	/* A send that is stuck may yet arrive, and would then make up for one that was lost. */
	for (int slot = 0; slot < SLOTS; slot++) {
		size_t *stream = &sender->buffers->streams[slot];

		if (sender->busy_slots & 1u << slot && *stream != EARLIER_ROUND)
			sender->assignments[*stream / PROBE_KINDS].burst->is_valid = false;
		*stream = EARLIER_ROUND;
	}
	sender_stop(sender);
}

static bool is_done(const struct sender *sender, uint64_t now_ns)
{
	if (port_has_failed(sender->port))
		return true;
	return sender->phase == SENDER_AWAITS_COMPLETIONS &&
	       (!sender->busy_slots || now_ns >= sender->phase_end_ns);
}

uint64_t sender_work(struct sender *sender, uint64_t now_ns)
{
	if (sender->phase == SENDER_IDLE)
		return PROBER_FOREVER;
	take_completions(sender);
	if (sender->phase == SENDER_RESOLVES && !port_has_failed(sender->port))
		resolve(sender, now_ns);
	if (sender->phase == SENDER_SENDS && !port_has_failed(sender->port))
		send_when_due(sender, now_ns);
	if (is_done(sender, now_ns)) {
		finish(sender);
		return PROBER_FOREVER;
	}
	if (sender->phase == SENDER_SENDS)
		return MIN(sender->next_batch_ns, sender->phase_end_ns);
	return now_ns + POLLING_PERIOD_NS;
}
