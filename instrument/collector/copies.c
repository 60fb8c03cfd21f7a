// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>
#include <sys/param.h>

#include "copies.h"

/* The PCI and IEEE numbers of the vendors whose providers give a program the queues' addresses. */
static const uint32_t direct_vendors[] = {
	0x02c9, 0x15b3, /* mlx4 and mlx5 */
	0x1414, /* mana */
	0x14e4, /* bnxt_re */
	0x1d0f, /* efa */
	0x1dd8, /* ionic */
};

/* A program's name is any bytes, while JSON must be UTF-8. */
static void clean_text(char *text, size_t size)
{
	text[size - 1] = '\0';
	for (; *text; text++)
		if ((unsigned char)*text > 0x7f)
			*text = '?';
}

#define CLEAN_TEXT(text) clean_text(text, sizeof(text))

static void clean_flag(bool *flag)
{
	*flag = *(const unsigned char *)flag != 0;
}

static void clean_request(struct request *request)
{
	if (request->operation >= OPERATIONS)
		request->operation = OPERATION_OTHER;
	clean_flag(&request->is_signalled);
}

static void clean_failure(struct failure *failure)
{
	if (failure->queue > FAILED_IN_EITHER)
		failure->queue = FAILED_IN_EITHER;
	clean_flag(&failure->is_request_known);
	clean_request(&failure->request);
}

static void clean_qp(struct qp_record *record)
{
	record->gaps &= UINT8_MAX;
	if (record->device_failure.sign > DEVICE_WAS_REMOVED)
		record->device_failure.sign = DEVICE_WAS_REMOVED;
	CLEAN_TEXT(record->identity.device);
	CLEAN_TEXT(record->failed_change.attribute);
	CLEAN_TEXT(record->failed_change.reason);
	clean_flag(&record->identity.is_iwarp);
	clean_flag(&record->identity.has_srq);
	clean_flag(&record->failed_change.has_recovered);
	clean_flag(&record->longest_wait.ended_in_event);
	clean_flag(&record->longest_wait.was_flushed);
	clean_flag(&record->was_left_empty);
	clean_request(&record->send.first_signalled);
	clean_request(&record->send.next_signalled);
	clean_request(&record->receive.first_signalled);
	clean_request(&record->receive.next_signalled);
	clean_request(&record->longest_wait.request);
	clean_failure(&record->first_error);
	clean_failure(&record->first_flush);
}

void copy_process(const struct process_record *shared, struct reported_process *process)
{
	struct process_record *record = &process->record;

	memcpy(record, shared, sizeof(*record));
	CLEAN_TEXT(record->command);
	CLEAN_TEXT(record->first_failed_registration.device);
	CLEAN_TEXT(record->event_device);
	clean_flag(&record->first_failed_registration.exceeds_limit);
	clean_flag(&record->first_failed_registration.has_recovered);
}

static bool may_bypass_calls(const struct qp_record *record)
{
	if (record->gaps || record->send.posted || record->receive.posted || record->errors ||
	    record->flushed || record->tallies[OPERATION_RECEIVE].messages)
		return false;
	for (size_t i = 0; i < sizeof(direct_vendors) / sizeof(*direct_vendors); i++)
		if (record->identity.vendor_id == direct_vendors[i])
			return true;
	return false;
}

static struct cq_record copy_cq(struct area *area, uint32_t index)
{
	const struct cq_record *cq = area_get(area, POOL_CQS, index);

	if (cq && record_get_state(&cq->head) == RECORD_OPEN)
		return *cq;
	return (struct cq_record){};
}

/* The program may have destroyed them meanwhile, and a CQ's record may be another's by now. */
static void copy_cqs(struct area *area, const struct qp_record *shared, struct reported_qp *qp)
{
	qp->send_cq = copy_cq(area, RECORD_GET(shared->send_cq));
	qp->receive_cq = copy_cq(area, RECORD_GET(shared->receive_cq));
	if (record_get_state(&shared->head) == RECORD_CLOSED) {
		qp->send_cq = shared->send_cq_at_end;
		qp->receive_cq = (struct cq_record){};
	}
}

void copy_qp(struct area *area, const struct qp_record *shared, uint64_t now,
	     struct reported_qp *qp)
{
	struct qp_record *record = &qp->record;
	const struct process_record *process;

	memset(qp, 0, sizeof(*qp));
	/* First, or a poll that came later would seem to have missed an outstanding request. */
	copy_cqs(area, shared, qp);
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	memcpy(record, shared, sizeof(*record));
	clean_qp(record);
	if (may_bypass_calls(record))
		record->gaps |= GAP_NO_CALLS;
	qp->end = record->destroyed ?: now;
	qp->has_ended = record->destroyed;
	if (!record->activity.time || record->activity.count != count_activity(record))
		record->activity.time = now;

	process = area_get(area, POOL_PROCESSES, record->head.process);
	if (!process)
		return;
	qp->process_active = MAX(process->last_active, record->activity.time);
	qp->pid = process->pid;
	memcpy(qp->command, process->command, sizeof(qp->command));
	CLEAN_TEXT(qp->command);
}
