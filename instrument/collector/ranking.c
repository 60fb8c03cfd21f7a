// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "findings/judge.h"
#include "ranking.h"
#include "report/sums.h"
#include "util/array.h"

static struct reported_qp *allocate_qps(size_t count)
{
	return aligned_alloc(alignof(struct reported_qp), count * sizeof(struct reported_qp));
}

bool qp_list_add(struct qp_list *list, const struct verbs_report *report,
		 const struct reported_qp *qp)
{
	struct reported_qp *copy = allocate_qps(1);
	struct ranked_qp *entry = copy ? APPEND(list->entries, list->count) : NULL;

	if (!entry) {
		free(copy);
		return false;
	}
	*copy = *qp;
	*entry = (struct ranked_qp){ copy, rank_qp(report, qp), qp->end };
	return true;
}

static int compare(const void *left, const void *right)
{
	const struct ranked_qp *a = left, *b = right;

	if (a->rank != b->rank)
		return a->rank > b->rank ? -1 : 1;
	if (a->tie_break != b->tie_break)
		return a->tie_break > b->tie_break ? -1 : 1;
	if (a->qp->record.created != b->qp->record.created)
		return a->qp->record.created < b->qp->record.created ? -1 : 1;
	return 0;
}

bool qp_list_trim(struct qp_list *list, size_t most, struct qp_sums *sums)
{
	qsort(list->entries, list->count, sizeof(*list->entries), compare);
	for (; list->count > most; list->count--) {
		struct reported_qp *last = list->entries[list->count - 1].qp;

		if (!sums_add_qp(sums, &last->record))
			return false;
		free(last);
	}
	return true;
}

bool qp_lists_report(const struct qp_list *ended, const struct qp_list *open,
		     struct verbs_report *report)
{
	size_t count = ended->count + open->count;
	struct ranked_qp *order;

	if (!count)
		return true;
	report->qps = allocate_qps(count);
	order = report->qps ? calloc(count, sizeof(*order)) : NULL;
	if (!order)
		return false;
	for (size_t i = 0; i < count; i++) {
		order[i] = i < ended->count ? ended->entries[i] : open->entries[i - ended->count];
		total_bytes(&order[i].qp->record, &order[i].tie_break);
	}
	qsort(order, count, sizeof(*order), compare);
	for (size_t i = 0; i < count; i++)
		report->qps[i] = *order[i].qp;
	report->qp_count = count;
	free(order);
	return true;
}

void qp_list_free(struct qp_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->entries[i].qp);
	free(list->entries);
}
