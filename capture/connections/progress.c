// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <sys/param.h>

#include "progress.h"

/* A capture that misses more in a row than this is not believed to have. */
#define MOST_MISSED 256

void progress_start(struct progress *progress)
{
	for (int class = 0; class < SIZE_CLASSES; class ++)
		progress->first_of_class[class] = NO_PSN;
	progress->first_full = NO_PSN;
}

void progress_note_request(struct progress *progress, const struct sequence *sequence,
			   const struct event *request, s64 psn)
{
	/* A read's large packets are its responses. */
	u32 size = MIN(event_bytes(request),
		       sequence->path_mtu ? sequence->path_mtu : HWCNT_MAX_PATH_MTU);

	if (progress->first_full == NO_PSN && event_fills_mtu(request))
		progress->first_full = psn;
	for (int class = 0; class < SIZE_CLASSES && size > (u32)HWCNT_MIN_PATH_MTU << class;
	     class ++) {
		if (progress->first_of_class[class] != NO_PSN)
			continue;
		progress->first_of_class[class] = psn;
		progress->first_size[class] = size;
		progress->is_first_a_read[class] = request->operation == OPERATION_READ;
	}
}

/* Timers are not exact, and an adaptive one nearly doubles. */
static bool are_similar(u64 a_ns, u64 b_ns)
{
	return MAX(a_ns, b_ns) - MIN(a_ns, b_ns) <= MIN(a_ns, b_ns) / 4;
}

void progress_note_retry(struct progress *progress, enum rewind_cause cause, s64 psn, u64 sent_ns,
			 u64 time_ns)
{
	struct retries *retries = &progress->retries;
	bool is_timer = cause == CAUSE_TIMEOUT || cause == CAUSE_UNEXPLAINED;
	u64 interval_ns;

	if (cause == CAUSE_RNR_NAK || psn != progress->retried_psn || !retries->count)
		*retries = (struct retries){ .last_ns = sent_ns };
	if (cause == CAUSE_RNR_NAK)
		return;
	interval_ns = elapsed(retries->last_ns, time_ns);
	if (is_timer && retries->at_one_interval && are_similar(interval_ns, retries->interval_ns))
		retries->at_one_interval++;
	else
		retries->at_one_interval = is_timer;
	progress->retried_psn = psn;
	retries->count++;
	retries->last_ns = time_ns;
	retries->interval_ns = interval_ns;
	retries->is_answered = false;
}

void progress_note_response(struct progress *progress, const struct sequence *sequence,
			    const struct event *response, s64 psn)
{
	u8 syndrome = event_syndrome(response);
	bool is_read = response->operation == OPERATION_READ;

	progress->has_stray =
		!is_read && (psn < sequence->lowest ||
			     psn >= sequence->next + (syndrome == HWCNT_SYNDROME_SEQUENCE));
	progress->is_stray_nak = syndrome == HWCNT_SYNDROME_SEQUENCE;
	progress->stray_psn = response->psn;
	progress->has_answer |= !progress->has_stray;
	if (syndrome > HWCNT_SYNDROME_SEQUENCE) {
		progress->fatal_nak = syndrome;
		progress->refused_psn = psn;
	}
	if (psn > progress->retried_psn ||
	    (psn == progress->retried_psn && syndrome != HWCNT_SYNDROME_SEQUENCE))
		progress->retries.is_answered = true;
}

/* Whether the responder asks for the start of a message whose later packets have arrived. */
static bool lacks_first_packet(const struct progress *progress, const struct sequence *sequence)
{
	return progress->has_stray && progress->is_stray_nak &&
	       !(sequence->lowest_place & PLACE_FIRST);
}

/* A responder that expects another PSN asks for it, or takes the requests for duplicates. */
static bool disagrees_on_first_psn(const struct progress *progress, const struct sequence *sequence)
{
	s64 psn = sequence_extend(sequence, progress->stray_psn);

	if (!progress->has_stray || progress->has_answer || progress->fatal_nak ||
	    lacks_first_packet(progress, sequence))
		return false;
	return progress->is_stray_nak || progress->retries.count ||
	       psn > sequence->next + MOST_MISSED || psn < sequence->lowest - HWCNT_PSN_WINDOW;
}

void progress_describe(const struct progress *progress, const struct sequence *sequence,
		       s64 acknowledged, struct connection *connection)
{
	s64 stuck = MAX(progress->retried_psn, acknowledged);
	struct obstacle *obstacle = &connection->obstacle;

	if (progress->fatal_nak)
		stuck = progress->refused_psn;
	else if (progress->retries.is_answered)
		stuck = progress->retried_psn;
	connection->retries = progress->retries;
	connection->fatal_nak = progress->fatal_nak;
	*obstacle = (struct obstacle){
		.first_psn = sequence->lowest & HWCNT_PSN_MASK,
		.expected_psn = (progress->stray_psn + !progress->is_stray_nak) & HWCNT_PSN_MASK,
		.is_first_request = stuck == sequence->lowest,
		.is_first_full = stuck == progress->first_full,
		.is_missing = lacks_first_packet(progress, sequence) ||
			      (progress->has_answer && acknowledged < sequence->next &&
			       sequence_lacks(sequence, acknowledged)),
		.has_other_first_psn = disagrees_on_first_psn(progress, sequence),
	};
	for (int class = SIZE_CLASSES; class --;) {
		if (progress->first_of_class[class] != stuck)
			continue;
		/* If it is answered it has arrived, and only a read's responses are large. */
		if (!progress->retries.is_answered || progress->is_first_a_read[class])
			obstacle->size = progress->first_size[class];
		obstacle->is_read = progress->is_first_a_read[class];
	}
}
