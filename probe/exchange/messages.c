// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <probe_hosts.h>
#include <sys/param.h>

#include "messages.h"

#define MOST_QP_NUMBER 0xfffffe /* the next is for multicast */
#define MOST_UNICAST_LID 0xbfff
#define MOST_MTU 4096

static bool is_unicast(const struct in6_addr *gid)
{
	if (IN6_IS_ADDR_V4MAPPED(gid))
		return gid->s6_addr32[3] && !IN_MULTICAST(ntohl(gid->s6_addr32[3])) &&
		       gid->s6_addr32[3] != INADDR_BROADCAST;
	return !IN6_IS_ADDR_MULTICAST(gid) && !IN6_IS_ADDR_UNSPECIFIED(gid);
}

void put_address(struct writer *writer, const struct prober_address *address)
{
	put_bytes(writer, &address->gid, sizeof(address->gid));
	put_number(writer, address->lid);
	put_number(writer, address->qp_number);
	put_number(writer, address->qkey);
	put_number(writer, address->mtu);
}

void get_address(struct reader *reader, struct prober_address *address)
{
	get_bytes(reader, &address->gid, sizeof(address->gid));
	address->lid = get_number(reader, MOST_UNICAST_LID);
	address->qp_number = get_number(reader, MOST_QP_NUMBER);
	address->qkey = get_number(reader, UINT32_MAX);
	address->mtu = get_number(reader, MOST_MTU);
	/* QPs 0 and 1 take management datagrams. */
	require(reader, is_unicast(&address->gid) && address->qp_number > 1 && address->mtu);
}

void put_port(struct writer *writer, const struct prober_port *port)
{
	put_text(writer, port->device);
	put_number(writer, port->number);
	put_address(writer, &port->address);
	put_number(writer, port->is_infiniband);
	put_number(writer, port->sources);
	put_number(writer, port->is_traceable);
}

void get_port(struct reader *reader, struct prober_port *port)
{
	get_text(reader, port->device, sizeof(port->device));
	port->number = get_number(reader, UINT16_MAX);
	get_address(reader, &port->address);
	port->is_infiniband = get_number(reader, true);
	port->sources = get_number(reader, PROBE_MAX_SOURCES);
	port->is_traceable = get_number(reader, true);
	require(reader, *port->device && port->sources);
}

void put_skip(struct writer *writer, const struct prober_skip *skip)
{
	put_text(writer, skip->device);
	put_number(writer, skip->number);
	put_text(writer, skip->reason);
}

void get_skip(struct reader *reader, struct prober_skip *skip)
{
	get_text(reader, skip->device, sizeof(skip->device));
	skip->number = get_number(reader, UINT16_MAX);
	get_text(reader, skip->reason, sizeof(skip->reason));
	require(reader, *skip->device);
}

void put_state(struct writer *writer, const struct prober_port *port)
{
	put_number(writer, port->state);
	put_text(writer, port->failure);
}

void get_state(struct reader *reader, struct prober_port *port)
{
	port->state = get_number(reader, PROBE_PORT_FAILED);
	get_text(reader, port->failure, sizeof(port->failure));
	require(reader, port->state != PROBE_PORT_SILENT);
}

void put_run(struct writer *writer, const struct prober_run *run)
{
	put_bytes(writer, run->key, sizeof(run->key));
	put_number(writer, run->traffic_class);
	put_number(writer, run->other_class);
	put_number(writer, run->packets_per_second);
	put_number(writer, run->traces_per_second);
}

void get_run(struct reader *reader, struct prober_run *run)
{
	get_bytes(reader, run->key, sizeof(run->key));
	run->traffic_class = get_number(reader, UINT8_MAX);
	run->other_class = get_number(reader, UINT8_MAX);
	run->packets_per_second = get_number(reader, PROBE_MOST_PACKETS_PER_SECOND);
	run->traces_per_second = get_number(reader, PROBE_DEFAULT_TRACES_PER_SECOND);
	require(reader, run->packets_per_second && run->traces_per_second);
}

/* The far port is given by its distance. Most hosts' parts then look alike, and compress well. */
static void put_ends(struct writer *writer, const struct port_range *own, uint32_t near,
		     uint32_t far)
{
	put_number(writer, near - own->first);
	put_number(writer, (far + own->total - near) % own->total);
}

static void get_ends(struct reader *reader, const struct port_range *own, uint32_t *near,
		     uint32_t *far)
{
	*near = own->first + get_number(reader, own->count - 1);
	*far = (*near + get_number(reader, own->total - 1)) % own->total;
}

static void put_flow(struct writer *writer, const struct port_range *own,
		     const struct probe_flow *flow)
{
	put_ends(writer, own, flow->from, flow->to);
	put_number(writer, flow->source);
}

static void get_flow(struct reader *reader, const struct port_range *own, struct probe_flow *flow)
{
	get_ends(reader, own, &flow->from, &flow->to);
	flow->source = get_number(reader, PROBE_MAX_SOURCES - 1);
}

void put_burst(struct writer *writer, const struct port_range *own, const struct probe_burst *burst)
{
	put_flow(writer, own, &burst->flow);
	for (int kind = 0; kind < PROBE_KINDS; kind++)
		put_number(writer, MIN(burst->planned[kind], PROBER_MOST_PLANNED));
}

void get_burst(struct reader *reader, const struct port_range *own, struct probe_burst *burst)
{
	get_flow(reader, own, &burst->flow);
	for (int kind = 0; kind < PROBE_KINDS; kind++)
		burst->planned[kind] = get_number(reader, PROBER_MOST_PLANNED);
}

void put_trace(struct writer *writer, const struct port_range *own, const struct probe_trace *trace)
{
	put_flow(writer, own, &trace->flow);
	put_number(writer, trace->ttl);
	put_number(writer, trace->is_other_class);
}

void get_trace(struct reader *reader, const struct port_range *own, struct probe_trace *trace)
{
	get_flow(reader, own, &trace->flow);
	trace->ttl = get_number(reader, PROBE_MAX_HOPS);
	trace->is_other_class = get_number(reader, true);
	require(reader, trace->ttl);
}

void put_sent(struct writer *writer, const struct probe_burst *burst)
{
	for (int kind = 0; kind < PROBE_KINDS; kind++)
		put_number(writer, burst->sent[kind]);
	put_number(writer, burst->is_valid);
}

void get_sent(struct reader *reader, struct probe_burst *burst)
{
	for (int kind = 0; kind < PROBE_KINDS; kind++)
		burst->sent[kind] = get_number(reader, burst->planned[kind]);
	burst->is_valid = get_number(reader, true);
}

void put_router(struct writer *writer, const struct probe_trace *trace)
{
	put_number(writer, trace->was_sent);
	put_number(writer, trace->is_unreachable);
	put_bytes(writer, &trace->router, sizeof(trace->router));
}

void get_router(struct reader *reader, struct probe_trace *trace)
{
	trace->was_sent = get_number(reader, true);
	trace->is_unreachable = get_number(reader, true);
	get_bytes(reader, &trace->router, sizeof(trace->router));
}

void put_received(struct writer *writer, const struct port_range *own,
		  const struct prober_count *count)
{
	put_ends(writer, own, count->flow.to, count->flow.from);
	put_number(writer, count->flow.source);
	for (int kind = 0; kind < PROBE_KINDS; kind++)
		put_number(writer, count->received[kind]);
	put_number(writer, count->fewest_hops);
	put_number(writer, count->most_hops);
}

void get_received(struct reader *reader, const struct port_range *own, struct prober_count *count)
{
	get_ends(reader, own, &count->flow.to, &count->flow.from);
	count->flow.source = get_number(reader, PROBE_MAX_SOURCES - 1);
	for (int kind = 0; kind < PROBE_KINDS; kind++)
		count->received[kind] = get_number(reader, PROBER_MOST_PLANNED);
	count->fewest_hops = get_number(reader, UINT8_MAX);
	count->most_hops = get_number(reader, UINT8_MAX);
}
