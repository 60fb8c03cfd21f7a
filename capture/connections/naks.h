/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The NAKs that a requester has not acted on yet. Empty when zeroed. */
#ifndef CONNECTIONS_NAKS_H
#define CONNECTIONS_NAKS_H

#include "context.h"
#include "event.h"

struct nak {
	s64 psn;
	u64 time_ns;
	u8 syndrome;
};

struct naks {
	LIST_OF(struct nak) pending; /* the oldest first */
	u64 quickest_ns; /* from a sequence NAK to its retransmission, or 0 */
	u64 latest_ns; /* of the latest sequence NAK, even if it has been taken out, or 0 */
};

static inline bool nak_is_rnr(const struct nak *nak)
{
	return nak->syndrome < HWCNT_SYNDROME_RESERVED;
}

/* Returns false if it only repeats one that is pending. */
bool naks_add(struct naks *naks, struct memory *memory, struct nak nak);
/* Whether a retransmission of @psn at @time_ns would answer a NAK for that very PSN. */
bool naks_ask_for(const struct naks *naks, s64 psn, u64 time_ns);
/* Has a pending sequence NAK for @psn reach the requester only at @time_ns. */
void naks_postpone(struct naks *naks, s64 psn, u64 time_ns);
/* Takes out the NAK that explains a retransmission from @psn. Returns false if none does. */
bool naks_take(struct naks *naks, s64 psn, u64 time_ns, struct nak *taken);
/* How soon a requester acts on a response that has reached it. */
u64 naks_reaction_limit_ns(const struct naks *naks);

#endif
