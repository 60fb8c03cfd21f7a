// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <sys/param.h>

#include "holes.h"

/* One that is acknowledged is filled only if that acknowledgement is lost. */
#define MAX_ACKNOWLEDGED 16
#define MAX_HOLES 1024

struct brink brink_after(const struct event *request, const struct brink *previous)
{
	u32 left = request->place & PLACE_FIRST ? request->word :
		   previous			? previous->write_left :
						  UNKNOWN_WORD;
	bool is_known = request->operation == OPERATION_WRITE && left != UNKNOWN_WORD &&
			left >= request->payload;

	return (struct brink){ is_known ? left - request->payload : UNKNOWN_WORD,
			       request->operation, !(request->place & PLACE_LAST) };
}

static void insert(struct holes *holes, struct memory *memory, u32 index, struct hole hole)
{
	if (!MAKE_ROOM(memory, &holes->list))
		return;
	memmove(holes->list.items + index + 1, holes->list.items + index,
		(holes->list.count++ - index) * sizeof(hole));
	holes->list.items[index] = hole;
}

static void erase(struct holes *holes, u32 index)
{
	memmove(holes->list.items + index, holes->list.items + index + 1,
		(--holes->list.count - index) * sizeof(struct hole));
}

void holes_add(struct holes *holes, struct memory *memory, struct hole hole)
{
	u32 index = holes->list.count;

	while (index && hole.start < holes->list.items[index - 1].start)
		index--;
	insert(holes, memory, index, hole);
}

/* Or NULL. */
static struct hole *find(const struct holes *holes, s64 psn)
{
	for (u32 low = 0, high = holes->list.count; low < high;) {
		struct hole *hole = &holes->list.items[(low + high) / 2];

		if (psn < hole->start)
			high = (low + high) / 2;
		else if (psn >= hole->end)
			low = (low + high) / 2 + 1;
		else
			return hole;
	}
	return NULL;
}

bool holes_have(const struct holes *holes, s64 psn)
{
	return find(holes, psn);
}

bool holes_fill(struct holes *holes, struct memory *memory, s64 psn, u32 path_mtu,
		const struct event *request)
{
	struct hole *hole = find(holes, psn), below, above;
	bool is_read = request->operation == OPERATION_READ && request->word != UNKNOWN_WORD;
	u32 index;

	if (!hole)
		return false;
	index = hole - holes->list.items;
	below = above = *hole;
	below.end = psn;
	below.next_operation = request->operation;
	below.next_place = request->place;
	above.start = psn + (is_read ? hwcnt_read_psns(request->word, path_mtu) : 1);
	above.before = brink_after(request, psn == hole->start ? &hole->before : NULL);

	erase(holes, index);
	if (above.start < above.end)
		insert(holes, memory, index, above);
	if (below.start < below.end)
		insert(holes, memory, index, below);
	return true;
}

void holes_give_to_read(struct holes *holes, s64 psn)
{
	struct hole *hole = find(holes, psn);

	if (hole && hole->before.operation == OPERATION_READ && hole->start == psn &&
	    ++hole->start == hole->end)
		erase(holes, hole - holes->list.items);
}

/* Returns how many of its PSNs are explained by the message that it starts in. */
static u64 account_for_unfinished(const struct hole *hole, u32 path_mtu,
				  struct connection_counts *counts)
{
	struct operation_counts *operation = &counts->operations[hole->before.operation];
	u64 psns = hole->end - hole->start, left = hole->before.write_left;

	if (!hole->before.is_unfinished || !path_mtu)
		return 0;
	if (left != UNKNOWN_WORD) {
		operation->bytes += MIN(left, psns * path_mtu);
		return MIN(psns, (left + path_mtu - 1) / path_mtu);
	}
	if (psns > 1)
		return 0;
	if (hole->next_place & PLACE_FIRST)
		counts->lacks_bytes = true;
	else
		operation->bytes += path_mtu;
	return 1;
}

static void account(const struct hole *hole, s64 acknowledged, u32 path_mtu,
		    struct connection_counts *counts)
{
	u64 psns = hole->end - hole->start - account_for_unfinished(hole, path_mtu, counts);

	if (acknowledged > hole->start)
		counts->missed_packets += MIN(acknowledged, hole->end) - hole->start;
	if (psns == 1 && !(hole->next_place & PLACE_FIRST) && path_mtu) {
		counts->operations[hole->next_operation].messages++;
		counts->operations[hole->next_operation].bytes += path_mtu;
	} else if (psns) {
		counts->lacks_messages = counts->lacks_bytes = true;
	}
}

void holes_limit(struct holes *holes, s64 acknowledged, u32 path_mtu,
		 struct connection_counts *counts)
{
	while (holes->list.count > MAX_HOLES ||
	       (holes->list.count > MAX_ACKNOWLEDGED &&
		holes->list.items[MAX_ACKNOWLEDGED].end <= acknowledged)) {
		account(holes->list.items, acknowledged, path_mtu, counts);
		erase(holes, 0);
	}
}

void holes_account(const struct holes *holes, s64 acknowledged, u32 path_mtu,
		   struct connection_counts *counts)
{
	for (u32 i = 0; i < holes->list.count; i++)
		account(&holes->list.items[i], acknowledged, path_mtu, counts);
}
