// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "presumptions.h"

#define MOST_REVOCABLE 64

static void commit(struct presumptions *presumptions, const struct presumption *presumption)
{
	u64 length = presumption->length, psns = presumption->psns.end - presumption->psns.start;

	if (presumptions->psns &&
	    length * (presumptions->psns - 1) >= presumptions->length * (psns - 1))
		return;
	presumptions->length = length;
	presumptions->psns = psns;
}

void presumptions_add(struct presumptions *presumptions, struct memory *memory, s64 start, s64 end,
		      u32 length, const struct event *next)
{
	const struct presumption added = { { start,
					     end,
					     { UNKNOWN_WORD, OPERATION_READ, false },
					     next->operation,
					     next->place },
					   length };

	if (length == UNKNOWN_WORD || end - start <= 1)
		return;
	if (presumptions->revocable.count < MOST_REVOCABLE &&
	    MAKE_ROOM(memory, &presumptions->revocable))
		presumptions->revocable.items[presumptions->revocable.count++] = added;
	else
		commit(presumptions, &added);
}

/* Takes out the one that has @psn after its first. */
static bool extract(struct presumptions *presumptions, s64 psn, struct presumption *found)
{
	for (u32 i = 0; i < presumptions->revocable.count; i++) {
		struct presumption *each = &presumptions->revocable.items[i];

		if (psn > each->psns.start && psn < each->psns.end) {
			*found = *each;
			*each = presumptions->revocable.items[--presumptions->revocable.count];
			return true;
		}
	}
	return false;
}

static bool asks_for_rest(const struct presumption *read, s64 psn, const struct event *request)
{
	if (request->operation != OPERATION_READ)
		return false;
	for (u64 mtu = HWCNT_MIN_PATH_MTU; mtu <= HWCNT_MAX_PATH_MTU; mtu *= 2)
		if (request->word + (psn - read->psns.start) * mtu == read->length)
			return true;
	return request->word == UNKNOWN_WORD;
}

void presumptions_test(struct presumptions *presumptions, struct memory *memory, s64 psn,
		       const struct event *request, struct holes *holes)
{
	struct presumption found;

	if (!extract(presumptions, psn, &found))
		return;
	if (asks_for_rest(&found, psn, request)) {
		commit(presumptions, &found);
		return;
	}
	found.psns.start = psn;
	holes_add(holes, memory, found.psns);
}

void presumptions_cut(struct presumptions *presumptions, struct memory *memory, s64 psn,
		      struct holes *holes)
{
	struct presumption found;

	if (!extract(presumptions, psn, &found))
		return;
	found.psns.start = psn;
	holes_add(holes, memory, found.psns);
}

bool presumptions_revoke(struct presumptions *presumptions, struct memory *memory, u32 path_mtu,
			 struct holes *holes)
{
	bool is_in_time = presumptions->psns <= hwcnt_read_psns(presumptions->length, path_mtu);

	for (u32 i = 0; i < presumptions->revocable.count; i++) {
		struct presumption *each = &presumptions->revocable.items[i];

		each->psns.start += hwcnt_read_psns(each->length, path_mtu);
		if (each->psns.start < each->psns.end)
			holes_add(holes, memory, each->psns);
	}
	free(presumptions->revocable.items);
	*presumptions = (struct presumptions){};
	return is_in_time;
}
