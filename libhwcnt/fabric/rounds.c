// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <sys/param.h>
#include <utlist.h>

#include "rounds.h"

/* A query gives its place up after this part of its timeout, so that the silent delay no other. */
#define PATIENCE_DIVISOR 50
#define SUBNET_PATIENCE_DIVISOR 10

/* Each list is in the order of sending. */
struct lane {
	struct task *ready;
	struct task *flying;
	struct task *overdue;
	unsigned int room;
	uint64_t patience_ns;
};

struct poll {
	struct transport *transport;
	const struct task_kind *kind;
	char *tasks;
	size_t count;
	size_t unfinished;
	uint64_t datagrams;
	uint64_t timeout_ns;
	struct lane lanes[2];
};

static struct task *task_at(const struct poll *poll, size_t index)
{
	return (struct task *)(poll->tasks + index * poll->kind->size);
}

static size_t index_of(const struct poll *poll, const struct task *task)
{
	return ((const char *)task - poll->tasks) / poll->kind->size;
}

static struct lane *lane_of(struct poll *poll, const struct task *task)
{
	return &poll->lanes[task->query.class != IB_PERFORMANCE_CLASS];
}

/* @list may be NULL. */
static void move(struct poll *poll, struct task *task, struct task **list)
{
	struct lane *lane = lane_of(poll, task);

	lane->room += (task->list == &lane->flying) - (list == &lane->flying);
	if (task->list)
		DL_DELETE(*task->list, task); // NOLINT(clang-analyzer-core.NullDereference)
	task->list = list;
	if (list)
		DL_APPEND(*list, task);
}

static void enqueue(struct poll *poll, struct task *task)
{
	if (poll->kind->ask(task, &task->query))
		move(poll, task, &lane_of(poll, task)->ready);
	else
		poll->unfinished--;
}

static uint64_t now_ns(const struct poll *poll)
{
	return poll->transport->ops->now_ns(poll->transport);
}

static void conclude(struct poll *poll, struct task *task, enum reply reply, const uint8_t *data)
{
	move(poll, task, NULL);
	poll->kind->take(task, reply, data, now_ns(poll));
	enqueue(poll, task);
}

static int fill(struct poll *poll, struct lane *lane)
{
	struct transport *transport = poll->transport;
	struct datagram datagram;
	int error = 0;

	while (lane->ready && lane->room && !error) {
		struct task *task = lane->ready;

		task->query.id = (uint32_t)++transport->sequence << 16 | index_of(poll, task);
		task->sent_ns = now_ns(poll);
		datagram_encode(&datagram, &task->query, transport->mkey, &task->route);
		move(poll, task, &lane->flying);
		error = transport->ops->send(transport, &datagram);
		poll->datagrams++;
	}
	return error;
}

static uint64_t time_left(const struct task *task, uint64_t allowed_ns, uint64_t now)
{
	if (!task)
		return UINT64_MAX;
	return task->sent_ns + allowed_ns > now ? task->sent_ns + allowed_ns - now : 0;
}

static uint64_t next_wait(const struct poll *poll)
{
	uint64_t now = now_ns(poll), wait = UINT64_MAX;

	FOR_EACH(lane, poll->lanes, ARRAY_SIZE(poll->lanes)) {
		uint64_t slow = time_left(lane->flying, lane->patience_ns, now);
		uint64_t lost = time_left(lane->overdue, poll->timeout_ns, now);

		wait = slow < wait ? slow : wait;
		wait = lost < wait ? lost : wait;
	}
	return wait;
}

static void expire(struct poll *poll, struct lane *lane)
{
	uint64_t now = now_ns(poll);

	while (lane->flying && !time_left(lane->flying, lane->patience_ns, now))
		move(poll, lane->flying, &lane->overdue);
	while (lane->overdue && !time_left(lane->overdue, poll->timeout_ns, now))
		conclude(poll, lane->overdue, REPLY_LOST, NULL);
}

static void deliver(struct poll *poll, const struct datagram *datagram)
{
	size_t index = datagram_id(datagram) % MAX_TASKS;
	struct task *task;
	enum reply reply;

	if (index >= poll->count)
		return;
	task = task_at(poll, index);
	if (!task->list || task->list == &lane_of(poll, task)->ready)
		return;
	reply = datagram_match(datagram, &task->query);
	if (reply != REPLY_FOREIGN && reply != REPLY_OTHER_PORT)
		conclude(poll, task, reply, datagram->mad + MAD_DATA);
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
	/*
	 * Only now that no reply is waiting: a process that was held up must not blame the nodes.
	 */
	FOR_EACH(lane, poll->lanes, ARRAY_SIZE(poll->lanes))
		expire(poll, lane);
	return 0;
}

int run_tasks(struct transport *transport, const struct task_kind *kind, void *tasks, size_t count,
	      uint64_t *datagrams)
{
	uint64_t timeout_ns = transport->timeout_ms * NS_PER_MS;
	struct poll poll = {
		.transport = transport,
		.kind = kind,
		.tasks = tasks,
		.count = count,
		.unfinished = count,
		.timeout_ns = timeout_ns,
		.lanes[0] = { .room = transport->window,
			      .patience_ns = timeout_ns / PATIENCE_DIVISOR },
		.lanes[1] = { .room = MIN(transport->window, kind->subnet_window),
			      .patience_ns = timeout_ns / SUBNET_PATIENCE_DIVISOR },
	};
	int error = 0;

	for (size_t i = 0; i < count; i++)
		enqueue(&poll, task_at(&poll, i));
	while (poll.unfinished && !error)
		error = turn(&poll);
	*datagrams += poll.datagrams;
	return error;
}
