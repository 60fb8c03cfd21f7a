// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <utlist.h>

#include "rounds.h"

/* These share a lane with the subnet manager's own, which has no flow control. */
#define SUBNET_WINDOW 8
/* A query gives its place up after this part of its timeout, so that the silent delay no other. */
#define PATIENCE_DIVISOR 50

/* Each list is in the order of sending. */
struct lane {
	struct agent *ready;
	struct agent *flying;
	struct agent *overdue;
	unsigned int room;
};

struct poll {
	struct transport *transport;
	struct agent *agents;
	size_t count;
	size_t unfinished;
	uint64_t datagrams;
	uint64_t timeout_ns;
	struct lane lanes[2];
};

static struct lane *lane_of(struct poll *poll, const struct agent *agent)
{
	return &poll->lanes[agent->query.class != CLASS_PERFORMANCE];
}

/* @list may be NULL. */
static void move(struct poll *poll, struct agent *agent, struct agent **list)
{
	struct lane *lane = lane_of(poll, agent);

	lane->room += (agent->list == &lane->flying) - (list == &lane->flying);
	if (agent->list)
		DL_DELETE(*agent->list, agent); // NOLINT(clang-analyzer-core.NullDereference)
	agent->list = list;
	if (list)
		DL_APPEND(*list, agent);
}

static void enqueue(struct poll *poll, struct agent *agent)
{
	if (agent->step == STEP_DONE) {
		poll->unfinished--;
		return;
	}
	agent->query = agent_query(agent);
	move(poll, agent, &lane_of(poll, agent)->ready);
}

static uint64_t now_ns(const struct poll *poll)
{
	return poll->transport->ops->now_ns(poll->transport);
}

static void conclude(struct poll *poll, struct agent *agent, enum reply reply, const uint8_t *data)
{
	move(poll, agent, NULL);
	agent_take(agent, reply, data, now_ns(poll));
	enqueue(poll, agent);
}

static int fill(struct poll *poll, struct lane *lane)
{
	struct transport *transport = poll->transport;
	struct datagram datagram;
	int error = 0;

	while (lane->ready && lane->room && !error) {
		struct agent *agent = lane->ready;

		agent->query.id = (uint32_t)++transport->sequence << 16 | (agent - poll->agents);
		agent->sent_ns = now_ns(poll);
		datagram_encode(&datagram, &agent->query, transport->mkey, &agent->route);
		move(poll, agent, &lane->flying);
		error = transport->ops->send(transport, agent->query.class, &datagram);
		poll->datagrams++;
	}
	return error;
}

static uint64_t time_left(const struct agent *agent, uint64_t allowed_ns, uint64_t now)
{
	if (!agent)
		return UINT64_MAX;
	return agent->sent_ns + allowed_ns > now ? agent->sent_ns + allowed_ns - now : 0;
}

static uint64_t next_wait(const struct poll *poll)
{
	uint64_t now = now_ns(poll), wait = UINT64_MAX;

	FOR_EACH(lane, poll->lanes, ARRAY_SIZE(poll->lanes)) {
		uint64_t slow = time_left(lane->flying, poll->timeout_ns / PATIENCE_DIVISOR, now);
		uint64_t lost = time_left(lane->overdue, poll->timeout_ns, now);

		wait = slow < wait ? slow : wait;
		wait = lost < wait ? lost : wait;
	}
	return wait;
}

static void expire(struct poll *poll, struct lane *lane)
{
	uint64_t now = now_ns(poll);

	while (lane->flying && !time_left(lane->flying, poll->timeout_ns / PATIENCE_DIVISOR, now))
		move(poll, lane->flying, &lane->overdue);
	while (lane->overdue && !time_left(lane->overdue, poll->timeout_ns, now))
		conclude(poll, lane->overdue, REPLY_LOST, NULL);
}

static void deliver(struct poll *poll, const struct datagram *datagram)
{
	size_t index = datagram_id(datagram) % MAX_AGENTS;
	struct agent *agent;
	enum reply reply;

	if (index >= poll->count)
		return;
	agent = &poll->agents[index];
	if (!agent->list || agent->list == &lane_of(poll, agent)->ready)
		return;
	reply = datagram_match(datagram, &agent->query);
	if (reply != REPLY_FOREIGN)
		conclude(poll, agent, reply, datagram->mad + MAD_DATA);
}

static int turn(struct poll *poll)
{
	struct datagram datagram;
	int error = fill(poll, &poll->lanes[0]) ?: fill(poll, &poll->lanes[1]);

	if (!error)
		error = poll->transport->ops->receive(poll->transport, &datagram, next_wait(poll));
	if (!error)
		deliver(poll, &datagram);
	if (error != -ETIMEDOUT)
		return error;
	/* Only now that no reply is waiting: a process that was held up must not blame the nodes.
	 */
	FOR_EACH(lane, poll->lanes, ARRAY_SIZE(poll->lanes))
		expire(poll, lane);
	return 0;
}

int poll_agents(struct transport *transport, struct agent *agents, size_t count,
		uint64_t *datagrams)
{
	struct poll poll = {
		.transport = transport,
		.agents = agents,
		.count = count,
		.unfinished = count,
		.timeout_ns = transport->timeout_ms * NS_PER_MS,
		.lanes[0].room = transport->window,
		.lanes[1].room =
			transport->window < SUBNET_WINDOW ? transport->window : SUBNET_WINDOW,
	};
	int error = 0;

	FOR_EACH(agent, agents, count)
		enqueue(&poll, agent);
	while (poll.unfinished && !error)
		error = turn(&poll);
	*datagrams += poll.datagrams;
	return error;
}
