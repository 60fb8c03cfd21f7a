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
	const struct end *first = ((const struct witness *)a)->end;
	const struct end *second = ((const struct witness *)b)->end;

	return first->source_port - second->source_port ?: (int)first->order - (int)second->order;
}

/* The first that has @port or a higher one. */
static const struct witness *find_port(const struct witness *witnesses, u32 count, u32 port)
{
	while (count) {
		u32 half = count / 2;

		if (witnesses[half].end->source_port < port) {
			witnesses += half + 1;
			count -= half + 1;
		} else {
			count = half;
		}
	}
	return witnesses;
}

static u32 count_port(const struct witness *witnesses, u32 count, u32 port)
{
	return find_port(witnesses, count, port + 1) - find_port(witnesses, count, port);
}

/* If ports are drawn for each way, some are equal by chance, but they are not equally common. */
static bool are_ports_shared(const struct hearing *hearing)
{
	u32 balanced = 0;

	for (u32 i = 0; i < hearing->answerer_count; i++) {
		u32 port = hearing->answerers[i].end->source_port;
		u32 asking = count_port(hearing->askers, hearing->asker_count, port);

		balanced += asking == count_port(hearing->answerers, hearing->answerer_count, port);
	}
	return 10 * balanced >= 9 * hearing->answerer_count;
}

enum scheme {
	OF_BOTH,
	OF_SENDER,
	SHARED,
};

static bool fits(enum scheme scheme, const struct end *answerer, const struct end *asker)
{
	u32 requester = answerer->stream->key.number, responder = asker->stream->key.number;

	if (asker->peer || asker->has_many_ports)
		return false;
	if (scheme == OF_SENDER)
		return answerer->source_port == port_of_sender(responder);
	return scheme == SHARED || answerer->source_port == port_of_both(requester, responder);
}

static void try_scheme(const struct hearing *hearing, const struct witness *answerer,
		       enum scheme scheme)
{
	struct end *end = answerer->end, *found = NULL;
	u32 port = scheme == OF_SENDER ? port_of_sender(end->stream->key.number) : end->source_port;
	const struct witness *asker = find_port(hearing->askers, hearing->asker_count, port);
	u32 count = count_port(hearing->askers, hearing->asker_count, port);

	if (end->peer || end->has_many_ports || !end->source_port || count > MOST_ON_A_PORT)
		return;
	/* Where all have one port, that is a constant. */
	if (scheme == SHARED && count > 1 && count == hearing->asker_count)
		return;
	for (; count; count--, asker++) {
		if (!fits(scheme, end, asker->end) ||
		    !could_answer(hearing, answerer, asker, CAPTURE_SLACK))
			continue;
		if (found)
			return;
		found = asker->end;
	}
	if (found)
		ends_pair(end, found, PAIRED_BY_PORT);
}

void pair_by_port(struct hearing *hearing)
{
	enum scheme last;

	qsort(hearing->askers, hearing->asker_count, sizeof(struct witness), compare_ports);
	qsort(hearing->answerers, hearing->answerer_count, sizeof(struct witness), compare_ports);
	last = are_ports_shared(hearing) ? SHARED : OF_SENDER;
	for (enum scheme scheme = OF_BOTH; scheme <= last; scheme++)
		for (u32 i = 0; i < hearing->answerer_count; i++)
			try_scheme(hearing, &hearing->answerers[i], scheme);
}
