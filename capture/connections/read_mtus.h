/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Finds ends that disagree on the path MTU, from their reads. No NAK says so. But the requester
 * leaves a PSN for each response that it expects, and the responses have the responder's size.
 * Empty when zeroed.
 */
#ifndef CONNECTIONS_READ_MTUS_H
#define CONNECTIONS_READ_MTUS_H

#include "event.h"

#define PATH_MTUS 5

/* The requests that follow a read at another distance than one path MTU gives. */
struct misfits {
	s64 first_psn;
	u32 count;
};

struct read_mtus {
	s64 above; /* 1 + the PSN of the highest read, or of the request after it */
	u32 read_length; /* of that request, or 0 if it is no read */
	u32 largest_response;
	bool fills_mtu; /* some response does */
	struct misfits misfits[PATH_MTUS]; /* from the smallest path MTU up */
};

void read_mtus_note_request(struct read_mtus *mtus, const struct event *request, s64 psn);
/* For a response to a read. */
void read_mtus_note_response(struct read_mtus *mtus, const struct event *response);
enum mtu_mismatch read_mtus_compare(const struct read_mtus *mtus, s64 acknowledged, bool has_naks);

#endif
