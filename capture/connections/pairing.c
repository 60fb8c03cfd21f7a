// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "pairing.h"
#include "by_port.h"
#include "by_psn.h"

/* An end has two: one for its requests, and then one for its responses. */
struct docket {
	LIST_OF(struct witness) witnesses;
	u32 *indexes;
};

static struct witness *witness_of(const struct docket *docket, const struct event *event)
{
	return &docket->witnesses.items[event->end->scratch - 1 + event->is_response];
}

static bool call_witnesses(struct docket *docket, const struct event *events, u32 count,
			   struct memory *memory)
{
	for (u32 i = 0; i < count; i++) {
		struct end *end = events[i].end;

		if (end->peer)
			continue;
		for (int role = 0; !end->scratch; role++) {
			if (!MAKE_ROOM(memory, &docket->witnesses))
				return false;
			docket->witnesses.items[docket->witnesses.count++] =
				(struct witness){ .end = end };
			end->scratch = role ? docket->witnesses.count - 1 : 0;
		}
		witness_of(docket, &events[i])->count++;
	}
	return true;
}

static bool sort_events(struct docket *docket, const struct event *events, u32 count,
			struct memory *memory)
{
	u32 *next = docket->indexes = memory_check(memory, calloc(count, sizeof(u32)));

	if (!next)
		return false;
	for (u32 i = 0; i < docket->witnesses.count; i++) {
		struct witness *witness = &docket->witnesses.items[i];

		witness->indexes = next;
		next += witness->count;
		witness->count = 0;
	}
	for (u32 i = 0; i < count; i++) {
		struct witness *witness =
			events[i].end->peer ? NULL : witness_of(docket, &events[i]);

		if (witness)
			docket->indexes[witness->indexes - docket->indexes + witness->count++] = i;
	}
	return true;
}

static bool answers(const struct witness *witness, const struct event *events)
{
	return events[witness->indexes[0]].is_response;
}

/* By the way that the requests go. */
static int compare_paths(const struct witness *a, const struct witness *b,
			 const struct event *events)
{
	const struct stream_key *first = &a->end->stream->key, *second = &b->end->stream->key;
	bool first_back = answers(a, events), second_back = answers(b, events);

	return memcmp(first_back ? &first->destination : &first->source, second_back ? &second->destination : &second->source, sizeof(first->source)) ?:
		       memcmp(first_back ? &first->source : &first->destination,
			      second_back ? &second->source : &second->destination,
			      sizeof(first->source));
}

static int compare_witnesses(const void *first, const void *second, void *events)
{
	const struct witness *a = first, *b = second;

	return compare_paths(a, b, events)		       ?:
		       answers(a, events) - answers(b, events) ?:
		       (int)a->end->order - (int)b->end->order;
}

static void hear_each_path(struct witness *witnesses, u32 count, const struct event *events,
			   struct memory *memory)
{
	qsort_r(witnesses, count, sizeof(*witnesses), compare_witnesses, (void *)events);
	for (u32 start = 0, end = 0; start < count; start = end) {
		struct hearing hearing = { .events = events,
					   .memory = memory,
					   .askers = witnesses + start };

		for (; end < count && !compare_paths(&witnesses[start], &witnesses[end], events);
		     end++)
			hearing.asker_count += !answers(&witnesses[end], events);
		hearing.answerers = hearing.askers + hearing.asker_count;
		hearing.answerer_count = end - start - hearing.asker_count;
		if (!hearing.asker_count || !hearing.answerer_count)
			continue;
		pair_by_port(&hearing);
		pair_by_psn(&hearing);
	}
}

static bool has_unpaired_response(const struct event *events, u32 count)
{
	for (u32 i = 0; i < count; i++)
		if (events[i].is_response && !events[i].end->peer)
			return true;
	return false;
}

void pair_ends(const struct event *events, u32 count, struct memory *memory)
{
	struct docket docket = {};
	bool is_ready;
	u32 kept = 0;

	if (!count || !has_unpaired_response(events, count))
		return;
	is_ready = call_witnesses(&docket, events, count, memory) &&
		   sort_events(&docket, events, count, memory);
	for (u32 i = 0; i < docket.witnesses.count; i++) {
		docket.witnesses.items[i].end->scratch = 0;
		if (docket.witnesses.items[i].count)
			docket.witnesses.items[kept++] = docket.witnesses.items[i];
	}
	if (is_ready && kept)
		hear_each_path(docket.witnesses.items, kept, events, memory);
	free(docket.witnesses.items);
	free(docket.indexes);
}
