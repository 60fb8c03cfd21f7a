// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <sys/param.h>

#include "accounts.h"
#include "cgroup.h"
#include "sources/processes.h"

/* The last claims of a QP come a pass after its end, and may then wait for another. */
#define PASSES_AFTER_END 2
/* A total that has a gap would give a false rate, for as long as a rate commonly spans. */
#define GAP_SHOWS_NS (300 * NS_PER_S)
/* Of the packets that the PSNs may be ahead of a port, beyond a quarter of its growth. */
#define PLAUSIBLE_LEAD 1024

static const char no_source[] = "the port is shared, and has no such count for each QP";

#define FOR_EACH_ACCOUNT(each, accounts) \
	for (struct account * (each) = (accounts)->table; each; (each) = (each)->hh.next)
#define FOR_EACH_TALLY(account, each, accounts) \
	FOR_EACH_ACCOUNT(account, accounts)     \
		FOR_EACH(each, (account)->tallies, (account)->tally_count)

void accounts_start_pass(struct accounts *accounts, const struct hwcnt_values *port)
{
	struct counts *last = &accounts->port, *growth = &accounts->growth;
	static atomic_uint_fast64_t last_serial;
	definition_set known = 0;

	accounts->serial = accounts->serial ?: atomic_fetch_add(&last_serial, 1) + 1;
	accounts->pass++;
	accounts->refusals = 0;
	accounts->now_ns = clock_ns(CLOCK_MONOTONIC);
	*growth = (struct counts){};
	FOR_EACH_COMMON(value, port) {
		const struct hwcnt_definition *definition = hwcnt_definition_find(value->name);
		enum definition_id id = definition_id(definition);

		if (value->unavailable ||
		    value->flags & (HWCNT_VALUE_GAUGE | HWCNT_VALUE_SATURATED))
			continue;
		known |= definition_bit(definition);
		accounts->unattributed[id].part_of = value->part_of;
		if (accounts->pass == 1 || counts_know(last, id))
			growth->known |= definition_bit(definition);
		if (value->flags & (HWCNT_VALUE_APPROXIMATE | HWCNT_VALUE_RESET))
			growth->approximate |= definition_bit(definition);
		growth->values[id] =
			value->value - (value->value >= last->values[id] ? last->values[id] : 0);
		last->values[id] = value->value;
	}
	last->known = known;
}

static struct account *add_account(struct accounts *accounts, const char *key)
{
	struct account *account = calloc(1, sizeof(*account) + strlen(key) + 1);

	if (account) {
		memcpy(account->key, key, strlen(key));
		account->id = ++accounts->last_id;
		account->ended_at = accounts->pass;
		HASH_ADD_STR(accounts->table, key, account);
	}
	if (account && account->hh.tbl)
		return account;
	free(account);
	accounts->out_of_memory = true;
	return NULL;
}

struct account *accounts_open(struct accounts *accounts, const struct owner *owner)
{
	struct account *account;

	HASH_FIND_STR(accounts->table, owner->key, account);
	if (account && account->present_at == accounts->pass)
		return account;
	if ((!account || account->ended_at) && accounts->limit &&
	    accounts->present >= accounts->limit) {
		accounts->refusals++;
		return NULL;
	}
	account = account ?: add_account(accounts, owner->key);
	if (!account)
		return NULL;
	accounts->present += account->ended_at != 0;
	if (account->ended_at)
		FOR_EACH(tally, account->tallies, account->tally_count)
			tally->share.unseen_at = accounts->unseen_at[tally->share.definition];
	account->ended_at = 0;
	account->present_at = accounts->pass;
	account->pid = owner->pid;
	account->start = owner->start;
	/* A pod that is made again under its name has another cgroup. */
	if (owner->cgroup && (!account->cgroup || strcmp(account->cgroup, owner->cgroup) != 0)) {
		free(account->cgroup);
		account->cgroup = strdup(owner->cgroup);
		accounts->out_of_memory |= !account->cgroup;
	}
	/* A process may be renamed, and a QP find its peer. A job keeps its labels. */
	if (!account->identity || owner->identity->workload.pid || owner->identity->workload.qp) {
		atomic_fetch_add(&owner->identity->users, 1);
		identity_release(account->identity);
		account->identity = owner->identity;
	}
	return account;
}

static void miss(const struct accounts *accounts, struct tally *tally, const char *reason)
{
	tally->share.missed_at = accounts->pass;
	tally->share.reason = reason;
	tally->missed_ns = accounts->now_ns;
	tally->claimed = 0;
	tally->from_psns = 0;
}

static struct tally *find_tally(const struct account *account, enum definition_id definition)
{
	FOR_EACH(tally, account->tallies, account->tally_count)
		if (tally->share.definition == definition)
			return tally;
	return NULL;
}

static struct tally *make_tally(struct accounts *accounts, struct account *account,
				enum definition_id definition)
{
	struct tally *tally = find_tally(account, definition);

	if (tally || !selection_has_definition(accounts->selection, &definitions[definition]))
		return tally;
	tally = APPEND(account->tallies, account->tally_count);
	if (!tally) {
		accounts->out_of_memory = true;
		return NULL;
	}
	for (; tally > account->tallies && tally[-1].share.definition > definition; tally--)
		tally[0] = tally[-1];
	*tally = (struct tally){ .share = { .definition = definition,
					    .missed_at = account->working_at,
					    .reason = no_source,
					    .unseen_at = accounts->unseen_at[definition],
					    .part_of =
						    accounts->unattributed[definition].part_of } };
	return tally;
}

void account_claim(struct accounts *accounts, struct account *account,
		   enum definition_id definition, uint64_t amount, uint32_t qps, bool is_estimate)
{
	struct tally *tally = make_tally(accounts, account, definition);

	if (!tally)
		return;
	tally->qps += qps;
	if (tally->share.missed_at != accounts->pass)
		tally->claimed += amount;
	if (is_estimate)
		tally->share.estimated_at = accounts->pass;
}

void account_estimate(struct accounts *accounts, struct account *account,
		      enum definition_id definition, uint64_t packets)
{
	struct tally *tally = make_tally(accounts, account, definition);

	account_claim(accounts, account, definition, 0, 1, true);
	if (tally && tally->share.missed_at != accounts->pass)
		tally->from_psns += packets;
}

void account_miss(struct accounts *accounts, struct account *account, definition_set counters,
		  const char *reason)
{
	FOR_EACH_IN(id, counters) {
		struct tally *tally = make_tally(accounts, account, id);

		if (tally) {
			tally->qps++;
			miss(accounts, tally, reason);
		}
	}
}

void account_add_imbalance(struct account *account, definition_set counters, uint64_t imbalance)
{
	FOR_EACH(tally, account->tallies, account->tally_count)
		if (counters & definition_bit(&definitions[tally->share.definition]))
			tally->share.imbalance += imbalance;
}

void account_note_gap(const struct accounts *accounts, struct account *account)
{
	account->working_at = accounts->pass - 1;
	FOR_EACH(tally, account->tallies, account->tally_count) {
		tally->share.missed_at = account->working_at;
		tally->share.reason = no_source;
	}
}

static void find_gaps(const struct accounts *accounts, struct account *account, bool hides_qps)
{
	bool may_hide = hides_qps && account->present_at == accounts->pass;
	bool may_have_worked = account->working_qps || (may_hide && !account->has_had_qps);

	FOR_EACH(tally, account->tallies, account->tally_count) {
		if (!tally->qps && may_have_worked)
			miss(accounts, tally, no_source);
		else if (tally->qps < account->working_qps || (!tally->qps && may_hide))
			tally->share.estimated_at = accounts->pass;
		tally->qps = 0;
	}
	if (may_have_worked && accounts->pass > 1)
		account->working_at = accounts->pass;
	account->has_had_qps |= account->working_qps != 0;
	account->working_qps = 0;
}

/* One counter in one pass: the port's growth that is left, and the sums of the claims on it. */
struct budget {
	uint64_t left;
	uint64_t deferred;
	uint64_t claimed;
	uint64_t from_psns;
	uint64_t reads; /* the part of @from_psns that seems to be RDMA READ responses */
	bool has_estimates;
};

/* Grants @claim, scaled down if the outstanding claims, *@wanted, exceed what is *@left. */
static uint64_t grant_part(uint64_t *left, uint64_t *wanted, uint64_t claim)
{
	uint64_t part = claim;

	if (*wanted > *left)
		part = (uint64_t)((unsigned __int128)claim * *left / *wanted);
	*wanted -= claim;
	*left -= part;
	return part;
}

static void find_reads(const struct counts *growth, struct budget *budgets,
		       enum definition_id definition, enum definition_id opposite)
{
	uint64_t counted = growth->values[definition];

	budgets[definition].reads =
		psns_of_reads(budgets[definition].from_psns, counted, growth->values[opposite],
			      counted / 4 + PLAUSIBLE_LEAD);
}

static void fill_budgets(const struct accounts *accounts, struct budget budgets[DEFINITIONS])
{
	const struct counts *growth = &accounts->growth;

	for (int id = 0; id < DEFINITIONS; id++)
		budgets[id] =
			(struct budget){ .left = counts_know(growth, id) ? growth->values[id] :
									   UINT64_MAX };
	FOR_EACH_TALLY(account, tally, accounts) {
		struct budget *budget = &budgets[tally->share.definition];

		budget->deferred += tally->deferred;
		budget->claimed += tally->claimed;
		budget->from_psns += tally->from_psns;
	}
	find_reads(growth, budgets, DEFINITION_tx_packets, DEFINITION_rx_packets);
	find_reads(growth, budgets, DEFINITION_rx_packets, DEFINITION_tx_packets);
}

static void grant_deferred(const struct accounts *accounts, struct tally *tally,
			   struct budget *budget)
{
	uint64_t part = grant_part(&budget->left, &budget->deferred, tally->deferred);

	tally->share.total += part;
	if (part < tally->deferred || (part && tally->share.estimated_at == accounts->pass - 1))
		tally->share.estimated_at = accounts->pass;
}

static void grant_claim(const struct accounts *accounts, struct tally *tally, struct budget *budget)
{
	const char *reason = spoilt_by_reads(tally->from_psns, budget->reads);
	uint64_t part = grant_part(&budget->left, &budget->claimed, tally->claimed);

	tally->deferred = tally->claimed - part;
	if (reason) {
		budget->from_psns -= tally->from_psns;
		miss(accounts, tally, reason);
	}
	tally->share.total += part + tally->from_psns;
	tally->claimed = 0;
	tally->from_psns = 0;
	budget->has_estimates |=
		tally->share.estimated_at == accounts->pass || tally->share.imbalance;
}

static void add_unattributed(struct accounts *accounts, enum definition_id id,
			     struct budget *budget)
{
	struct share *rest = &accounts->unattributed[id];
	uint64_t given = budget->from_psns + accounts->psns_ahead[id];

	accounts->psns_ahead[id] =
		given > budget->left ? MIN(given - budget->left, budget->from_psns) : 0;
	budget->left -= MIN(given, budget->left);
	rest->definition = id;
	if (counts_know(&accounts->growth, id))
		rest->total += budget->left;
	if (!counts_know(&accounts->growth, id) || budget->has_estimates ||
	    accounts->growth.approximate & definition_bit(&definitions[id]))
		rest->estimated_at = accounts->pass;
}

static void share_out(struct accounts *accounts, definition_set explained)
{
	struct budget budgets[DEFINITIONS];

	fill_budgets(accounts, budgets);
	FOR_EACH_TALLY(account, tally, accounts)
		grant_deferred(accounts, tally, &budgets[tally->share.definition]);
	FOR_EACH_TALLY(account, tally, accounts)
		grant_claim(accounts, tally, &budgets[tally->share.definition]);
	for (int id = 0; id < DEFINITIONS; id++) {
		add_unattributed(accounts, id, &budgets[id]);
		/* Another's estimate may hold what an absent workload did between the readings. */
		if (!(explained & definition_bit(&definitions[id])) &&
		    (budgets[id].left ||
		     (budgets[id].has_estimates && accounts->growth.values[id])))
			accounts->unseen_at[id] = accounts->pass;
	}
	FOR_EACH_TALLY(account, tally, accounts) {
		enum definition_id id = tally->share.definition;

		if (accounts->unseen_at[id] == accounts->pass &&
		    (budgets[id].left || account->present_at != accounts->pass) &&
		    (!account->ended_at || account->ended_at == accounts->pass))
			tally->share.estimated_at = accounts->pass;
	}
}

static bool goes_on(const struct accounts *accounts, const struct account *account)
{
	return account->present_at == accounts->pass ||
	       (account->pid && process_lives(account->pid, account->start)) ||
	       (account->cgroup && cgroup_is_populated(account->cgroup));
}

static void free_account(struct account *account)
{
	identity_release(account->identity);
	free(account->cgroup);
	free(account->tallies);
	free(account);
}

void accounts_end_pass(struct accounts *accounts, bool hides_qps, definition_set explained)
{
	struct account *account, *next;

	FOR_EACH_ACCOUNT(each, accounts) {
		find_gaps(accounts, each, hides_qps);
		if (!each->ended_at && !goes_on(accounts, each)) {
			each->ended_at = accounts->pass;
			accounts->present--;
		}
	}
	share_out(accounts, explained);
	HASH_ITER(hh, accounts->table, account, next) {
		if (account->ended_at && !account->references && !accounts->keeps_ended &&
		    accounts->pass > account->ended_at + PASSES_AFTER_END) {
			HASH_DEL(accounts->table, account); // NOLINT(clang-analyzer-unix.Malloc)
			free_account(account);
		}
	}
}

bool accounts_publish(const struct accounts *accounts, struct workloads *workloads)
{
	struct workload_row *row;

	FOR_EACH_ACCOUNT(account, accounts) {
		row = workloads_add(workloads, account->identity, account->id);
		if (!row)
			return false;
		row->workload.has_ended = account->ended_at;
		FOR_EACH(tally, account->tallies, account->tally_count)
			if (!row_add_share(row, &tally->share,
					   tally->missed_ns && accounts->now_ns - tally->missed_ns <
								       GAP_SHOWS_NS))
				return false;
	}
	row = workloads_add(workloads, NULL, 0);
	if (!row)
		return false;
	row->workload.left_out = accounts->refusals;
	for (int id = 0; id < DEFINITIONS; id++)
		if (counts_know(&accounts->port, id) &&
		    !row_add_share(row, &accounts->unattributed[id], false))
			return false;
	workloads->ledger = accounts->serial;
	workloads->pass = accounts->pass;
	return true;
}

void accounts_free(struct accounts *accounts)
{
	struct account *account = accounts->table, *next;

	HASH_CLEAR(hh, accounts->table);
	for (; account; account = next) {
		next = account->hh.next;
		free_account(account);
	}
}
