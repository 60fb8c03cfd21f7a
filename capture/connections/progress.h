/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Whether a requester is stuck at one PSN, and what is special about the request there. */
#ifndef CONNECTIONS_PROGRESS_H
#define CONNECTIONS_PROGRESS_H

#include "sequence.h"

/* Payloads above 256, 512, 1024 and 2048 bytes. */
#define SIZE_CLASSES 4

struct progress {
	s64 retried_psn;
	struct retries retries;
	s64 first_of_class[SIZE_CLASSES]; /* the PSN of the first request so large, or NO_PSN */
	u32 first_size[SIZE_CLASSES];
	bool is_first_a_read[SIZE_CLASSES];
	s64 first_full; /* the first that fills the path MTU, or NO_PSN */
	s64 refused_psn; /* with @fatal_nak */
	u32 stray_psn; /* of the latest response, if that was for a PSN that was not sent */
	u8 fatal_nak;
	bool has_stray;
	bool is_stray_nak;
	bool has_answer; /* for a PSN that was sent */
};

void progress_start(struct progress *progress);
/* For the first copy of each request. */
void progress_note_request(struct progress *progress, const struct sequence *sequence,
			   const struct event *request, s64 psn);
/* @sent_ns is when @psn was first sent. */
void progress_note_retry(struct progress *progress, enum rewind_cause cause, s64 psn, u64 sent_ns,
			 u64 time_ns);
void progress_note_response(struct progress *progress, const struct sequence *sequence,
			    const struct event *response, s64 psn);
void progress_describe(const struct progress *progress, const struct sequence *sequence,
		       s64 acknowledged, struct connection *connection);

#endif
