// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "receiver.h"
#include "util/nanoseconds.h"

/* Four seconds of probes at the default rate. Less is taken if the device or memlock demand it. */
#define MOST_DEPTH 8192
#define LEAST_DEPTH 64
/* The slot, the WQE and the CQE of one receive, with room for what the port's sender locks. */
#define LOCKED_PER_RECEIVE 256
/* Above any jumbo frame, since a stray packet that does not fit would break the QP. */
#define PADDING_SIZE 10240
#define BATCH 64
/* So that a flood does not keep the other ports waiting. */
#define MOST_PASSES 4
#define LONGEST_PERIOD_NS (NS_PER_SECOND / 40)
/* A port may be sent several times the rate of one sender, and the process may be late. */
#define PERIODS_IN_QUEUE 32

struct receive_slot {
	uint8_t grh[GRH_SIZE];
	uint8_t packet[PACKET_SIZE];
};

struct receive_buffers {
	uint8_t padding[PADDING_SIZE]; /* shared by all receives, and never read */
	struct receive_slot slots[];
};

static void free_queue(struct receiver *receiver)
{
	if (receiver->qp)
		ibv_destroy_qp(receiver->qp);
	if (receiver->cq)
		ibv_destroy_cq(receiver->cq);
	if (receiver->mr)
		ibv_dereg_mr(receiver->mr);
	free(receiver->buffers);
	*receiver = (struct receiver){ .port = receiver->port };
}

/* False and errno on failure. */
static bool make_queue(struct receiver *receiver, uint32_t depth)
{
	size_t size = sizeof(*receiver->buffers) + depth * sizeof(struct receive_slot);
	struct port *port = receiver->port;

	receiver->depth = depth;
	receiver->buffers = calloc(1, size);
	if (!receiver->buffers)
		return false;
	receiver->mr = ibv_reg_mr(port->pd, receiver->buffers, size, IBV_ACCESS_LOCAL_WRITE);
	if (!receiver->mr)
		return false;
	receiver->cq = ibv_create_cq(port->context, (int)depth, NULL, NULL, 0);
	if (!receiver->cq)
		return false;
	receiver->qp = port_create_qp(port, receiver->cq, 1, depth);
	return receiver->qp;
}

static bool post_receives(struct receiver *receiver)
{
	struct receive_buffers *buffers = receiver->buffers;

	while (receiver->posted - receiver->completed < receiver->depth) {
		uint32_t slot = receiver->posted % receiver->depth, lkey = receiver->mr->lkey;
		struct ibv_sge parts[] = {
			{ (uintptr_t)&buffers->slots[slot], sizeof(buffers->slots[slot]), lkey },
			{ (uintptr_t)buffers->padding, sizeof(buffers->padding), lkey },
		};
		struct ibv_recv_wr request = { .wr_id = slot, .sg_list = parts, .num_sge = 2 };
		struct ibv_recv_wr *refused;
		int error = ibv_post_recv(receiver->qp, &request, &refused);

		if (error)
			return port_fail_to(receiver->port, "post a receive", abs(error));
		receiver->posted++;
	}
	return true;
}

/* The first port must not lock the memory that the others need. */
static uint32_t fair_depth(size_t port_count)
{
	uint32_t depth = MOST_DEPTH;
	struct rlimit limit;

	if (getrlimit(RLIMIT_MEMLOCK, &limit))
		return depth;
	while (depth > LEAST_DEPTH && port_count * depth * LOCKED_PER_RECEIVE > limit.rlim_cur)
		depth /= 2;
	return depth;
}

bool receiver_open(struct receiver *receiver, struct port *port, size_t port_count)
{
	*receiver = (struct receiver){ .port = port };
	for (uint32_t depth = fair_depth(port_count); !make_queue(receiver, depth); depth /= 2) {
		if (depth <= LEAST_DEPTH)
			return port_fail_to(port, "make a receive queue", errno);
		free_queue(receiver);
	}
	port->info.address.qp_number = receiver->qp->qp_num;
	receiver->posted_when_drained = receiver->depth;
	return post_receives(receiver);
}

void receiver_close(struct receiver *receiver)
{
	tally_clear(&receiver->tally);
	free_queue(receiver);
}

static void count(struct receiver *receiver, const struct ibv_wc *completion)
{
	const struct receive_slot *slot = &receiver->buffers->slots[completion->wr_id];
	struct port *port = receiver->port;
	uint8_t hops = PROBE_UNKNOWN_HOPS;
	struct packet packet;

	if (!receiver->key || completion->byte_len < GRH_SIZE ||
	    !packet_read(receiver->key, slot->packet, completion->byte_len - GRH_SIZE, &packet) ||
	    packet.round != receiver->round || packet.flow.to != receiver->index)
		return;
	if (!port->info.is_infiniband && completion->wc_flags & IBV_WC_GRH)
		hops = packet_hops(slot->grh, &port->info.address.gid, packet.ttl);
	if (!tally_add(&receiver->tally, &packet, hops))
		port_fail(port, "memory ran out");
}

static bool drain(struct receiver *receiver)
{
	struct ibv_wc completions[BATCH];
	int polled;

	while ((polled = ibv_poll_cq(receiver->cq, BATCH, completions)) > 0) {
		for (int i = 0; i < polled; i++) {
			if (completions[i].status != IBV_WC_SUCCESS)
				return port_fail(receiver->port, "a receive failed: %s",
						 ibv_wc_status_str(completions[i].status));
			count(receiver, &completions[i]);
		}
		receiver->completed += polled;
	}
	if (polled)
		return port_fail(receiver->port, "cannot poll its CQ");
	return !port_has_failed(receiver->port);
}

/*
 * Since the CQ was last empty, the device has had at least the receives that were posted by then.
 * If it has not used those up, it has dropped nothing for lack of one. The margin is for receives
 * that it has taken but not yet completed.
 */
static bool may_have_run_out(const struct receiver *receiver)
{
	return receiver->completed + receiver->depth / 8 >= receiver->posted_when_drained;
}

void receiver_work(struct receiver *receiver)
{
	struct port *port = receiver->port;

	for (int pass = 0; pass < MOST_PASSES && !port_has_failed(port); pass++) {
		if (!drain(receiver))
			return;
		if (may_have_run_out(receiver))
			port->info.state = PROBE_PORT_BUSY;
		receiver->posted_when_drained = receiver->posted;
		if (receiver->posted - receiver->completed == receiver->depth)
			return;
		post_receives(receiver);
	}
}

uint64_t receiver_period_ns(const struct receiver *receiver, uint32_t packets_per_second)
{
	return MIN(LONGEST_PERIOD_NS,
		   NS_PER_SECOND * receiver->depth / PERIODS_IN_QUEUE / packets_per_second);
}
