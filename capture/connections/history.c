// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <sys/param.h>

#include "history.h"

/* Every connection has this much, whatever the others have taken. */
#define ASSURED 8
/* Near the responder all is acknowledged at once, and a requester may yet go back this far. */
#define USUAL 1024
#define MOST 65536
/* Of a longer gap, only the last PSNs get an entry. */
#define MOST_MISSING 64
/* Every response can start a search, so each must be short. */
#define MOST_SEARCHED 256

static struct sent_request *at(const struct history *history, u32 index)
{
	return &history->ring[(history->next - history->count + index) & (history->room - 1)];
}

static s32 distance(const struct sent_request *request, s64 psn)
{
	return (s32)(request->psn - (u32)psn);
}

static bool may_grow(const struct history *history, struct memory *memory, s64 acknowledged)
{
	if (history->room < ASSURED)
		return true;
	if (history->room >= (distance(at(history, 0), acknowledged) >= 0 ? MOST : USUAL))
		return false;
	return memory_spend(memory, history->room * sizeof(struct sent_request));
}

static void grow(struct history *history, struct memory *memory)
{
	u32 room = history->room ? 2 * history->room : ASSURED;
	struct sent_request *ring = memory_check(memory, calloc(room, sizeof(*ring)));

	if (!ring)
		return;
	for (u32 i = 0; i < history->count; i++)
		ring[i] = *at(history, i);
	free(history->ring);
	history->ring = ring;
	history->room = room;
	history->next = history->count;
}

static void append(struct history *history, struct memory *memory, struct sent_request request,
		   s64 acknowledged)
{
	if (history->count == history->room && may_grow(history, memory, acknowledged))
		grow(history, memory);
	if (!history->room)
		return;
	history->ring[history->next++ & (history->room - 1)] = request;
	if (history->count < history->room)
		history->count++;
	else
		history->has_forgotten = true;
}

void history_add(struct history *history, struct memory *memory, struct sent_request request,
		 s64 missing, s64 acknowledged)
{
	for (s64 back = missing < MOST_MISSING ? missing : MOST_MISSING; back > 0; back--)
		append(history, memory,
		       (struct sent_request){ .time_ns = request.time_ns,
					      .psn = request.psn - (u32)back,
					      .retransmission = request.retransmission },
		       acknowledged);
	append(history, memory, request, acknowledged);
}

u64 history_latest_ns(const struct history *history)
{
	return history->count ? at(history, history->count - 1)->time_ns : 0;
}

/* How many are not above @psn. Most searches end near the newest. */
static u32 count_up_to(const struct history *history, s64 psn)
{
	u32 low = 0, high = history->count;
	s32 back = high ? distance(at(history, high - 1), psn) : 0;

	if (back <= 0)
		return high;
	if ((u32)back < high && !distance(at(history, high - 1 - back), psn))
		return high - back;
	while (low < high) {
		u32 middle = (low + high) / 2;

		if (distance(at(history, middle), psn) <= 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct sent_request *history_find(const struct history *history, s64 psn)
{
	u32 count = count_up_to(history, psn);

	return count ? at(history, count - 1) : NULL;
}

bool history_has_read(const struct history *history, s64 start, s64 end)
{
	u32 count = count_up_to(history, start), limit = MIN(history->count, count + MOST_SEARCHED);

	for (u32 i = count - !!count; i < limit && distance(at(history, i), end) < 0; i++)
		if (at(history, i)->is_read)
			return true;
	return false;
}

u64 history_first_sent(const struct history *history, s64 psn, bool *is_late)
{
	u32 count = count_up_to(history, psn);
	const struct sent_request *last = count ? at(history, count - 1) : NULL;

	if (!history->count)
		return 0;
	*is_late |= !count && history->has_forgotten;
	if (last && (!distance(last, psn) || last->is_read || count == history->count))
		return last->time_ns;
	return at(history, count)->time_ns;
}
