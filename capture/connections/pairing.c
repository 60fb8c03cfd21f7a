// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "pairing.h"
#include "by_port.h"
#include "by_psn.h"

/* An end has two: one for its requests, and then one for its responses. */
struct event_index {
	LIST_OF(struct event_list) lists;
	u32 *indexes;
};

static struct event_list *list_of(const struct event_index *index, const struct event *event)
{
	return &index->lists.items[event->end->scratch - 1 + event->is_response];
}

static bool takes_part(const struct event *event)
{
	return !event->end->peer && !event->is_copy;
}

static bool add_lists(struct event_index *index, struct end *end, struct memory *memory)
{
	for (int i = 0; i < 2; i++) {
		if (!MAKE_ROOM(memory, &index->lists))
			return false;
		index->lists.items[index->lists.count++] = (struct event_list){ .end = end };
	}
	return true;
}

static bool make_lists(struct event_index *index, const struct event *events, u32 count,
		       struct memory *memory)
{
	for (u32 i = 0; i < count; i++) {
		struct end *end = events[i].end;

		if (!takes_part(&events[i]))
			continue;
		if (!end->scratch) {
			if (!add_lists(index, end, memory))
				return false;
			end->scratch = index->lists.count - 1;
		}
		list_of(index, &events[i])->count++;
	}
	return true;
}

static bool sort_events(struct event_index *index, const struct event *events, u32 count,
			struct memory *memory)
{
	u32 *next = index->indexes = memory_check(memory, calloc(count, sizeof(u32)));

	if (!next)
		return false;
	for (u32 i = 0; i < index->lists.count; i++) {
		struct event_list *list = &index->lists.items[i];

		list->indexes = next;
		next += list->count;
		list->count = 0;
	}
	for (u32 i = 0; i < count; i++) {
		struct event_list *list;

		if (!takes_part(&events[i]))
			continue;
		list = list_of(index, &events[i]);
		index->indexes[list->indexes - index->indexes + list->count++] = i;
	}
	return true;
}

static bool answers(const struct event_list *list, const struct event *events)
{
	return events[list->indexes[0]].is_response;
}

struct grouping {
	const struct event *events;
	bool is_by_tags;
};

/* The key that the list's requests have, or those that it answers, without their QP. */
static struct stream_key path_of(const struct event_list *list, const struct grouping *grouping)
{
	const struct stream_key *key = &list->end->stream->key;
	struct stream_key path = { .source = key->source, .destination = key->destination };

	if (answers(list, grouping->events)) {
		path.source = key->destination;
		path.destination = key->source;
	}
	if (grouping->is_by_tags) {
		path.vlan = key->vlan;
		path.vni = key->vni;
	}
	return path;
}

static int compare_paths(const struct event_list *a, const struct event_list *b,
			 const struct grouping *grouping)
{
	struct stream_key first = path_of(a, grouping), second = path_of(b, grouping);

	return memcmp(&first, &second, sizeof(first));
}

static int compare_lists(const void *first, const void *second, void *argument)
{
	const struct event_list *a = first, *b = second;
	const struct grouping *grouping = argument;
	int order = compare_paths(a, b, grouping);

	if (!order)
		order = answers(a, grouping->events) - answers(b, grouping->events);
	return order ? order : (int)a->end->order - (int)b->end->order;
}

/* Returns how many are unpaired, and sets *@last to one of them. */
static u32 find_unpaired(const struct event_list *lists, u32 count, const struct event_list **last)
{
	u32 unpaired = 0;

	for (u32 i = 0; i < count; i++) {
		if (!lists[i].end->peer) {
			*last = &lists[i];
			unpaired++;
		}
	}
	return unpaired;
}

/* Ends that disagree on the first PSN have no PSN in common. */
static void pair_last_two(const struct pairing_group *group)
{
	const struct event_list *requester, *responder;

	if (find_unpaired(group->requesters, group->requester_count, &requester) == 1 &&
	    find_unpaired(group->responders, group->responder_count, &responder) == 1 &&
	    requester->end != responder->end && insists_on_one_psn(group, responder))
		ends_pair(responder->end, requester->end, PAIRED_BY_PSN);
}

static void pair_group(struct pairing_group *group)
{
	const struct event_list *responder;

	pair_by_port(group);
	pair_by_psn(group);
	pair_last_two(group);
	if (!find_unpaired(group->responders, group->responder_count, &responder))
		return;
	for (u32 i = 0; i < group->requester_count; i++)
		group->requesters[i].end->may_have_responses = true;
}

static void pair_each_path(struct event_list *lists, u32 count, struct grouping grouping,
			   struct memory *memory)
{
	qsort_r(lists, count, sizeof(*lists), compare_lists, &grouping);
	for (u32 start = 0, end = 0; start < count; start = end) {
		struct pairing_group group = { .events = grouping.events,
					       .memory = memory,
					       .requesters = lists + start };

		for (; end < count && !compare_paths(&lists[start], &lists[end], &grouping); end++)
			group.requester_count += !answers(&lists[end], grouping.events);
		group.responders = group.requesters + group.requester_count;
		group.responder_count = end - start - group.requester_count;
		if (group.requester_count && group.responder_count)
			pair_group(&group);
	}
}

static bool has_tags(const struct event_list *lists, u32 count)
{
	for (u32 i = 0; i < count; i++)
		if (lists[i].end->stream->key.vlan || lists[i].end->stream->key.vni)
			return true;
	return false;
}

static bool has_unpaired_response(const struct event *events, u32 count)
{
	for (u32 i = 0; i < count; i++)
		if (events[i].is_response && takes_part(&events[i]))
			return true;
	return false;
}

void pair_ends(const struct event *events, u32 count, struct memory *memory)
{
	struct event_index index = {};
	bool is_ready;
	u32 kept = 0;

	if (!count || !has_unpaired_response(events, count))
		return;
	is_ready = make_lists(&index, events, count, memory) &&
		   sort_events(&index, events, count, memory);
	for (u32 i = 0; i < index.lists.count; i++) {
		index.lists.items[i].end->scratch = 0;
		if (index.lists.items[i].count)
			index.lists.items[kept++] = index.lists.items[i];
	}
	/* A routed connection, or a card that adds the tag itself, shows other tags each way. */
	if (is_ready && has_tags(index.lists.items, kept))
		pair_each_path(index.lists.items, kept, (struct grouping){ events, true }, memory);
	if (is_ready && kept)
		pair_each_path(index.lists.items, kept, (struct grouping){ events, false }, memory);
	free(index.lists.items);
	free(index.indexes);
}
