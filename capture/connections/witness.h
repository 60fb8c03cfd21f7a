/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the waiting events say of the unpaired ends between two addresses. */
#ifndef CONNECTIONS_WITNESS_H
#define CONNECTIONS_WITNESS_H

#include "streams.h"

/* An end's requests, or its responses. They are indexes of the events, in their order. */
struct witness {
	struct end *end;
	const u32 *indexes;
	u32 count;
};

struct hearing {
	const struct event *events;
	struct memory *memory;
	struct witness *askers; /* all go one way */
	u32 asker_count;
	struct witness *answerers; /* and these the other */
	u32 answerer_count;
};

#define CAPTURE_SLACK 256

/*
 * Whether each of @answerer's responses could be to a request that @asker had sent by then.
 * With @slack, to one of so many more that the capture may have missed.
 */
bool could_answer(const struct hearing *hearing, const struct witness *answerer,
		  const struct witness *asker, u32 slack);
/* Whether the responses count as many messages as @asker sent. False if they count none. */
bool counts_its_messages(const struct hearing *hearing, const struct witness *answerer,
			 const struct witness *asker);

#endif
