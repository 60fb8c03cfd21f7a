// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdarg.h>

#include "base/util.h"
#include "findings.h"

struct subject subject_of(struct hwcnt_findings *findings, const struct hwcnt_policy *policy,
			  const char *device, uint32_t port)
{
	return (struct subject){ findings, device, port,
				 .terms = policy_terms(policy, device, port) };
}

struct subject subject_at(struct hwcnt_findings *findings, const struct hwcnt_policy *policy,
			  const struct hwcnt_port *end)
{
	struct subject subject = subject_of(findings, policy, end->device->node.name, end->number);

	subject.device = end->device->name;
	subject.end = end;
	return subject;
}

static const char *copy_name(struct hwcnt_findings *findings, const char *name)
{
	const char *copy = strdup(name);

	findings->out_of_memory |= !copy;
	return copy;
}

static void name_ends(const struct subject *subject, struct hwcnt_finding *finding)
{
	const struct hwcnt_port *peer = subject->end->peer;

	finding->node = copy_name(subject->findings, subject->end->device->node.name);
	if (!peer)
		return;
	finding->peer_device = copy_name(subject->findings, peer->device->name);
	finding->peer_node = copy_name(subject->findings, peer->device->node.name);
	finding->peer_port = peer->number;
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
		.severity =
			subject->is_total && severity > HWCNT_WARNING ? HWCNT_WARNING : severity,
		.kind = kinds[diagnosis->kind].name,
		.cause = diagnosis->cause,
		.text = text,
		.advice = diagnosis->advice,
		.device = device,
		.port = subject->port,
	};
	if (subject->end)
		name_ends(subject, &finding->public);
}

static void free_finding(const struct hwcnt_finding *finding)
{
	free((char *)finding->text);
	free((char *)finding->device);
	free((char *)finding->node);
	free((char *)finding->peer_device);
	free((char *)finding->peer_node);
}

void findings_remove(struct hwcnt_findings *findings, size_t index)
{
	free_finding(&findings->findings[index].public);
	findings->findings[index] = findings->findings[--findings->count];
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
	FOR_EACH(finding, findings->findings, findings->count)
		free_finding(&finding->public);
	free(findings->findings);
	free(findings);
}
