// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <sys/param.h>

#include "event_list.h"

/* More would cost time, and tell little more. */
#define MOST_RESPONSES 256

/* The most PSNs that a request can take, less one. */
static u32 reach_of(const struct event *request)
{
	if (request->operation != OPERATION_READ || !request->word)
		return 0;
	return MIN((request->word - 1) / HWCNT_MIN_PATH_MTU, HWCNT_PSN_MASK / 4);
}

bool could_answer(const struct pairing_group *group, const struct event_list *responder,
		  const struct event_list *requester, u32 slack)
{
	/* Before these events, it has sent all that has been followed. */
	const struct requester *past = requester->end->requester;
	u32 first = group->events[requester->indexes[0]].psn, next = 0;
	s64 highest = past ? hwcnt_psn_distance((u32)past->sequence.next - 1, first) : -1;
	bool has_read = past, has_match = false;

	for (u32 i = 0; i < MIN(responder->count, MOST_RESPONSES); i++) {
		const struct event *response = &group->events[responder->indexes[i]];
		s32 psn = hwcnt_psn_distance(response->psn, first);

		for (; next < requester->count && requester->indexes[next] < responder->indexes[i];
		     next++) {
			const struct event *request = &group->events[requester->indexes[next]];

			highest = MAX(highest, hwcnt_psn_distance(request->psn, first) +
						       (s64)reach_of(request));
			has_read |= request->operation == OPERATION_READ;
		}
		/*
		 * It may answer what was sent before the capture began, or was lost on the way
		 * here.
		 */
		if (psn < 0 && psn >= -HWCNT_PSN_WINDOW) {
			has_match |= next && !event_acknowledges(response);
			continue;
		}
		/* The next request shows that the capture has missed this one. */
		if (psn > highest && psn <= highest + CAPTURE_SLACK && next &&
		    next < requester->count &&
		    hwcnt_psn_distance(group->events[requester->indexes[next]].psn, first) > psn)
			continue;
		if (psn < 0 || psn > highest + slack ||
		    (response->operation == OPERATION_READ && !has_read && !slack))
			return false;
		has_match = true;
	}
	return has_match;
}

bool insists_on_one_psn(const struct pairing_group *group, const struct event_list *responder)
{
	const struct event *first = &group->events[responder->indexes[0]];

	for (u32 i = 1; i < MIN(responder->count, MOST_RESPONSES); i++)
		if (group->events[responder->indexes[i]].psn != first->psn)
			return false;
	return responder->count > 1 || event_syndrome(first) == HWCNT_SYNDROME_SEQUENCE;
}

bool counts_its_messages(const struct pairing_group *group, const struct event_list *responder,
			 const struct event_list *requester)
{
	u32 next = 0, messages = 0, base = 0, expected = group->events[requester->indexes[0]].psn;
	bool has_base = false, has_moved = false;

	for (u32 i = 0; i < MIN(responder->count, MOST_RESPONSES); i++) {
		const struct event *response = &group->events[responder->indexes[i]];

		if (!event_acknowledges(response) || response->operation == OPERATION_READ ||
		    hwcnt_psn_distance(response->psn, expected) < 0)
			continue;
		for (; next < requester->count && hwcnt_psn_distance(response->psn, expected) >= 0;
		     next++) {
			const struct event *request = &group->events[requester->indexes[next]];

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
