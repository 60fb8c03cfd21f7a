// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "findings.h"
#include "folding.h"

/* The first release of hwcnt_findings_add() had the members up to this one. */
#define SMALLEST_FINDING (offsetof(struct hwcnt_finding, weight) + sizeof(uint64_t))

struct hwcnt_findings *hwcnt_findings_new(const struct hwcnt_policy *policy, size_t most)
{
	struct hwcnt_findings *findings = calloc(1, sizeof(*findings));

	if (findings) {
		findings->policy = policy;
		findings->most = most;
	}
	return findings;
}

static int compare_worst_first(const void *first, const void *second)
{
	const struct finding *a = first, *b = second;
	int order = 0;

	if (a->public.severity != b->public.severity)
		return a->public.severity < b->public.severity ? 1 : -1;
	if (a->public.weight != b->public.weight)
		return a->public.weight < b->public.weight ? 1 : -1;
	if (a->kind != b->kind)
		return a->kind > b->kind ? 1 : -1;
	if (!a->public.device != !b->public.device)
		return a->public.device ? 1 : -1;
	if (a->public.device)
		order = strverscmp(a->public.device, b->public.device);
	if (order)
		return order;
	if (a->public.port != b->public.port)
		return a->public.port > b->public.port ? 1 : -1;
	return a->order > b->order ? 1 : -1;
}

static void keep_worst(struct hwcnt_findings *findings)
{
	findings->out_of_memory |= !fold_findings(findings->findings, &findings->count);
	if (findings->count)
		qsort(findings->findings, findings->count, sizeof(*findings->findings),
		      compare_worst_first);
	while (findings->most && findings->count > findings->most) {
		finding_free(&findings->findings[--findings->count]);
		findings->coverage.unlisted++;
	}
}

/* A subject's findings come together, and must all be there when they are folded. */
static bool starts_subject(const struct hwcnt_findings *findings, const struct finding *next)
{
	const struct hwcnt_finding *last = &findings->findings[findings->count - 1].public;

	return last->instance != next->public.instance ||
	       strcmp(last->place, next->public.place) != 0;
}

void findings_add(struct hwcnt_findings *findings, const struct hwcnt_finding *draft,
		  enum kind kind, kind_set also_explains)
{
	struct finding finding = { .kind = kind,
				   .explains = consequences_of(kind) | also_explains,
				   .order = findings->added++ };
	struct finding *slot = NULL;

	if (finding_copy(&finding, draft)) {
		if (findings->most && findings->count / 2 >= findings->most &&
		    starts_subject(findings, &finding))
			keep_worst(findings);
		slot = APPEND(findings->findings, findings->count);
	}
	if (!slot) {
		findings->out_of_memory = true;
		finding_free(&finding);
		return;
	}
	finding.public.kind = kinds[kind].name;
	*slot = finding;
}

static bool has_subject(const struct hwcnt_finding *finding)
{
	switch (finding->subject) {
	case HWCNT_SUBJECT_PORT:
		return true;
	case HWCNT_SUBJECT_CABLE:
		return finding->device && finding->node &&
		       !finding->peer_device == !finding->peer_node;
	case HWCNT_SUBJECT_CONNECTION:
		/* A program may know its QP, and not who is at the other end. */
		return finding->requester.qp ||
		       !finding->requester.address == !finding->responder.address;
	case HWCNT_SUBJECT_HOSTS:
		return finding->hosts && finding->hosts[0];
	case HWCNT_SUBJECT_LINKS:
		if (!finding->links || !finding->links->from)
			return false;
		for (const struct hwcnt_hop *link = finding->links; link->from; link++)
			if (!link->to)
				return false;
		return true;
	}
	return false;
}

static bool is_whole(const struct hwcnt_finding *finding)
{
	return finding->severity <= HWCNT_CRITICAL && finding->kind &&
	       kind_by_name(finding->kind) < KINDS && finding->cause && finding->text &&
	       finding->advice && has_subject(finding);
}

int hwcnt_findings_add(struct hwcnt_findings *findings, const struct hwcnt_finding *finding,
		       size_t size)
{
	struct hwcnt_finding draft = {};

	memcpy(&draft, finding, size < sizeof(draft) ? size : sizeof(draft));
	if (size < SMALLEST_FINDING || !is_whole(&draft)) {
		findings->has_invalid = true;
		return -EINVAL;
	}
	if (!draft.device)
		draft.port = HWCNT_NO_PORT;
	if (hwcnt_policy_get_limit(findings->policy, draft.node ? draft.node : draft.device,
				   draft.port, draft.kind, 0) != LIMIT_OFF)
		findings_add(findings, &draft, kind_by_name(draft.kind), 0);
	return findings->out_of_memory ? -ENOMEM : 0;
}

int hwcnt_findings_finish(struct hwcnt_findings *findings, const struct hwcnt_coverage *coverage)
{
	if (coverage) {
		findings->coverage.judged = coverage->judged;
		findings->coverage.unused = coverage->unused;
		findings->coverage.unreadable = coverage->unreadable;
	}
	findings->policy = NULL;
	keep_worst(findings);
	if (findings->out_of_memory)
		return -ENOMEM;
	return findings->has_invalid ? -EINVAL : 0;
}

const struct hwcnt_finding *hwcnt_findings_get(const struct hwcnt_findings *findings, size_t index)
{
	return index < findings->count ? &findings->findings[index].public : NULL;
}

const struct hwcnt_coverage *hwcnt_findings_get_coverage(const struct hwcnt_findings *findings)
{
	return &findings->coverage;
}

enum hwcnt_verdict hwcnt_findings_get_verdict(const struct hwcnt_findings *findings)
{
	const struct hwcnt_finding *worst = hwcnt_findings_get(findings, 0);

	if (worst && worst->severity == HWCNT_CRITICAL)
		return HWCNT_VERDICT_CRITICAL;
	if (worst && worst->severity == HWCNT_WARNING)
		return HWCNT_VERDICT_WARNING;
	if (findings->coverage.unreadable || !findings->coverage.judged)
		return HWCNT_VERDICT_UNKNOWN;
	return HWCNT_VERDICT_OK;
}

const char *hwcnt_verdict_name(enum hwcnt_verdict verdict)
{
	static const char *const names[] = { "OK", "WARNING", "CRITICAL", "UNKNOWN" };

	return verdict < ARRAY_SIZE(names) ? names[verdict] : NULL;
}

const char *hwcnt_severity_name(enum hwcnt_severity severity)
{
	static const char *const names[] = { "note", "warning", "critical" };

	return severity < ARRAY_SIZE(names) ? names[severity] : NULL;
}

void hwcnt_findings_free(struct hwcnt_findings *findings)
{
	if (!findings)
		return;
	FOR_EACH(finding, findings->findings, findings->count)
		finding_free(finding);
	free(findings->findings);
	free(findings);
}
