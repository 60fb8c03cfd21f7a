// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* DCQCN's reaction point. It holds a QP's transport back, so no frame has to be queued. */
#include "congestion.h"

/* With the BTH and the ICRC. */
#define CNP_LENGTH (12 + CNP_RESERVED + 4)

const u32 *reaction_parameters(struct roce_port *port)
{
	u32 changes = hwcnt_load_acquire(&port->run->congestion.changes);

	/* Before the first change all is off, as in the port's zeroed copy. */
	if (changes != port->cc_changes) {
		port->cc_changes = changes;
		run_read_cc_parameters(port->run, port->cc_parameters);
	}
	return port->cc_parameters;
}

static struct hwcnt_dcqcn_settings settings_of(const struct roce_port *port)
{
	return (struct hwcnt_dcqcn_settings){ port->cc_parameters, HWCNT_CC_ASSUMED_MBPS * 1000 };
}

static bool is_enabled(struct roce_port *port, u8 priority)
{
	return reaction_parameters(port)[HWCNT_CC_rp_enable] >> priority & 1;
}

static void publish_flow(const struct roce_endpoint *endpoint)
{
	struct run_flow *flow = endpoint->flow;
	u32 sequence = hwcnt_load(&flow->sequence) | 1;

	hwcnt_store(&flow->sequence, sequence);
	__atomic_thread_fence(__ATOMIC_RELEASE);
	flow->qp = endpoint->paced;
	hwcnt_store_release(&flow->sequence, sequence + 1);
}

/* To look whether an entry's process has died takes system calls, so that is the second choice. */
static struct run_flow *claim_flow(const struct roce_endpoint *endpoint, bool takes_abandoned)
{
	const struct roce_port *port = endpoint->port;
	u64 own = RUN_FLOW_OWNER(port->slot, hwcnt_load(&port->shared->generation)), living = own;

	for (u32 i = 0; i < HWCNT_CC_FLOW_SLOTS; i++) {
		struct run_flow *flow =
			&port->run->congestion.flows[(endpoint->number + i) % HWCNT_CC_FLOW_SLOTS];
		u64 owner = hwcnt_load(&flow->owner);

		if (owner && (!takes_abandoned || owner == own || owner == living ||
			      run_flow_is_owned(port->run, owner))) {
			living = owner;
			continue;
		}
		if (__atomic_compare_exchange_n(&flow->owner, &owner, own, false, __ATOMIC_SEQ_CST,
						__ATOMIC_RELAXED))
			return flow;
	}
	return NULL;
}

void reaction_stop(struct roce_endpoint *endpoint)
{
	if (!endpoint->flow)
		return;
	endpoint->paced.limiter = (struct hwcnt_limiter){};
	endpoint->paced_until_ns = 0;
	publish_flow(endpoint);
	hwcnt_store_release(&endpoint->flow->owner, 0);
	endpoint->flow = NULL;
}

static void mark_capable(struct roce_outgoing *packet)
{
	struct hwcnt_route route = packet->path->route;

	route.traffic_class |= ECN_ECT0;
	hwcnt_packet_write(packet->frame, &route, &packet->headers, packet->payload_size,
			   &packet->layout);
}

void reaction_take_sent(struct roce_endpoint *endpoint, struct roce_outgoing *packet)
{
	const struct hwcnt_route *route = &packet->path->route;
	struct run_paced_qp *qp = &endpoint->paced;
	struct roce_port *port = endpoint->port;
	const struct hwcnt_dcqcn_settings settings = settings_of(port);

	if (packet->headers.opcode == HWCNT_OPCODE_CNP)
		return;
	if (!is_enabled(port, priority_of(route))) {
		reaction_stop(endpoint);
		return;
	}
	if (!(route->traffic_class & ECN_BITS))
		mark_capable(packet);
	qp->peer = route->destination;
	qp->number = endpoint->number;
	qp->peer_qp = packet->headers.dest_qp;
	qp->priority = priority_of(route);
	if (!endpoint->flow || packet->never_waits)
		return;

	/* A packet that has waited for a late timer costs the QP none of its rate. */
	hwcnt_limiter_send(&qp->limiter, &settings, port->now_ns,
			   endpoint->was_paused ? 0 : port->now_ns, packet->layout.end);
	endpoint->paced_until_ns = qp->limiter.free_ns;
	if (qp->limiter.rate_kbps)
		publish_flow(endpoint);
	else
		reaction_stop(endpoint);
}

bool reaction_take_cnp(struct roce_port *port, const struct hwcnt_roce_packet *cnp)
{
	const struct hwcnt_dcqcn_settings settings = settings_of(port);
	struct roce_endpoint *endpoint;

	HASH_FIND(hh, port->endpoints, &cnp->dest_qp, sizeof(u32), endpoint);
	/* Only a QP's own packets give it a limiter. */
	if (cnp->opcode != HWCNT_OPCODE_CNP || cnp->length != CNP_LENGTH || !endpoint ||
	    !endpoint->paced.number || !is_enabled(port, endpoint->paced.priority))
		return false;
	if (!endpoint->flow)
		endpoint->flow = claim_flow(endpoint, false) ?: claim_flow(endpoint, true);
	if (!endpoint->flow) {
		port_count_event(port, RUN_FLOWS_FULL);
		return false;
	}
	if (hwcnt_limiter_notify(&endpoint->paced.limiter, &settings, port->now_ns))
		port_count_event(port, RUN_PACING_STARTED);
	publish_flow(endpoint);
	return true;
}
