// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A message that finds no receive request is dropped by UC and UD, and costs an RC requester a
 * retry. A program that keeps up with a card can still fall behind here, since it shares its CPUs
 * with the sender. So a packet waits while the program is seen to be receiving, as if the network
 * had delayed it.
 */
#include <stdlib.h>

#include <utlist.h>

#include "state.h"

#define PATIENCE_NS (NS_PER_SECOND / 10)
/* An RC requester waits meanwhile, and must get its error from a program that never polls. */
#define LONGEST_RC_WAIT_NS NS_PER_SECOND
/* Posting to an SRQ tells no QP, so the packets are tried again this often. */
#define RETRY_NS 1000000
#define MAX_HELD_BYTES (256 << 20)
#define IP_HEADER_SIZE 40

struct held_packet {
	struct held_packet *prev, *next;
	struct roce_packet packet;
	u8 ip_header[IP_HEADER_SIZE];
	u8 payload[];
};

/* Of the whole process. */
static size_t held_bytes;

static struct held_packet *pop(struct held_packets *held)
{
	struct held_packet *first = held->first;

	DL_DELETE(held->first, first);
	held_bytes -= sizeof(*first) + first->packet.payload_size;
	held->has_any = held->first != NULL;
	return first;
}

static bool has_unpolled_completions(const struct roce_qp *qp)
{
	struct hwcnt_cq *cq = to_cq(qp->verbs->ibv.recv_cq);
	bool has_any;

	pthread_mutex_lock(&cq->lock);
	has_any = cq->head != cq->tail;
	pthread_mutex_unlock(&cq->lock);
	return has_any;
}

static bool is_receiving(struct roce_qp *qp)
{
	struct held_packets *held = &qp->held;
	u64 now_ns = roce_port_now_ns(qp->endpoint.port);

	if (!held->last_taken_ns || (qp->service->transport == HWCNT_ROCE_RC &&
				     now_ns - held->last_taken_ns > LONGEST_RC_WAIT_NS))
		return false;
	if (has_unpolled_completions(qp))
		held->last_unpolled_ns = now_ns;
	return now_ns - MAX(held->last_taken_ns, held->last_unpolled_ns) < PATIENCE_NS;
}

static void tell_requester(struct roce_qp *qp)
{
	roce_endpoint_set_owing(&qp->endpoint, owes_responses(qp));
}

/*
 * A packet is out of the list while it is delivered, since that can fail the QP and empty the list.
 */
static bool deliver_first(struct roce_qp *qp, bool drops)
{
	struct held_packet *first = pop(&qp->held);
	bool is_delivered = qp->service->deliver(qp, &first->packet);

	if (!is_delivered && !drops) {
		DL_PREPEND(qp->held.first, first);
		held_bytes += sizeof(*first) + first->packet.payload_size;
		qp->held.has_any = true;
		return false;
	}
	if (!is_delivered)
		qp->service->refuse(qp, &first->packet);
	free(first);
	return true;
}

void deliver_held_packets(struct roce_qp *qp)
{
	while (qp->held.first && deliver_first(qp, false))
		continue;
	tell_requester(qp);
}

static void retry_later(struct roce_qp *qp)
{
	struct roce_port *port = qp->endpoint.port;
	u64 pause_ns = qp->verbs->ibv.srq ? RETRY_NS : PATIENCE_NS;

	roce_timer_start(port, &qp->held.timer, roce_port_now_ns(port) + pause_ns);
}

static void retry(struct roce_timer *timer)
{
	struct roce_qp *qp = CONTAINER_OF(timer, struct roce_qp, held.timer);
	bool drops;

	deliver_held_packets(qp);
	drops = qp->held.first && !is_receiving(qp);
	while (drops && qp->held.first)
		deliver_first(qp, true);
	tell_requester(qp);
	if (qp->held.first)
		retry_later(qp);
}

static bool hold(struct roce_qp *qp, const struct roce_packet *packet)
{
	size_t size = sizeof(struct held_packet) + packet->payload_size;
	struct held_packet *held = held_bytes + size <= MAX_HELD_BYTES ? malloc(size) : NULL;

	if (!held)
		return false;
	held->packet = *packet;
	held->packet.ip_header = memcpy(held->ip_header, packet->ip_header, IP_HEADER_SIZE);
	held->packet.payload = memcpy(held->payload, packet->payload, packet->payload_size);
	DL_APPEND(qp->held.first, held);
	held_bytes += size;
	qp->held.timer.fire = retry;
	if (!qp->held.timer.due_ns)
		retry_later(qp);
	/* Either this sees a request that is being posted, or its poster sees the flag. */
	qp->held.has_any = true;
	atomic_thread_fence(memory_order_seq_cst);
	deliver_held_packets(qp);
	return true;
}

void deliver_or_hold(struct roce_qp *qp, const struct roce_packet *packet)
{
	if (!qp->held.first && qp->service->deliver(qp, packet))
		return;
	if ((!qp->held.first && !is_receiving(qp)) || !hold(qp, packet))
		qp->service->refuse(qp, packet);
}

void drop_for_want_of_buffer(struct roce_qp *qp, const struct roce_packet *packet)
{
	COUNT(qp, out_of_buffer);
}

void receive_unreliably(struct roce_endpoint *endpoint, const struct roce_packet *packet)
{
	if (roce_packet_is_refused(packet))
		drop_for_want_of_buffer(qp_of(endpoint), packet);
	else
		deliver_or_hold(qp_of(endpoint), packet);
}

void discard_held_packets(struct roce_qp *qp)
{
	while (qp->held.first)
		free(pop(&qp->held));
	roce_timer_stop(qp->endpoint.port, &qp->held.timer);
	qp->held.last_taken_ns = 0;
}
