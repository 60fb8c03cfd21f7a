// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdarg.h>

#include "base/util.h"
#include "findings.h"

struct subject subject_of(struct hwcnt_findings *findings, const struct hwcnt_policy *policy,
			  const char *device, uint32_t port)
{
	return (struct subject){ findings, device, port, policy_terms(policy, device, port) };
}

void report(const struct subject *subject, enum hwcnt_severity severity,
	    const struct diagnosis *diagnosis, const char *format, ...)
{
	struct hwcnt_findings *findings = subject->findings;
	struct finding *finding;
	char *text, *device;
	va_list arguments;

	if (subject->terms.values[diagnosis->kind] == LIMIT_OFF)
		return;
	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) < 0)
		text = NULL;
	va_end(arguments);
	device = strdup(subject->device);
	finding = text && device ? APPEND(findings->findings, findings->count) : NULL;
	if (!finding) {
		findings->out_of_memory = true;
		free(device);
		free(text);
		return;
	}
	finding->kind = diagnosis->kind;
	finding->public = (struct hwcnt_finding){
		.severity = severity,
		.kind = kinds[diagnosis->kind].name,
		.cause = diagnosis->cause,
		.text = text,
		.advice = diagnosis->advice,
		.device = device,
		.port = subject->port,
	};
}

/* The kinds are listed with causes ahead of their effects. */
static int compare_findings(const void *first, const void *second)
{
	const struct finding *a = first, *b = second;

	if (a->public.severity != b->public.severity)
		return (int)b->public.severity - (int)a->public.severity;
	if (a->kind != b->kind)
		return (int)a->kind - (int)b->kind;
	return strverscmp(a->public.device, b->public.device) ?:
		       (a->public.port > b->public.port) - (a->public.port < b->public.port);
}

int findings_finish(struct hwcnt_findings *findings, struct hwcnt_findings **result)
{
	if (findings->out_of_memory) {
		hwcnt_findings_free(findings);
		return -ENOMEM;
	}
	if (findings->count)
		qsort(findings->findings, findings->count, sizeof(*findings->findings),
		      compare_findings);
	*result = findings;
	return 0;
}

const struct hwcnt_finding *hwcnt_findings_get(const struct hwcnt_findings *findings, size_t index)
{
	return index < findings->count ? &findings->findings[index].public : NULL;
}

const struct hwcnt_coverage *hwcnt_findings_get_coverage(const struct hwcnt_findings *findings)
{
	return &findings->coverage;
}

void hwcnt_findings_free(struct hwcnt_findings *findings)
{
	if (!findings)
		return;
	FOR_EACH(finding, findings->findings, findings->count) {
		free((char *)finding->public.text);
		free((char *)finding->public.device);
	}
	free(findings->findings);
	free(findings);
}
