// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <sys/param.h>

#include "witness.h"

#define MSN_MASK 0xffffff
/* More would cost time, and tell little more. */
#define MOST_RESPONSES 256

/* The most PSNs that a request can take, less one. */
static u32 reach_of(const struct event *request)
{
	if (request->operation != OPERATION_READ || !request->word)
		return 0;
	return MIN((request->word - 1) / HWCNT_MIN_PATH_MTU, HWCNT_PSN_MASK / 4);
}

bool could_answer(const struct hearing *hearing, const struct witness *answerer,
		  const struct witness *asker, u32 slack)
{
	const struct flow *flow = asker->end->flow;
	/* Before these events, it has sent all that its flow has followed. */
	u32 first = hearing->events[asker->indexes[0]].psn, next = 0;
	s64 highest = flow ? hwcnt_psn_distance((u32)flow->next - 1, first) : -1;
	bool has_read = flow, is_heard = false;

	for (u32 i = 0; i < MIN(answerer->count, MOST_RESPONSES); i++) {
		const struct event *response = &hearing->events[answerer->indexes[i]];
		s32 psn = hwcnt_psn_distance(response->psn, first);

		for (; next < asker->count && asker->indexes[next] < answerer->indexes[i]; next++) {
			const struct event *request = &hearing->events[asker->indexes[next]];

			highest = MAX(highest, hwcnt_psn_distance(request->psn, first) +
						       (s64)reach_of(request));
			has_read |= request->operation == OPERATION_READ;
		}
		/* It may answer what was sent before the capture began, or was lost on the way
		 * here. */
		if (psn < 0 && psn >= -HWCNT_PSN_WINDOW) {
			is_heard |= next && !event_acknowledges(response);
			continue;
		}
		/* The next request shows that the capture has missed this one. */
		if (psn > highest && psn <= highest + CAPTURE_SLACK && next &&
		    next < asker->count &&
		    hwcnt_psn_distance(hearing->events[asker->indexes[next]].psn, first) > psn)
			continue;
		if (psn < 0 || psn > highest + slack ||
		    (response->operation == OPERATION_READ && !has_read && !slack))
			return false;
		is_heard = true;
	}
	return is_heard;
}

bool counts_its_messages(const struct hearing *hearing, const struct witness *answerer,
			 const struct witness *asker)
{
	u32 next = 0, messages = 0, base = 0, expected = hearing->events[asker->indexes[0]].psn;
	bool has_base = false, has_moved = false;

	for (u32 i = 0; i < MIN(answerer->count, MOST_RESPONSES); i++) {
		const struct event *response = &hearing->events[answerer->indexes[i]];

		if (!event_acknowledges(response) || response->operation == OPERATION_READ ||
		    hwcnt_psn_distance(response->psn, expected) < 0)
			continue;
		for (; next < asker->count && hwcnt_psn_distance(response->psn, expected) >= 0;
		     next++) {
			const struct event *request = &hearing->events[asker->indexes[next]];

			if (request->operation == OPERATION_READ)
				return has_moved;
			if (hwcnt_psn_distance(request->psn, expected))
				continue;
			expected++;
			messages += !!(request->place & PLACE_LAST);
		}
		if (hwcnt_psn_distance(response->psn + 1, expected))
			break;
		if (has_base && (response->word - messages - base) & MSN_MASK)
			return false;
		has_moved |= has_base && messages;
		if (!has_base) {
			base = response->word;
			messages = 0;
		}
		has_base = true;
	}
	return has_moved;
}
