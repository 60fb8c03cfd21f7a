/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Tells why a requester has gone back, from the NAKs that it was sent. Empty when zeroed. */
#ifndef CONNECTIONS_CAUSES_H
#define CONNECTIONS_CAUSES_H

#include "event.h"

#define PENDING_NAKS 4

struct nak {
	s64 psn;
	u64 time_ns;
	u8 syndrome;
};

struct causes {
	struct nak naks[PENDING_NAKS]; /* that no rewind has followed, the oldest first */
	u32 count;
	u64 quickest_ns; /* from a sequence NAK to its rewind, or 0 */
};

struct rewind {
	s64 psn;
	u64 time_ns;
	u64 silence_ns; /* since the request before */
	bool is_read;
	bool is_overtaken; /* a later PSN has been answered in this pass */
	bool is_unanswered; /* and a read's response is missing before that */
};

void causes_add_nak(struct causes *causes, struct nak nak);
/* Whether a NAK that no rewind has followed names @psn, or a later one. */
bool causes_name_from(const struct causes *causes, s64 psn);
/* How soon after a response the requester has acted on it, if it got it. */
u64 causes_prompt_ns(const struct causes *causes);
/* Uses up the NAK that explains @rewind. Gives CAUSE_TIMEOUT if none does. */
enum rewind_cause causes_explain(struct causes *causes, const struct rewind *rewind,
				 s64 acknowledged);

#endif
