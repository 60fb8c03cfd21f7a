// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Keeps this process's records in the memory that "hwcnt stat --verbs" reads. */
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "hwcnt_run_file.h"
#include "preload.h"
#include "records/area.h"

/* All under tracking_lock(). */
static struct area area;
static struct process_record *process;
static uint32_t process_index;
static unsigned int process_generation;

__attribute__((constructor)) static void keep_variable(void)
{
	run_keep_variable(HWCNT_ENV_RECORDS);
}

static int open_file(void)
{
	return run_file_open(HWCNT_ENV_RECORDS);
}

struct process_record *get_process_record(void)
{
	if (process && process_generation == tracking_generation)
		return process;
	process_generation = tracking_generation;
	process = area.header ? area_take(&area, POOL_PROCESSES, &process_index) : NULL;
	if (!process)
		return NULL;
	if (!area_hold_process(&area, process_index)) {
		area_free(&area, POOL_PROCESSES, process_index);
		__atomic_fetch_add(&area.header->refused[POOL_PROCESSES], 1, __ATOMIC_RELAXED);
		process = NULL;
		return NULL;
	}
	process->head.process = process_index;
	process->pid = getpid();
	snprintf(process->command, sizeof(process->command), "%s", program_invocation_short_name);
	record_set_state(&process->head, RECORD_OPEN);
	return process;
}

static void *take_record(enum pool pool, uint32_t *index)
{
	struct record_head *head = get_process_record() ? area_take(&area, pool, index) : NULL;

	if (head)
		head->process = process_index;
	return head;
}

static struct cq_record *open_cq(struct tracked_cq *cq)
{
	struct cq_record *record = take_record(POOL_CQS, &cq->record_index);

	if (record)
		record_set_state(&record->head, RECORD_OPEN);
	else
		cq->record_index = NO_RECORD;
	return record;
}

static void close_cq(struct tracked_cq *cq)
{
	area_free(&area, POOL_CQS, cq->record_index);
}

static void identify(struct qp_identity *identity, const struct tracked_qp *qp)
{
	const struct ibv_device *device = qp->context->ibv->device;

	snprintf(identity->device, sizeof(identity->device), "%s", device->name);
	identity->vendor_id = watched(qp->context)->vendor_id;
	identity->number = qp->number;
	identity->type = qp->type;
	identity->is_iwarp = device->transport_type == IBV_TRANSPORT_IWARP;
	identity->has_srq = qp->has_srq;
}

static struct qp_record *open_qp(struct tracked_qp *qp)
{
	const struct qp_record *parents = qp->record;
	struct qp_record *record = take_record(POOL_QPS, &qp->record_index);

	if (!record)
		return NULL;
	/* The parent may have destroyed its QP since, and the record may be another's by now. */
	if (parents && parents->created == qp->created) {
		record->identity = parents->identity;
		record->gaps = parents->gaps;
		record->state = parents->state;
		record->send.depth = parents->send.depth;
		record->receive.depth = parents->receive.depth;
	}
	identify(&record->identity, qp);
	qp->created = read_ticks(qp->clock);
	record->created = qp->created;
	record->send_cq = qp->send_cq ? qp->send_cq->record_index : NO_RECORD;
	record->receive_cq = qp->receive_cq ? qp->receive_cq->record_index : NO_RECORD;
	record_set_state(&record->head, RECORD_OPEN);
	return record;
}

static void close_qp(struct tracked_qp *qp)
{
	struct qp_record *record = qp->record;

	if (qp->send_cq) {
		const struct cq_record *cq = qp->send_cq->record;

		record->send_cq_at_end.last_empty = RECORD_GET(cq->last_empty);
		record->send_cq_at_end.last_drained = RECORD_GET(cq->last_drained);
		record->send_cq_at_end.last_armed = RECORD_GET(cq->last_armed);
		record->send_cq_at_end.last_event = RECORD_GET(cq->last_event);
	}
	if (!record->destroyed)
		record->destroyed = read_ticks(qp->clock);
	record_set_state(&record->head, RECORD_CLOSED);
}

bool start_recorder(struct recorder *recorder)
{
	bool has_area;

	tracking_lock();
	has_area = area.header;
	if (!has_area && area_map(&area, open_file)) {
		has_area = true;
		recorder->clock = area.header->clock == RECORD_CLOCK_TSC ? RECORD_CLOCK_TSC :
									   RECORD_CLOCK_MONOTONIC;
		recorder->open_qp = open_qp;
		recorder->close_qp = close_qp;
		recorder->open_cq = open_cq;
		recorder->close_cq = close_cq;
		recorder->is_shared = true;
	}
	tracking_unlock();
	return has_area;
}
