// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Finds the connections that have both ends in the report. */
#include <infiniband/verbs.h>
#include <stdlib.h>
#include <string.h>

#include "evidence.h"

static uint64_t key_of(uint32_t number, uint32_t peer)
{
	return (uint64_t)number << 32 | peer;
}

static uint64_t own_key(const struct reported_qp *qp)
{
	return key_of(qp->record.identity.number, qp->record.identity.peer_qp);
}

static int compare_keys(const void *first, const void *second)
{
	uint64_t a = own_key(*(const struct reported_qp *const *)first);
	uint64_t b = own_key(*(const struct reported_qp *const *)second);

	return (a > b) - (a < b);
}

static size_t lower_bound(const struct reported_qp **sorted, size_t count, uint64_t key)
{
	size_t low = 0, high = count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (own_key(sorted[middle]) < key)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool sends_to(const struct qp_identity *from, const struct qp_identity *to)
{
	char peer[ADDRESS_SIZE], own[ADDRESS_SIZE];

	return format_gid_or_lid(from->peer_address, from->peer_lid, peer) &&
	       format_gid_or_lid(to->address, to->lid, own) && !strcmp(peer, own);
}

static bool are_connected(const struct reported_qp *a, const struct reported_qp *b)
{
	return a->record.created <= b->end && b->record.created <= a->end &&
	       sends_to(&a->record.identity, &b->record.identity) &&
	       sends_to(&b->record.identity, &a->record.identity);
}

/* After a fork, or when a number is reused at once, several may fit. Then none is taken. */
static const struct reported_qp *find_other_end(const struct reported_qp **sorted, size_t count,
						const struct reported_qp *qp)
{
	uint64_t key = key_of(qp->record.identity.peer_qp, qp->record.identity.number);
	const struct reported_qp *found = NULL;

	for (size_t i = lower_bound(sorted, count, key); i < count && own_key(sorted[i]) == key;
	     i++) {
		if (sorted[i] == qp || !are_connected(qp, sorted[i]))
			continue;
		if (found)
			return NULL;
		found = sorted[i];
	}
	return found;
}

bool find_other_ends(struct evidence *evidence)
{
	const struct verbs_report *report = evidence->report;
	size_t count = report->qp_count;
	const struct reported_qp **sorted = calloc(count + 1, sizeof(void *));
	const struct reported_qp **ends = calloc(count + 1, sizeof(void *));

	evidence->by_number = sorted;
	evidence->other_ends = ends;
	if (!sorted || !ends)
		return false;
	for (size_t i = 0; i < count; i++)
		sorted[i] = &report->qps[i];
	qsort(sorted, count, sizeof(void *), compare_keys);
	for (size_t i = 0; i < count; i++)
		ends[i] = find_other_end(sorted, count, &report->qps[i]);
	for (size_t i = 0; i < count; i++)
		if (ends[i] && ends[ends[i] - report->qps] != &report->qps[i])
			ends[i] = NULL;
	return true;
}

/* A QP has no address before RTR, but a sender on the same port can tell that it is its own. */
static bool is_addressed(const struct qp_identity *from, const struct qp_identity *to)
{
	if (to->peer_qp)
		return sends_to(from, to);
	return sends_to(from, from) && from->port == to->port && !strcmp(from->device, to->device);
}

const struct reported_qp *find_addressee(const struct evidence *evidence,
					 const struct reported_qp *qp, uint64_t time)
{
	const struct qp_identity *identity = &qp->record.identity;
	const struct reported_qp **sorted = evidence->by_number, *found = NULL;
	size_t count = evidence->report->qp_count;

	for (size_t i = lower_bound(sorted, count, key_of(identity->peer_qp, 0));
	     i < count && sorted[i]->record.identity.number == identity->peer_qp; i++) {
		const struct qp_record *far = &sorted[i]->record;

		if (far->identity.type != IBV_QPT_RC || far->created > time ||
		    sorted[i]->end < time || !is_addressed(identity, &far->identity))
			continue;
		if (found)
			return NULL;
		found = sorted[i];
	}
	return found;
}
