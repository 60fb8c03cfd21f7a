// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdint.h>
#include <string.h>
#include <sys/param.h>

#include "causes.h"

#define NS_PER_MS 1000000ull
/*
 * A NAK that passes the capture point can still be lost. A rewind is taken to be a timeout's if it
 * comes much later than others have, or with none to compare, later than any path delays a NAK.
 */
#define SLOWER_THAN_QUICKEST 16
#define ALWAYS_PROMPT_NS (15 * NS_PER_MS)
#define LONGEST_PATH_NS (40 * NS_PER_MS)

static bool is_not_ready(const struct nak *nak)
{
	return nak->syndrome < SYNDROME_RESERVED;
}

/* The codes go 10, 20, 30, 40, 60, 80 microseconds and so on, and 0 is the longest. */
static u64 wait_ns(const struct nak *nak)
{
	u32 code = nak->syndrome & 0x1f ?: 32;

	if (!is_not_ready(nak))
		return 0;
	return code == 1 ? 10000 : (code & 1 ? 15000ull : 10000ull) << code / 2;
}

static void forget_oldest(struct causes *causes, u32 count)
{
	causes->count -= count;
	memmove(causes->naks, causes->naks + count, causes->count * sizeof(struct nak));
}

void causes_add_nak(struct causes *causes, struct nak nak)
{
	struct nak *last = causes->count ? &causes->naks[causes->count - 1] : NULL;

	/* The requests behind a refused one draw a sequence NAK, which is no loss. */
	if (last && last->psn == nak.psn && is_not_ready(last) && !is_not_ready(&nak))
		return;
	if (last && last->psn == nak.psn && is_not_ready(last) == is_not_ready(&nak))
		causes->count--;
	if (causes->count == PENDING_NAKS)
		forget_oldest(causes, 1);
	causes->naks[causes->count++] = nak;
}

bool causes_name_from(const struct causes *causes, s64 psn)
{
	for (u32 i = 0; i < causes->count; i++)
		if (causes->naks[i].psn >= psn)
			return true;
	return false;
}

u64 causes_prompt_ns(const struct causes *causes)
{
	u64 quickest = causes->quickest_ns;

	if (!quickest)
		return LONGEST_PATH_NS;
	return MAX(ALWAYS_PROMPT_NS,
		   MIN(SLOWER_THAN_QUICKEST * quickest, quickest + LONGEST_PATH_NS));
}

static bool is_prompt(struct causes *causes, const struct nak *nak, const struct rewind *rewind)
{
	u64 delay = rewind->time_ns - MIN(nak->time_ns, rewind->time_ns);

	if (is_not_ready(nak))
		return delay <= 2 * wait_ns(nak) + LONGEST_PATH_NS;
	if (delay > causes_prompt_ns(causes) && rewind->silence_ns >= delay / 4)
		return false;
	causes->quickest_ns = MIN(causes->quickest_ns ?: UINT64_MAX, delay + 1);
	return true;
}

/* How far the rewind is from when this NAK would have caused it. */
static u64 misfit_ns(const struct causes *causes, const struct nak *nak,
		     const struct rewind *rewind)
{
	u64 due_ns = nak->time_ns + wait_ns(nak) + causes->quickest_ns;

	return MAX(due_ns, rewind->time_ns) - MIN(due_ns, rewind->time_ns);
}

/* A requester ignores a NAK that asks for what it is about to do, or that it cannot yet act on. */
static bool is_superseded(const struct causes *causes, const struct nak *nak,
			  const struct rewind *rewind)
{
	u64 best_ns = misfit_ns(causes, nak, rewind);

	for (const struct nak *later = nak + 1; later < causes->naks + causes->count; later++) {
		u64 ns = misfit_ns(causes, later, rewind);

		if (is_not_ready(later) == is_not_ready(nak) || later->psn > rewind->psn ||
		    ns >= best_ns)
			continue;
		/* Until the path's delay is known, it could pass for the wait after an RNR NAK. */
		if (!is_not_ready(later) || causes->quickest_ns || ns < wait_ns(later) / 4)
			return true;
	}
	return false;
}

enum rewind_cause causes_explain(struct causes *causes, const struct rewind *rewind,
				 s64 acknowledged)
{
	enum rewind_cause cause = CAUSE_TIMEOUT;
	u32 used = causes->count;

	/* A requester may go back to the start of a message, and its first resends can be lost. */
	for (u32 i = 0; i < causes->count; i++) {
		const struct nak *nak = &causes->naks[i];

		if (rewind->psn > nak->psn && acknowledged > nak->psn &&
		    ((rewind->is_read && rewind->is_overtaken) ||
		     rewind->time_ns > nak->time_ns + NS_PER_MS))
			continue;
		/* That read has arrived since, and the start of its response has not. */
		if (rewind->is_read && rewind->is_unanswered && rewind->psn == nak->psn)
			continue;
		if (is_superseded(causes, nak, rewind) || !is_prompt(causes, nak, rewind))
			continue;
		/* The responder has done that read, so its response was lost. */
		if (rewind->is_read && rewind->psn < nak->psn) {
			cause = CAUSE_IMPLIED_NAK;
			break;
		}
		cause = is_not_ready(nak) ? CAUSE_RNR_NAK : CAUSE_SEQ_NAK;
		used = i + 1;
		break;
	}
	forget_oldest(causes, used);
	return cause;
}
