// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Failed changes of a QP's state. */
#include <errno.h>
#include <infiniband/verbs.h>
#include <string.h>

#include "rules.h"

static const struct remedy wrong_attribute = {
	"setup_failed", "application",
	"Correct that attribute, or the setting that it comes from. 'ibv_devinfo -v' lists the ports, their GIDs and the device's limits."
};
static const struct remedy unknown_attribute = {
	"setup_failed", "unknown",
	"Compare the attributes with what 'ibv_devinfo -v' lists, and read the kernel's log."
};
static const struct remedy unreachable = {
	"setup_failed", "unknown",
	"Check the GID indexes of both ends, and that the peer answers a ping from the address of this end's GID."
};

/* A QP that is being shut down may have got there already, or have lost its device. */
static bool is_shutdown(const struct qp_record *record)
{
	uint8_t to = record->failed_change.to;

	if (to == IBV_QPS_SQD)
		return record->identity.is_iwarp;
	return to == IBV_QPS_ERR || (to == IBV_QPS_RESET && record->failed_change.from != to);
}

bool has_failed_change(const struct qp_record *record)
{
	if (record->failed_change.error == EIO && record->device_failure.time)
		return false;
	return record->failed_change.error && !record->failed_change.has_recovered &&
	       !is_shutdown(record);
}

bool has_gone_on(const struct verbs_report *report, uint32_t pid, uint64_t time)
{
	for (size_t i = 0; i < report->qp_count; i++) {
		const struct qp_record *record = &report->qps[i].record;

		if (report->qps[i].pid != pid || has_failed_change(record))
			continue;
		if (record->created > time)
			return true;
		/* The flushes of a program that gives up are completions too. */
		if (record->stopped > time || failure_time(record))
			continue;
		if (record->send.last_completed > time || record->receive.last_completed > time)
			return true;
	}
	return false;
}

static bool is_unreachable(int error)
{
	return error == ETIMEDOUT || error == ENETUNREACH || error == EHOSTUNREACH;
}

/* Libraries find out what a device supports by trying it, on a QP that they then throw away. */
static bool may_be_trial(const struct verbs_report *report, const struct reported_qp *qp)
{
	const struct qp_record *record = &qp->record;
	const struct failed_change *change = &record->failed_change;

	if (change->from == IBV_QPS_RTS && change->to == IBV_QPS_RTS)
		return true;
	return !is_unreachable(change->error) && record->destroyed &&
	       has_gone_on(report, qp->pid, record->destroyed);
}

void judge_change(const struct evidence *evidence, const struct reported_qp *qp,
		  struct verdict *verdict)
{
	const struct failed_change *change = &qp->record.failed_change;

	if (!has_failed_change(&qp->record))
		return;
	begin_verdict(verdict, qp);
	verdict->error = change->error;
	verdict->weight = weigh_time(CLASS_FAILURE, evidence->report, change->time);
	verdict->severity = may_be_trial(evidence->report, qp) ? HWCNT_NOTE : HWCNT_CRITICAL;
	if (is_unreachable(change->error))
		verdict->remedy = &unreachable;
	else
		verdict->remedy = change->attribute[0] ? &wrong_attribute : &unknown_attribute;

	say(verdict, "ibv_modify_qp() from %s to %s failed %s (%s)", qp_state_name(change->from),
	    qp_state_name(change->to), describe_moment(evidence->report, change->time).chars,
	    strerror(change->error));
	if (change->attribute[0])
		say(verdict, "; at fault is %s", change->attribute);
	if (change->reason[0])
		say(verdict, ": %s", change->reason);
	else if (!change->attribute[0])
		say(verdict, "; hwcnt cannot tell which attribute is at fault");
	if (verdict->severity == HWCNT_NOTE)
		say(verdict, "; the program may only have tried whether that works");
}
