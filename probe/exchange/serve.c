// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* An agent: does on its own ports what the orders say. */
#include <errno.h>
#include <probe_hosts.h>
#include <stdlib.h>
#include <sys/random.h>

#include "messages.h"

/* Not a failure: the host is no longer wanted. */
#define DISMISSED (-ECANCELED)

struct agent {
	struct prober *prober;
	struct probe_uplink *uplink;
	uint64_t id;
	struct writer answer;

	/* From the order to join. */
	size_t host;
	struct port_range own;
	struct prober_address *addresses;

	uint32_t round;
	struct probe_burst *bursts; /* of this round, once they are sent */
	size_t burst_count;
};

static int send_answer(struct agent *agent)
{
	if (agent->answer.has_failed)
		return -ENOMEM;
	agent->uplink->send(agent->uplink, agent->answer.data, agent->answer.size);
	agent->answer.size = 0;
	return 0;
}

static int describe_ports(struct agent *agent)
{
	const struct prober *prober = agent->prober;

	if (getrandom(&agent->id, sizeof(agent->id), 0) < 0)
		return -errno;
	put_number(&agent->answer, MESSAGE_PORTS);
	put_number(&agent->answer, agent->id);
	put_number(&agent->answer, prober_port_count(prober));
	for (size_t i = 0; i < prober_port_count(prober); i++)
		put_port(&agent->answer, prober_port(prober, i));
	put_number(&agent->answer, prober_skip_count(prober));
	for (size_t i = 0; i < prober_skip_count(prober); i++)
		put_skip(&agent->answer, prober_skip(prober, i));
	return send_answer(agent);
}

static void put_states(struct agent *agent)
{
	for (size_t i = 0; i < agent->own.count; i++)
		put_state(&agent->answer, prober_port(agent->prober, i));
}

static void get_hosts(struct agent *agent, struct reader *order)
{
	uint32_t next = 0;

	for (size_t host = 0; order->size && !order->has_failed; host++) {
		uint64_t id = get_number(order, UINT64_MAX);
		uint32_t count = get_number(order, agent->own.total - next);

		if (id == agent->id && count) {
			agent->host = host;
			agent->own.first = next;
			agent->own.count = count;
		}
		while (count--)
			get_address(order, &agent->addresses[next++]);
	}
	require(order, next == agent->own.total);
}

static int join(struct agent *agent, struct reader *order)
{
	struct prober_run run;
	int error;

	get_run(order, &run);
	agent->own.total = get_count(order);
	agent->addresses = calloc(agent->own.total + 1, sizeof(*agent->addresses));
	if (!agent->addresses)
		return -ENOMEM;
	get_hosts(agent, order);
	if (!is_read_whole(order))
		return -EBADMSG;
	if (!agent->own.count)
		return DISMISSED;
	if (agent->own.count != prober_port_count(agent->prober))
		return -EBADMSG;
	error = prober_join(agent->prober, &run, agent->own.first);
	return error ?: prober_start_round(agent->prober, ++agent->round);
}

static int wait_for_prober(const struct agent *agent)
{
	int event;

	do {
		event = prober_wait(agent->prober, agent->uplink->fd, PROBER_FOREVER);
	} while (event == -EINTR);
	return event;
}

/* No order comes before the answer, unless the others have gone on without this host. */
static int finish_work(const struct agent *agent)
{
	int event = wait_for_prober(agent);

	if (event < 0)
		return event;
	return event == PROBER_DONE ? 0 : DISMISSED;
}

/* So it is only a port of a host that has joined that anything is sent to. */
static int add_peer(const struct agent *agent, const struct probe_flow *flow)
{
	return prober_add_peer(agent->prober, flow->to, &agent->addresses[flow->to]);
}

static int send_bursts(struct agent *agent, struct reader *part, uint64_t duration_ns)
{
	size_t count = get_count(part);
	int error = 0;

	if (agent->bursts)
		return -EBADMSG;
	agent->bursts = calloc(count + 1, sizeof(*agent->bursts));
	if (!agent->bursts)
		return -ENOMEM;
	agent->burst_count = count;
	for (size_t i = 0; i < count; i++)
		get_burst(part, &agent->own, &agent->bursts[i]);
	if (!is_read_whole(part))
		return -EBADMSG;
	for (size_t i = 0; i < count && !error; i++)
		error = add_peer(agent, &agent->bursts[i].flow);
	if (error || !count)
		return error;
	error = prober_start_sending(agent->prober, agent->bursts, count, duration_ns);
	return error ?: finish_work(agent);
}

static int count_round(struct agent *agent)
{
	struct prober_count *counts;
	size_t count;
	int error;

	if (!agent->bursts)
		return -EBADMSG;
	error = prober_take_counts(agent->prober, &counts, &count);
	if (error)
		return error;
	put_states(agent);
	for (size_t i = 0; i < agent->burst_count; i++)
		put_sent(&agent->answer, &agent->bursts[i]);
	for (size_t i = 0; i < count; i++)
		put_received(&agent->answer, &agent->own, &counts[i]);
	free(counts);
	free(agent->bursts);
	agent->bursts = NULL;
	return prober_start_round(agent->prober, ++agent->round);
}

static int run_traces(struct agent *agent, struct probe_trace *traces, size_t count,
		      uint64_t duration_ns)
{
	int error = 0;

	for (size_t i = 0; i < count && !error; i++)
		error = add_peer(agent, &traces[i].flow);
	if (error || !count)
		return error;
	error = prober_start_tracing(agent->prober, traces, count, duration_ns);
	return error ?: finish_work(agent);
}

static int trace(struct agent *agent, struct reader *part, uint64_t duration_ns)
{
	size_t count = get_count(part);
	struct probe_trace *traces = calloc(count + 1, sizeof(*traces));
	int error;

	if (!traces)
		return -ENOMEM;
	for (size_t i = 0; i < count; i++)
		get_trace(part, &agent->own, &traces[i]);
	error = is_read_whole(part) ? run_traces(agent, traces, count, duration_ns) : -EBADMSG;
	put_states(agent);
	for (size_t i = 0; i < count; i++)
		put_router(&agent->answer, &traces[i]);
	free(traces);
	return error;
}

static int obey(struct agent *agent, struct reader *order)
{
	enum message_type type = get_number(order, MESSAGE_TRACE);
	struct reader part = {};
	uint64_t duration_ns;

	put_number(&agent->answer, type);
	if (!agent->addresses)
		return type == MESSAGE_JOIN ? join(agent, order) : -EBADMSG;
	duration_ns = get_number(order, PROBE_LONGEST_DURATION_NS);
	for (size_t host = 0; host <= agent->host; host++)
		part = get_part(order);
	if (order->has_failed)
		return -EBADMSG;
	if (!part.size)
		return DISMISSED;
	if (type == MESSAGE_SEND)
		return send_bursts(agent, &part, duration_ns);
	if (type == MESSAGE_TRACE)
		return trace(agent, &part, duration_ns);
	return type == MESSAGE_COUNT ? count_round(agent) : -EBADMSG;
}

static int take_order(struct agent *agent)
{
	/* Probes come in also between the orders, and must not find the queue empty. */
	int error = agent->round ? wait_for_prober(agent) : 0;
	struct reader order = {};
	char *message;

	if (error < 0)
		return error;
	message = agent->uplink->receive(agent->uplink, &order.size);
	if (!message)
		return agent->round ? DISMISSED : -ENOMSG;
	order.data = (const uint8_t *)message;
	error = obey(agent, &order);
	free(message);
	return error ?: send_answer(agent);
}

int probe_serve(struct prober *prober, struct probe_uplink *uplink)
{
	struct agent agent = { .prober = prober, .uplink = uplink };
	int error = describe_ports(&agent);

	while (!error)
		error = take_order(&agent);
	free(agent.bursts);
	free(agent.addresses);
	free(agent.answer.data);
	return error == DISMISSED ? 0 : error;
}
