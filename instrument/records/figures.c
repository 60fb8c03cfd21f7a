// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "figures.h"

#define NO_COMPLETIONS (GAP_DIRECT_QUEUES | GAP_NO_QP_NUMBERS | GAP_LATE_RECORD | GAP_NO_CALLS)
#define UNSEEN (NO_COMPLETIONS | GAP_LOST_REQUESTS)
#define TALLY(operation, unit) offsetof(struct qp_record, tallies[OPERATION_##operation].unit)

const struct qp_counter qp_counters[QP_COUNTERS] = {
	{ "send_messages", TALLY(SEND, messages), UNSEEN },
	{ "send_bytes", TALLY(SEND, bytes), UNSEEN },
	{ "write_messages", TALLY(WRITE, messages), UNSEEN },
	{ "write_bytes", TALLY(WRITE, bytes), UNSEEN },
	{ "read_messages", TALLY(READ, messages), UNSEEN },
	{ "read_bytes", TALLY(READ, bytes), UNSEEN },
	{ "receive_messages", TALLY(RECEIVE, messages), UNSEEN },
	{ "receive_bytes", TALLY(RECEIVE, bytes), UNSEEN | GAP_NO_RECEIVE_LENGTHS },
	{ "atomic_messages", TALLY(ATOMIC, messages), UNSEEN },
	{ "errors", offsetof(struct qp_record, errors), NO_COMPLETIONS },
	{ "flushed", offsetof(struct qp_record, flushed), NO_COMPLETIONS },
};

uint64_t count_activity(const struct qp_record *record)
{
	return RECORD_GET(record->send.posted) + RECORD_GET(record->send.retired) +
	       RECORD_GET(record->receive.posted) +
	       RECORD_GET(record->tallies[OPERATION_RECEIVE].messages);
}

static uint64_t posted_since(const struct queue_record *queue, uint64_t position)
{
	return queue->posted > position ? queue->posted - position : 0;
}

uint64_t queue_outstanding(const struct queue_record *queue)
{
	return posted_since(queue, queue->retired);
}

uint64_t queue_unconfirmed(const struct queue_record *queue)
{
	if (queue->signalled_end > queue->retired)
		return posted_since(queue, queue->signalled_end);
	return queue_outstanding(queue);
}

bool queue_oldest(const struct queue_record *queue, struct request *oldest)
{
	if (queue->signalled_end <= queue->retired)
		return false;
	if (queue->next_signalled.is_signalled) {
		*oldest = queue->next_signalled;
	} else if (queue->first_signalled_position >= queue->retired) {
		*oldest = queue->first_signalled;
	} else {
		/*
		 * It was posted during the last completion, and each thread left it to the other.
		 */
		*oldest = (struct request){ .posted = queue->last_completed };
	}
	return true;
}
