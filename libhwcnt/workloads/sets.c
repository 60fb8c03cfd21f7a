// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "model/growth.h"
#include "sets.h"

struct known_set {
	struct counter_set set;
	struct account *account; /* in this pass, or NULL if its QPs are of several */
	uint32_t qps;
	uint32_t working_qps;
	bool was_shared; /* or may be another set, so that its growth is not all of @account */
	bool has_kept_a_qp; /* since the last pass. If not, it may be another with the same id */
};

static int compare_ids(const void *a, const void *b)
{
	const struct known_set *first = a, *second = b;

	return (first->set.id > second->set.id) - (first->set.id < second->set.id);
}

static struct known_set *find_set(const struct known_sets *known, uint32_t id)
{
	const struct known_set key = { .set.id = id };

	return known->count ? bsearch(&key, known->sets, known->count, sizeof(key), compare_ids) :
			      NULL;
}

/* Returns false if memory runs out. Each source may have wrapped by itself. */
static bool grow(const struct hwcnt_values *before, const struct hwcnt_values *now,
		 enum driver_id driver, struct hwcnt_values *growth)
{
	*growth = (struct hwcnt_values){ calloc(now->raw_count + 1, sizeof(*now->values)),
					 now->raw_count, now->raw_count };
	if (!growth->values)
		return false;
	for (size_t i = 0; i < now->raw_count; i++) {
		const struct hwcnt_value *earlier = values_find_raw(before, now->values[i].name);
		struct hwcnt_value *value = &growth->values[i];

		*value = now->values[i];
		if (earlier)
			value->value = growth_since(value, earlier->reading, driver, false);
	}
	return true;
}

static void claim(struct accounts *accounts, const struct known_set *earlier,
		  const struct known_set *now, enum driver_id driver, bool is_estimate)
{
	struct hwcnt_values growth;

	if (!grow(earlier ? &earlier->set.values : NULL, &now->set.values, driver, &growth)) {
		accounts->out_of_memory = true;
		return;
	}
	FOR_EACH_COMMON(total, &now->set.values) {
		const struct hwcnt_definition *definition = hwcnt_definition_find(total->name);
		struct hwcnt_value value;

		if (!definition->is_gauge &&
		    values_derive(&growth, NULL, driver, definition, NULL, &value) &&
		    !value.unavailable)
			account_claim(accounts, now->account, definition_id(definition),
				      value.value, now->working_qps,
				      is_estimate || value.flags & (HWCNT_VALUE_APPROXIMATE |
								    HWCNT_VALUE_RESET));
	}
	free(growth.values);
}

static void find_members(const struct known_sets *before, const struct known_sets *now,
			 struct followed_qp *qps, size_t qp_count)
{
	FOR_EACH(qp, qps, qp_count) {
		struct known_set *set = qp->missing ? NULL : find_set(now, qp->listed.set);

		if (!set)
			continue;
		set->account = !set->qps++ || set->account == qp->account ? qp->account : NULL;
		set->working_qps += qp_has_worked(qp);
		set->has_kept_a_qp |= qp->earlier_set == set->set.id;
	}
	FOR_EACH(set, now->sets, now->count) {
		const struct known_set *earlier = find_set(before, set->set.id);

		set->was_shared =
			earlier && (!set->has_kept_a_qp || earlier->account != set->account);
	}
	FOR_EACH(qp, qps, qp_count) {
		struct known_set *set = find_set(now, qp->listed.set);

		qp->earlier_set = qp->listed.set;
		qp->has_set = set && set->account && set->account == qp->account &&
			      !set->was_shared && hwcnt_values_find(&set->set.values, "tx_packets");
		/* A set that goes on has the last counts of a QP that has gone. */
		if (set && set->account == qp->account && qp->missing &&
		    qp->missing < PASSES_OF_A_GONE_QP)
			set->working_qps += qp_has_worked(qp);
	}
}

static void claim_all(struct accounts *accounts, const struct known_sets *before,
		      const struct known_sets *now, enum driver_id driver)
{
	FOR_EACH(set, now->sets, now->count) {
		const struct known_set *earlier = find_set(before, set->set.id);

		/* A QP's set also counts the other QPs of its thread that came and went. */
		if (set->account && !set->was_shared)
			claim(accounts, earlier, set, driver, accounts->is_by_qp);
	}
	/* A destroyed set's last counts are lost: claim 0, to mark the share as an estimate. */
	FOR_EACH(set, before->sets, before->count) {
		const struct known_set *later = find_set(now, set->set.id);

		if (set->account && (!later || !later->has_kept_a_qp))
			claim(accounts, set, set, driver, true);
	}
}

void sets_claim(struct known_sets *known, struct accounts *accounts, struct resources *resources,
		uint32_t port, enum driver_id driver, struct followed_qp *qps, size_t qp_count)
{
	struct known_sets now = {};

	FOR_EACH(listed, resources->sets, resources->set_count) {
		struct known_set *set = listed->port == port ? APPEND(now.sets, now.count) : NULL;

		accounts->out_of_memory |= listed->port == port && !set;
		if (!set)
			continue;
		set->set = listed->set;
		listed->set.values = (struct hwcnt_values){};
	}
	if (now.count)
		qsort(now.sets, now.count, sizeof(*now.sets), compare_ids);
	find_members(known, &now, qps, qp_count);
	claim_all(accounts, known, &now, driver);
	sets_free(known);
	*known = now;
}

void sets_free(struct known_sets *known)
{
	FOR_EACH(set, known->sets, known->count)
		free(set->set.values.values);
	free(known->sets);
}
