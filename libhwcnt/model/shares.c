// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "shares.h"

#define MARKS_OF_PORT (HWCNT_VALUE_APPROXIMATE | HWCNT_VALUE_SATURATED | HWCNT_VALUE_RESET)

struct identity *identity_new(const struct hwcnt_workload *workload)
{
	struct identity *identity = calloc(1, sizeof(*identity));
	bool is_whole = true;

	if (!identity)
		return NULL;
	atomic_init(&identity->users, 1);
	identity->workload = *workload;
#define COPY_TEXT(member, key)                                              \
	if (workload->member) {                                             \
		identity->workload.member = escaped_copy(workload->member); \
		is_whole &= identity->workload.member != NULL;              \
	}
	WORKLOAD_TEXTS(COPY_TEXT)
	if (is_whole)
		return identity;
	identity_release(identity);
	return NULL;
}

void identity_release(struct identity *identity)
{
	if (!identity || atomic_fetch_sub(&identity->users, 1) != 1)
		return;
#define FREE_TEXT(member, key) free((char *)identity->workload.member);
	WORKLOAD_TEXTS(FREE_TEXT)
	free(identity);
}

struct workload_row *workloads_add(struct workloads *workloads, struct identity *identity,
				   uint64_t id)
{
	struct workload_row *row = APPEND(workloads->rows, workloads->count);

	if (!row)
		return NULL;
	row->identity = identity;
	row->id = id;
	row->workload.is_unattributed = !identity;
	if (identity) {
		atomic_fetch_add(&identity->users, 1);
		row->workload = identity->workload;
	}
	return row;
}

bool row_add_share(struct workload_row *row, const struct share *share, bool is_missing)
{
	size_t count = row->values.count;
	struct share *copy = APPEND(row->shares, count);
	struct hwcnt_value *value =
		copy ? values_add_common(&row->values, definitions[share->definition].name) : NULL;

	if (!value)
		return false;
	*copy = *share;
	value->part_of = share->part_of;
	if (is_missing)
		value->unavailable = share->reason;
	else
		value->value = value->reading = share->total;
	if (share->estimated_at || share->missed_at || share->imbalance)
		value->flags |= HWCNT_VALUE_APPROXIMATE;
	return true;
}

uint64_t psns_of_reads(uint64_t claimed, uint64_t counted, uint64_t opposite, uint64_t lead)
{
	if (claimed <= counted + lead || opposite < (claimed - counted) / 2)
		return 0;
	return claimed - counted;
}

const char *spoilt_by_reads(uint64_t estimate, uint64_t reads)
{
	if (!estimate || estimate > 2 * reads)
		return NULL;
	return "the PSNs have moved more than the port has counted, as they do under RDMA READ";
}

struct attributed {
	uint64_t sums[DEFINITIONS];
	uint32_t flags[DEFINITIONS];
};

/* @row may be NULL. */
static const struct share *share_in(const struct workload_row *row, enum definition_id definition)
{
	static const struct share none;

	if (!row)
		return &none;
	FOR_EACH(share, row->shares, row->values.count)
		if (share->definition == definition)
			return share;
	return &none;
}

/* @earlier is NULL if the workload has come since. */
static bool diff_row(const struct workload_row *earlier, uint32_t earlier_pass,
		     const struct workload_row *later, struct workload_row *row,
		     struct attributed *attributed)
{
	row->workload.has_ended = later->workload.has_ended;
	FOR_EACH(share, later->shares, later->values.count) {
		const struct share *start = share_in(earlier, share->definition);
		struct hwcnt_value *value =
			values_add_common(&row->values, definitions[share->definition].name);

		if (!value)
			return false;
		value->part_of = share->part_of;
		if (share->missed_at > earlier_pass) {
			value->unavailable = share->reason;
			continue;
		}
		value->value = share->total - start->total;
		value->reading = value->value;
		if (share->estimated_at > earlier_pass || share->unseen_at > earlier_pass ||
		    share->imbalance != start->imbalance)
			value->flags = HWCNT_VALUE_APPROXIMATE;
		attributed->sums[share->definition] += value->value;
		attributed->flags[share->definition] |= value->flags;
	}
	return true;
}

static bool has_stood_still(const struct workload_row *earlier, const struct workload_row *later)
{
	FOR_EACH(share, later->shares, later->values.count)
		if (share->total != share_in(earlier, share->definition)->total)
			return false;
	return true;
}

static bool diff_rows(const struct workloads *before, const struct workloads *after,
		      struct workloads *difference, struct attributed *attributed)
{
	const struct workload_row *next = before->rows;

	FOR_EACH(later, after->rows, after->count - 1) {
		const struct workload_row *earlier;
		struct workload_row *row;

		while (next->identity && next->id < later->id)
			next++;
		earlier = next->identity && next->id == later->id ? next : NULL;
		if (earlier && earlier->workload.has_ended && later->workload.has_ended &&
		    has_stood_still(earlier, later))
			continue;
		row = workloads_add(difference, later->identity, later->id);
		if (!row || !diff_row(earlier, before->pass, later, row, attributed))
			return false;
	}
	return true;
}

/* Reads that were too few to show in any one pass may show over the interval. */
static void leave_out_reads(struct workloads *difference, const struct hwcnt_values *port,
			    enum definition_id definition, enum definition_id opposite,
			    struct attributed *attributed)
{
	const char *name = definitions[definition].name;
	const struct hwcnt_value *counted = hwcnt_values_find(port, name);
	const struct hwcnt_value *back = hwcnt_values_find(port, definitions[opposite].name);
	uint64_t reads;

	if (!counted || counted->unavailable || !back)
		return;
	reads = psns_of_reads(attributed->sums[definition], counted->value, back->value,
			      counted->value / 16);
	FOR_EACH(row, difference->rows, difference->count) {
		FOR_EACH(value, row->values.values, row->values.count) {
			const char *reason = spoilt_by_reads(value->value, reads);

			if (!reason || !(value->flags & HWCNT_VALUE_APPROXIMATE) ||
			    strcmp(value->name, name) != 0)
				continue;
			attributed->sums[definition] -= value->value;
			value->value = value->reading = value->flags = 0;
			value->unavailable = reason;
		}
	}
}

static bool add_remainder(struct workloads *difference, const struct hwcnt_values *port,
			  const struct attributed *attributed)
{
	struct workload_row *row = workloads_add(difference, NULL, 0);

	if (!row)
		return false;
	FOR_EACH_COMMON(whole, port) {
		const struct hwcnt_definition *definition = hwcnt_definition_find(whole->name);
		struct hwcnt_value *value;
		uint64_t sum;

		if (!definition || definition->is_gauge || whole->unavailable)
			continue;
		value = values_add_common(&row->values, whole->name);
		if (!value)
			return false;
		value->part_of = whole->part_of;
		sum = attributed->sums[definition_id(definition)];
		value->value = value->reading = whole->value > sum ? whole->value - sum : 0;
		value->flags = (whole->flags & MARKS_OF_PORT) |
			       attributed->flags[definition_id(definition)];
	}
	return true;
}

bool workloads_diff(const struct workloads *before, const struct workloads *after,
		    const struct hwcnt_values *port, uint64_t interval_ns,
		    struct workloads *difference)
{
	struct attributed attributed = {};

	if (!after->count)
		return true;
	if (before && before->pass && before->ledger == after->ledger &&
	    before->pass <= after->pass && !diff_rows(before, after, difference, &attributed))
		return false;
	leave_out_reads(difference, port, DEFINITION_tx_packets, DEFINITION_rx_packets,
			&attributed);
	leave_out_reads(difference, port, DEFINITION_rx_packets, DEFINITION_tx_packets,
			&attributed);
	if (!add_remainder(difference, port, &attributed))
		return false;
	difference->rows[difference->count - 1].workload = after->rows[after->count - 1].workload;
	FOR_EACH(row, difference->rows, difference->count)
		values_set_rates(&row->values, interval_ns);
	return true;
}

void workloads_seal(struct workloads *workloads)
{
	FOR_EACH(row, workloads->rows, workloads->count)
		row->workload.values = &row->values;
}

void workloads_free(struct workloads *workloads)
{
	FOR_EACH(row, workloads->rows, workloads->count) {
		identity_release(row->identity);
		free(row->shares);
		free(row->values.values);
	}
	free(workloads->rows);
}
