/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the waiting events say of the unpaired ends between two addresses. */
#ifndef CONNECTIONS_EVENT_LIST_H
#define CONNECTIONS_EVENT_LIST_H

#include "streams.h"

/* An end's requests, or its responses. They are indexes of the events, in their order. */
struct event_list {
	struct end *end;
	const u32 *indexes;
	u32 count;
};

struct pairing_group {
	const struct event *events;
	struct memory *memory;
	struct event_list *requesters; /* all go one way */
	u32 requester_count;
	struct event_list *responders; /* and these the other */
	u32 responder_count;
};

/* How many requests in a row a capture is believed to miss. */
#define CAPTURE_SLACK 256

/*
 * Whether each of @responder's responses could be to a request that @requester had sent by then.
 * With @slack, to one of so many more that the capture may have missed.
 */
bool could_answer(const struct pairing_group *group, const struct event_list *responder,
		  const struct event_list *requester, u32 slack);
/* As a responder does that expects another PSN than the requester has started with. */
bool insists_on_one_psn(const struct pairing_group *group, const struct event_list *responder);
/* Whether the responses count as many messages as @requester sent. False if they count none. */
bool counts_its_messages(const struct pairing_group *group, const struct event_list *responder,
			 const struct event_list *requester);

#endif
