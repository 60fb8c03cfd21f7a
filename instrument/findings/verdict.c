// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <inttypes.h>
#include <string.h>

#include "verdict.h"

#define CLASS_SHIFT 60
#define LONGEST_NS ((UINT64_C(1) << CLASS_SHIFT) - 1)

uint64_t weigh_duration(enum trouble_class class, uint64_t ns)
{
	return (uint64_t) class << CLASS_SHIFT | (ns < LONGEST_NS ? ns : LONGEST_NS);
}

/* In ticks, since the estimate of their rate changes during a run. */
uint64_t weigh_time(enum trouble_class class, const struct verbs_report *report, uint64_t time)
{
	return weigh_duration(class, time > report->start ? time - report->start : 0) ^ LONGEST_NS;
}

void say(struct verdict *verdict, const char *format, ...)
{
	size_t length = strlen(verdict->text);
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(verdict->text + length, sizeof(verdict->text) - length, format, arguments);
	va_end(arguments);
}

void begin_verdict(struct verdict *verdict, const struct reported_qp *qp)
{
	verdict->qp = qp;
	verdict->device = qp->record.identity.device;
	say(verdict, "on QP %u of %s (%s, pid %u), ", qp->record.identity.number, verdict->device,
	    qp->command, qp->pid);
}

struct phrase describe_peer(const char *preposition, const struct qp_identity *identity)
{
	char address[ADDRESS_SIZE];

	if (!format_gid_or_lid(identity->peer_address, identity->peer_lid, address)) {
		if (!identity->peer_qp)
			return (struct phrase){ "" };
		return phrase_format(" %s QP %u", preposition, identity->peer_qp);
	}
	if (!identity->peer_qp)
		return phrase_format(" %s %s", preposition, address);
	return phrase_format(" %s %s QP %u", preposition, address, identity->peer_qp);
}

struct phrase describe_request(const struct request *request)
{
	static const char *const names[OPERATIONS] = {
		[OPERATION_SEND] = "a send",	   [OPERATION_WRITE] = "a write",
		[OPERATION_READ] = "a read",	   [OPERATION_ATOMIC] = "an atomic",
		[OPERATION_RECEIVE] = "a receive", [OPERATION_OTHER] = "a request",
	};
	const char *name = names[request->operation];

	if (request->operation == OPERATION_RECEIVE || request->operation == OPERATION_OTHER)
		return phrase_format("%s (wr_id 0x%" PRIx64 ")", name, request->wr_id);
	return phrase_format("%s of %s (wr_id 0x%" PRIx64 ")", name,
			     count_of(request->length, "byte").chars, request->wr_id);
}

struct phrase describe_moment(const struct verbs_report *report, uint64_t time)
{
	return phrase_format("%s into the run",
			     format_time(report_ns_between(report, report->start, time)).chars);
}
