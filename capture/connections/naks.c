// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <sys/param.h>

#include "naks.h"

/* A responder that takes packets out of order asks for each missing one by itself. */
#define MOST_PENDING 32
/*
 * A NAK that passes the capture point can still be lost. A retransmission is a timeout's if it
 * comes much later than others have, or with none to compare, later than any path delays a NAK.
 */
#define SLOWER_THAN_QUICKEST 16
#define ALWAYS_PROMPT_NS (15 * NS_PER_MS)
#define LONGEST_PATH_NS (40 * NS_PER_MS)

static void erase(struct naks *naks, u32 index)
{
	memmove(naks->pending.items + index, naks->pending.items + index + 1,
		(--naks->pending.count - index) * sizeof(struct nak));
}

u64 naks_reaction_limit_ns(const struct naks *naks)
{
	u64 quickest = naks->quickest_ns;

	if (!quickest)
		return LONGEST_PATH_NS;
	return MAX(ALWAYS_PROMPT_NS,
		   MIN(SLOWER_THAN_QUICKEST * quickest, quickest + LONGEST_PATH_NS));
}

static bool is_recent(const struct naks *naks, const struct nak *nak, u64 time_ns)
{
	u64 delay = elapsed(nak->time_ns, time_ns);

	if (nak_is_rnr(nak))
		return delay <= 2 * hwcnt_rnr_wait_ns(nak->syndrome) + LONGEST_PATH_NS;
	return delay <= naks_reaction_limit_ns(naks);
}

/* The latest recent one for @psn, or NULL. */
static struct nak *find(const struct naks *naks, s64 psn, u64 time_ns)
{
	for (u32 i = naks->pending.count; i--;) {
		struct nak *nak = &naks->pending.items[i];

		if (nak->psn == psn && is_recent(naks, nak, time_ns))
			return nak;
	}
	return NULL;
}

bool naks_add(struct naks *naks, struct memory *memory, struct nak nak)
{
	struct nak *earlier = find(naks, nak.psn, nak.time_ns);

	if (!nak_is_rnr(&nak))
		naks->latest_ns = nak.time_ns;
	/* The requests behind one that got an RNR NAK can draw a sequence NAK, which is no loss. */
	if (earlier && (nak_is_rnr(earlier) || !nak_is_rnr(&nak))) {
		if (nak_is_rnr(earlier) == nak_is_rnr(&nak))
			*earlier = nak;
		return false;
	}
	if (naks->pending.count == MOST_PENDING)
		erase(naks, 0);
	if (MAKE_ROOM(memory, &naks->pending))
		naks->pending.items[naks->pending.count++] = nak;
	return true;
}

bool naks_ask_for(const struct naks *naks, s64 psn, u64 time_ns)
{
	return find(naks, psn, time_ns);
}

void naks_postpone(struct naks *naks, s64 psn, u64 time_ns)
{
	for (u32 i = 0; i < naks->pending.count; i++) {
		struct nak *nak = &naks->pending.items[i];

		if (nak->psn == psn && !nak_is_rnr(nak) && !is_recent(naks, nak, time_ns))
			nak->time_ns = time_ns - naks_reaction_limit_ns(naks);
	}
}

/* The first resends can be lost before the capture point, and some requesters go further back. */
static struct nak *find_any(const struct naks *naks, u64 time_ns)
{
	for (u32 i = naks->pending.count; i--;)
		if (is_recent(naks, &naks->pending.items[i], time_ns))
			return &naks->pending.items[i];
	return NULL;
}

bool naks_take(struct naks *naks, s64 psn, u64 time_ns, struct nak *taken)
{
	const struct nak *nak = find(naks, psn, time_ns);

	if (!nak)
		nak = find_any(naks, time_ns);
	if (!nak) {
		naks->pending.count = 0;
		return false;
	}
	*taken = *nak;
	/* Earlier NAKs for lower PSNs have been overtaken by this one. */
	for (u32 i = nak - naks->pending.items + 1; i--;)
		if (naks->pending.items[i].psn <= taken->psn)
			erase(naks, i);
	if (!nak_is_rnr(taken) &&
	    (!naks->quickest_ns || elapsed(taken->time_ns, time_ns) < naks->quickest_ns))
		naks->quickest_ns = elapsed(taken->time_ns, time_ns) + 1;
	return true;
}
