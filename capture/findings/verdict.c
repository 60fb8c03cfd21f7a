// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdarg.h>

#include "verdict.h"

void verdict_add(struct verdict *verdict, struct place place, enum hwcnt_severity severity,
		 const struct remedy *remedy, const char *format, ...)
{
	char text[4 * sizeof(struct phrase)];
	struct hwcnt_finding finding = { .severity = severity,
					 .kind = remedy->kind,
					 .cause = remedy->cause,
					 .text = text,
					 .advice = remedy->advice,
					 .subject = HWCNT_SUBJECT_CONNECTION,
					 .instance = verdict->added++,
					 .weight = place.weight };
	struct phrase requester, responder;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	if (place.requester) {
		requester = format_address(&place.requester->address);
		responder = format_address(&place.responder->address);
		finding.requester = (struct hwcnt_endpoint){ requester.chars, place.requester->qp };
		finding.responder = (struct hwcnt_endpoint){ responder.chars, place.responder->qp };
	}
	hwcnt_findings_add(verdict->findings, &finding, sizeof(finding));
}

double verdict_limit(const struct verdict *verdict, const char *name, u64 duration_ns)
{
	return hwcnt_policy_get_limit(verdict->policy, NULL, HWCNT_NO_PORT, name, duration_ns);
}
