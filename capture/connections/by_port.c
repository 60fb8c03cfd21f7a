// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "by_port.h"

#define FIRST_PORT 0xc000
/* More than this on one port, and the port says nothing. */
#define MOST_ON_A_PORT 256

/* Linux gives both ways one port, which is a fold of the product of the QP numbers. */
static u16 port_of_both(u32 a, u32 b)
{
	u64 label = (u64)a * b;

	label ^= label >> 20;
	label ^= label >> 40;
	label &= 0xfffff;
	return ((label & 0x3fff) ^ label >> 14) | FIRST_PORT;
}

/* Soft-RoCE hashes the sender's own. */
static u16 port_of_sender(u32 qp)
{
	return (qp * 0x61c88647u >> 18) | FIRST_PORT;
}

static int compare_ports(const void *a, const void *b)
{
	const struct end *first = ((const struct event_list *)a)->end;
	const struct end *second = ((const struct event_list *)b)->end;

	return first->path.source_port - second->path.source_port ?:
		       (int)first->order - (int)second->order;
}

/* The first that has @port or a higher one. */
static const struct event_list *find_port(const struct event_list *lists, u32 count, u32 port)
{
	while (count) {
		u32 half = count / 2;

		if (lists[half].end->path.source_port < port) {
			lists += half + 1;
			count -= half + 1;
		} else {
			count = half;
		}
	}
	return lists;
}

static u32 count_port(const struct event_list *lists, u32 count, u32 port)
{
	return find_port(lists, count, port + 1) - find_port(lists, count, port);
}

/* If ports are drawn for each way, some are equal by chance, but they are not equally common. */
static bool are_ports_shared(const struct pairing_group *group)
{
	u32 balanced = 0;

	for (u32 i = 0; i < group->responder_count; i++) {
		u32 port = group->responders[i].end->path.source_port;
		u32 asking = count_port(group->requesters, group->requester_count, port);

		balanced += asking == count_port(group->responders, group->responder_count, port);
	}
	return 10 * balanced >= 9 * group->responder_count;
}

enum scheme {
	OF_BOTH,
	OF_SENDER,
	SHARED,
};

static bool fits(enum scheme scheme, const struct end *responder, const struct end *requester)
{
	u32 requester_qp = responder->stream->key.number,
	    responder_qp = requester->stream->key.number;

	if (requester->peer || requester->path.has_many_ports)
		return false;
	if (scheme == OF_SENDER)
		return responder->path.source_port == port_of_sender(responder_qp);
	return scheme == SHARED ||
	       responder->path.source_port == port_of_both(requester_qp, responder_qp);
}

static void try_scheme(const struct pairing_group *group, const struct event_list *responder,
		       enum scheme scheme)
{
	struct end *end = responder->end, *found = NULL;
	u32 port = scheme == OF_SENDER ? port_of_sender(end->stream->key.number) :
					 end->path.source_port;
	const struct event_list *requester =
		find_port(group->requesters, group->requester_count, port);
	u32 count = count_port(group->requesters, group->requester_count, port);

	if (end->peer || end->path.has_many_ports || !end->path.source_port ||
	    count > MOST_ON_A_PORT)
		return;
	/* Where all have one port, that is a constant. */
	if (scheme == SHARED && count > 1 && count == group->requester_count)
		return;
	for (; count; count--, requester++) {
		if (!fits(scheme, end, requester->end))
			continue;
		if (!could_answer(group, responder, requester, CAPTURE_SLACK) &&
		    (scheme == SHARED || !insists_on_one_psn(group, responder)))
			continue;
		if (found)
			return;
		found = requester->end;
	}
	if (found)
		ends_pair(end, found, PAIRED_BY_PORT);
}

void pair_by_port(struct pairing_group *group)
{
	enum scheme last;

	qsort(group->requesters, group->requester_count, sizeof(struct event_list), compare_ports);
	qsort(group->responders, group->responder_count, sizeof(struct event_list), compare_ports);
	last = are_ports_shared(group) ? SHARED : OF_SENDER;
	for (enum scheme scheme = OF_BOTH; scheme <= last; scheme++)
		for (u32 i = 0; i < group->responder_count; i++)
			try_scheme(group, &group->responders[i], scheme);
}
