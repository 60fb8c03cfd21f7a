// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <infiniband/verbs.h>
#include <inttypes.h>
#include <stdio.h>

#include "notes.h"

const struct gap_kind gap_kinds[] = {
	{ GAP_DIRECT_QUEUES, "direct_queues",
	  "hwcnt cannot see the traffic, since the program or a GPU uses the queues directly" },
	{ GAP_NO_CALLS, "no_calls",
	  "no post was seen, and hwcnt cannot see traffic through this card's direct queues" },
	{ GAP_NO_QP_NUMBERS, "no_qp_numbers",
	  "hwcnt cannot see the traffic, since its completions cannot be tied to the QP" },
	{ GAP_LATE_RECORD, "late_record",
	  "it was in use before hwcnt could count it, so the counts are unknown" },
	{ GAP_LOST_REQUESTS, "lost_requests",
	  "hwcnt could not follow all requests, so the counts are unknown" },
	{ GAP_NO_RECEIVE_LENGTHS, "no_receive_lengths",
	  "the received bytes are unknown, since the extended CQ does not tell a length" },
	{},
};

static void add_note(struct report_notes *notes, const char *kind, const char *text)
{
	struct report_note *note = &notes->notes[notes->count++];

	*note = (struct report_note){ .kind = kind };
	snprintf(note->text, sizeof(note->text), "%s", text);
}

static void add_count(struct report_notes *notes, const char *kind, uint64_t count,
		      const char *noun, const char *text)
{
	struct report_note *note = &notes->notes[notes->count];

	if (!count)
		return;
	notes->count++;
	*note = (struct report_note){ .kind = kind, .count = count };
	snprintf(note->text, sizeof(note->text), "%" PRIu64 " %s%s: %s.", count, noun,
		 count == 1 ? "" : "s", text);
}

static uint64_t count_with_gap(const struct verbs_report *report, uint32_t gap)
{
	uint64_t count = 0;

	for (size_t i = 0; i < report->qp_count; i++)
		if (report->qps[i].record.gaps & gap)
			count++;
	for (size_t i = 0; i < report->summed.count; i++)
		if (report->summed.sums[i]->record.gaps & gap)
			count += report->summed.sums[i]->qps;
	return count;
}

static bool can_be_target(const struct qp_identity *identity)
{
	return identity->type != IBV_QPT_UD && identity->type != IBV_QPT_RAW_PACKET;
}

struct uncounted {
	uint64_t unmatched;
	uint64_t unconfirmed;
};

static void add_uncounted(struct uncounted *uncounted, const struct qp_record *record)
{
	if (!are_requests_seen(record))
		return;
	uncounted->unmatched += record->unmatched;
	uncounted->unconfirmed += queue_unconfirmed(&record->send);
}

static void add_notes_on_qps(const struct verbs_report *report, struct report_notes *notes)
{
	struct uncounted uncounted = {};
	bool has_target = false;
	uint64_t summed = 0;

	for (size_t i = 0; i < report->qp_count; i++) {
		add_uncounted(&uncounted, &report->qps[i].record);
		has_target |= can_be_target(&report->qps[i].record.identity);
	}
	for (size_t i = 0; i < report->summed.count; i++) {
		add_uncounted(&uncounted, &report->summed.sums[i]->record);
		summed += report->summed.sums[i]->qps;
	}
	for (const struct gap_kind *kind = gap_kinds; kind->gap; kind++)
		add_count(notes, kind->name, count_with_gap(report, kind->gap), "QP", kind->reason);
	add_count(notes, "unmatched", uncounted.unmatched, "completion",
		  "not counted, since no post that hwcnt saw fits; those QPs may have done more");
	add_count(notes, "unconfirmed", uncounted.unconfirmed, "unsignalled request",
		  "not counted, since no later completion shows how they ended");
	add_count(notes, "summed", summed, "ended QP",
		  "only in the sums by peer; those that fared worst and the latest are kept");
	if (has_target)
		add_note(notes, "one_sided",
			 "The target of an RDMA write, read or atomic sees nothing of it, so such "
			 "one-sided operations count only on the QP that posted them.");
}

void find_notes(const struct verbs_report *report, struct report_notes *notes)
{
	uint64_t running = 0;

	notes->count = 0;
	for (size_t i = 0; i < report->process_count; i++)
		running += !report->processes[i].has_ended;
	if (!report->all_processes && !report->refused_processes)
		add_note(
			notes, "nothing_seen",
			"No verbs call was seen. The program opened no RDMA device, or hwcnt "
			"cannot see it: it is static or setuid, lost LD_PRELOAD, or ran on another "
			"host or in a container.");
	else if (!report->qp_count && !report->uncounted_contexts && !report->devx_qps)
		add_note(notes, "no_qps", "The program opened an RDMA device, but no QP was seen.");
	add_count(notes, "unknown_layout", report->uncounted_contexts, "device context",
		  "not counted, since hwcnt does not know the layout of that libibverbs");
	add_count(notes, "devx", report->devx_qps, "QP",
		  "made through DEVX or the like, where hwcnt cannot see the traffic");
	add_count(notes, "refused_processes", report->refused_processes, "attempt",
		  "a process got no room for its records, and was not counted");
	add_count(notes, "refused_qps", report->refused_qps, "attempt",
		  "a QP got no room for its record, and was not counted");
	add_count(notes, "running", running, "program",
		  "still running, so the figures are those until now");
	add_notes_on_qps(report, notes);
}
