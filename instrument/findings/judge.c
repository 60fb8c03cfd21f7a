// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Applies the rules to each QP and process, and makes one finding of each fault. */
#include <ctype.h>
#include <errno.h>
#include <infiniband/verbs.h>

#include "judge.h"
#include "rules.h"
#include "statuses/statuses.h"
#include "util/array.h"

#define MOST_FINDINGS 1000
#define ADVICE_SIZE 768

struct verdicts {
	struct verdict *items;
	size_t count;
	bool out_of_memory;
};

/* Returns whether there was a verdict that calls for action. */
static bool keep(struct verdicts *verdicts, const struct verdict *verdict)
{
	struct verdict *slot;

	if (!verdict->remedy)
		return false;
	slot = APPEND(verdicts->items, verdicts->count);
	if (slot)
		*slot = *verdict;
	else
		verdicts->out_of_memory = true;
	return verdict->severity != HWCNT_NOTE;
}

typedef void qp_rule(const struct evidence *evidence, const struct reported_qp *qp,
		     struct verdict *verdict);

static bool apply(qp_rule *rule, const struct evidence *evidence, const struct reported_qp *qp,
		  struct verdicts *verdicts)
{
	struct verdict verdict = {};

	rule(evidence, qp, &verdict);
	return keep(verdicts, &verdict);
}

/* Each fault brings about those after it: the queue behind a stalled request fills, for example. */
static void judge_qp(const struct evidence *evidence, const struct reported_qp *qp,
		     struct verdicts *verdicts)
{
	static qp_rule *const lesser_rules[] = { judge_change,	   judge_refusal,
						 judge_stall,	   judge_undelivered,
						 judge_send_queue, judge_receive_queue,
						 judge_lost_peer };
	const struct reported_qp *other = other_end(evidence, qp);
	const struct qp_record *record = &qp->record;
	uint64_t failed = failure_time(record);

	if (failed) {
		if (record->failed_change.time < failed)
			apply(judge_change, evidence, qp, verdicts);
		apply(judge_failed_qp, evidence, qp, verdicts);
		return;
	}
	if (other && failure_time(&other->record))
		return;
	for (size_t i = 0; i < sizeof(lesser_rules) / sizeof(*lesser_rules); i++)
		if (apply(lesser_rules[i], evidence, qp, verdicts))
			return;
}

/* Then it is no news that processes wait. */
static bool explains_idleness(const struct verdicts *verdicts)
{
	for (size_t i = 0; i < verdicts->count; i++)
		if (verdicts->items[i].is_waiting || verdicts->items[i].severity == HWCNT_CRITICAL)
			return true;
	return false;
}

static bool is_told(const struct verdicts *verdicts, const struct verdict *event)
{
	for (size_t i = 0; i < verdicts->count; i++) {
		const struct verdict *verdict = &verdicts->items[i];

		if (verdict->qp && verdict->remedy == event->remedy &&
		    !strcmp(verdict->device, event->device))
			return true;
	}
	return false;
}

static void judge_process(const struct evidence *evidence, const struct process_record *process,
			  struct verdicts *verdicts)
{
	struct verdict registration = {}, event = {};

	judge_registration(evidence, process, &registration);
	keep(verdicts, &registration);
	judge_device_event(evidence, process, &event);
	if (event.remedy && !is_told(verdicts, &event))
		keep(verdicts, &event);
}

static bool is_by_peer(const struct verdict *verdict)
{
	return !verdict->is_of_device && (verdict->severity != HWCNT_NOTE || verdict->is_waiting);
}

static int compare_numbers(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static int compare_peers(const struct qp_identity *a, const struct qp_identity *b)
{
	return memcmp(a->peer_address, b->peer_address, sizeof(a->peer_address)) ?:
		       compare_numbers(a->peer_lid, b->peer_lid);
}

/* Verdicts that are equal by this are one fault. */
static int compare_faults(const struct verdict *a, const struct verdict *b)
{
	int order = compare_numbers((uintptr_t)a->remedy, (uintptr_t)b->remedy);

	order = order ?: compare_numbers(a->severity, b->severity);
	order = order ?: compare_numbers(a->error, b->error);
	order = order ?: compare_numbers(a->is_waiting, b->is_waiting);
	order = order ?: strcmp(a->device, b->device);
	if (order || !is_by_peer(a))
		return order;
	return compare_numbers(a->status, b->status) ?:
		       compare_peers(&a->qp->record.identity, &b->qp->record.identity);
}

static int compare_for_folding(const void *first, const void *second)
{
	const struct verdict *a = first, *b = second;

	return compare_faults(a, b) ?: compare_numbers(b->weight, a->weight);
}

static void write_status_advice(uint32_t number, char advice[ADVICE_SIZE])
{
	const struct wc_status *status = wc_status_get(number);

	snprintf(advice, ADVICE_SIZE, "Usual reasons: %s. %c%s.", status->cause,
		 toupper((unsigned char)status->advice[0]), status->advice + 1);
}

static void add_finding(struct hwcnt_findings *findings, const struct verdict *verdict,
			uint64_t instance)
{
	char address[ADDRESS_SIZE], peer[ADDRESS_SIZE], advice[ADVICE_SIZE];
	struct hwcnt_finding finding = {
		.severity = verdict->severity,
		.kind = verdict->remedy->kind,
		.cause = verdict->remedy->cause,
		.text = verdict->text,
		.advice = verdict->remedy->advice ?: advice,
		.device = verdict->device,
		.port = HWCNT_NO_PORT,
		.instance = instance,
		.weight = verdict->weight,
	};

	if (!verdict->remedy->advice)
		write_status_advice(verdict->status, advice);
	/* A QP may have no number yet, as a DC target does. */
	if (verdict->qp && verdict->qp->record.identity.number) {
		const struct qp_identity *identity = &verdict->qp->record.identity;

		finding.subject = HWCNT_SUBJECT_CONNECTION;
		finding.requester.qp = identity->number;
		if (format_gid_or_lid(identity->address, identity->lid, address))
			finding.requester.address = address;
		if (format_gid_or_lid(identity->peer_address, identity->peer_lid, peer))
			finding.responder = (struct hwcnt_endpoint){ peer, identity->peer_qp };
	}
	/* hwcnt_findings_finish() tells of a failure. */
	hwcnt_findings_add(findings, &finding, sizeof(finding));
}

static void say_others(struct verdict *verdict, size_t others)
{
	if (!verdict->qp) {
		say(verdict, "; the same in %zu more %s", others,
		    others == 1 ? "process" : "processes");
		return;
	}
	say(verdict, "; the same on %s", count_of(others, "more QP").chars);
	if (is_by_peer(verdict) && describe_peer("to", &verdict->qp->record.identity).chars[0])
		say(verdict, " to that peer");
}

/* A program gives up at its first error, while its other QPs to that peer are still retrying. */
static size_t absorb_waits(struct verdicts *verdicts, const struct verdict *failure)
{
	size_t count = 0;

	if (failure->status != IBV_WC_RETRY_EXC_ERR)
		return 0;
	for (size_t i = 0; i < verdicts->count; i++) {
		struct verdict *wait = &verdicts->items[i];

		if (wait->is_waiting && !wait->is_absorbed &&
		    !strcmp(wait->device, failure->device) &&
		    !compare_peers(&wait->qp->record.identity, &failure->qp->record.identity)) {
			wait->is_absorbed = true;
			count++;
		}
	}
	return count;
}

/* Leaves the heaviest verdict of each fault. */
static void fold(struct verdicts *verdicts)
{
	struct verdict *items = verdicts->items;

	if (verdicts->count)
		qsort(items, verdicts->count, sizeof(*items), compare_for_folding);
	for (size_t first = 0, end; first < verdicts->count; first = end) {
		size_t waits = absorb_waits(verdicts, &items[first]);

		for (end = first + 1;
		     end < verdicts->count && !compare_faults(&items[first], &items[end]); end++)
			items[end].is_absorbed = true;
		if (end - first > 1)
			say_others(&items[first], end - first - 1);
		if (waits)
			say(&items[first], "; %s to that peer had no answer yet",
			    count_of(waits, "more QP").chars);
	}
}

static int find_all(const struct evidence *evidence, struct hwcnt_findings *findings)
{
	const struct verbs_report *report = evidence->report;
	struct verdicts verdicts = {};

	for (size_t i = 0; i < report->qp_count; i++)
		judge_qp(evidence, &report->qps[i], &verdicts);
	for (size_t i = 0; i < report->process_count; i++)
		judge_process(evidence, &report->processes[i].record, &verdicts);
	if (!explains_idleness(&verdicts))
		for (size_t i = 0; i < report->qp_count; i++)
			apply(judge_idleness, evidence, &report->qps[i], &verdicts);
	fold(&verdicts);
	for (size_t i = 0; i < verdicts.count; i++)
		if (!verdicts.items[i].is_absorbed)
			add_finding(findings, &verdicts.items[i], i);
	free(verdicts.items);
	return verdicts.out_of_memory ? -ENOMEM : hwcnt_findings_finish(findings, NULL);
}

int judge_verbs(const struct verbs_report *report, const struct hwcnt_snapshot *difference,
		struct hwcnt_findings **findings)
{
	struct evidence evidence = { .report = report,
				     .difference = difference,
				     .median_ns = median_latency_ns(report) };
	int error = -ENOMEM;

	*findings = hwcnt_findings_new(NULL, MOST_FINDINGS);
	if (*findings && find_other_ends(&evidence))
		error = find_all(&evidence, *findings);
	free(evidence.by_number);
	free(evidence.other_ends);
	if (error) {
		hwcnt_findings_free(*findings);
		*findings = NULL;
	}
	return error;
}

uint64_t rank_qp(const struct verbs_report *report, const struct reported_qp *qp)
{
	const struct qp_record *record = &qp->record;
	uint64_t time = failure_time(record), stall = weigh_stall(report, qp);

	if (!time && has_failed_change(record))
		time = record->failed_change.time;
	if (!time)
		time = refusal_time(record);
	if (time)
		return weigh_time(CLASS_FAILURE, report, time);
	if (stall)
		return stall;
	return record->send.full ? weigh_time(CLASS_QUEUE, report, record->send.first_full) : 0;
}
