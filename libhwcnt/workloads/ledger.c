// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <arpa/inet.h>
#include <inttypes.h>

#include "ledger.h"
#include "loopback.h"
#include "vendors/lookup.h"

static const char looped_back[] =
	"a QP may talk to another of its device, which the interface does not see";

static bool is_same_qp(const struct listed_qp *before, const struct listed_qp *now)
{
	if (before->pd != now->pd || before->type != now->type || before->module != now->module)
		return false;
	return before->state < QP_RTR || (now->state >= QP_RTR && before->remote == now->remote);
}

static void set_account(struct followed_qp *qp, struct account *account)
{
	if (qp->account)
		qp->account->references--;
	if (account)
		account->references++;
	qp->account = account;
}

static void keep(struct ledger *ledger, const struct followed_qp *qp)
{
	struct followed_qp *copy = APPEND(ledger->qps, ledger->qp_count);

	ledger->accounts.out_of_memory |= !copy;
	if (copy)
		*copy = *qp;
}

static void keep_gone(struct ledger *ledger, struct followed_qp *qp)
{
	if (++qp->missing <= PASSES_OF_A_GONE_QP)
		keep(ledger, qp);
	else
		set_account(qp, NULL);
}

static void update(struct followed_qp *qp, const struct listed_qp *listed)
{
	const struct listed_qp before = qp->listed;

	qp->listed = *listed;
	if (before.has_peer) {
		qp->listed.has_peer = true;
		memcpy(qp->listed.peer, before.peer, sizeof(before.peer));
	}
}

/* Management datagrams are nobody's. */
static void follow_qps(struct ledger *ledger, const struct pass *pass)
{
	struct followed_qp *before = ledger->qps;
	size_t count = ledger->qp_count, at = 0;

	ledger->qps = NULL;
	ledger->qp_count = 0;
	FOR_EACH(listed, pass->resources->qps, pass->resources->qp_count) {
		struct followed_qp qp = { .send_psn = NO_PSN,
					  .receive_psn = NO_PSN,
					  .earlier_set = NO_SET };

		if (listed->port != pass->port_number || listed->type <= QP_GSI)
			continue;
		for (; at < count && before[at].listed.number <= listed->number; at++) {
			if (before[at].listed.number == listed->number && !before[at].missing &&
			    is_same_qp(&before[at].listed, listed))
				qp = before[at];
			else
				keep_gone(ledger, &before[at]);
		}
		qp.serial = qp.serial ?: ++ledger->last_serial;
		update(&qp, listed);
		keep(ledger, &qp);
	}
	for (; at < count; at++)
		keep_gone(ledger, &before[at]);
	free(before);
}

static struct account *open_described(struct ledger *ledger, const struct hwcnt_workload *workload,
				      char *key)
{
	struct owner owner = { .identity = identity_new(workload), .key = key };
	struct account *account = owner.identity ? accounts_open(&ledger->accounts, &owner) : NULL;

	ledger->accounts.out_of_memory |= !owner.identity;
	identity_release(owner.identity);
	return account;
}

/* @of_process may be NULL. */
static struct account *open_for_qp(struct ledger *ledger, const struct followed_qp *qp,
				   const struct identity *of_process)
{
	const struct listed_qp *listed = &qp->listed;
	struct hwcnt_workload workload = { .command = listed->module, .is_kernel = listed->module };
	char key[32], peer[INET6_ADDRSTRLEN];
	struct in6_addr address;

	if (of_process)
		workload = of_process->workload;
	else if (qp->account)
		workload = qp->account->identity->workload;
	workload.qp = listed->number;
	memcpy(&address, listed->peer, sizeof(address));
	if (listed->has_peer && IN6_IS_ADDR_V4MAPPED(&address))
		workload.peer = inet_ntop(AF_INET, listed->peer + 12, peer, sizeof(peer));
	else if (listed->has_peer)
		workload.peer = inet_ntop(AF_INET6, &address, peer, sizeof(peer));
	snprintf(key, sizeof(key), "%" PRIu64, qp->serial);
	return open_described(ledger, &workload, key);
}

static struct account *find_account(struct ledger *ledger, struct owners *owners,
				    const struct followed_qp *qp)
{
	const struct owner *owner = owners_find(owners, qp->listed.thread);
	char key[OWNER_KEY_SIZE];

	ledger->accounts.out_of_memory |= !owner;
	if (!owner)
		return NULL;
	if (owners->by == HWCNT_BY_QP)
		return open_for_qp(ledger, qp, owner->identity);
	if (owner->identity)
		return accounts_open(&ledger->accounts, owner);
	if (qp->listed.module && owners->by == HWCNT_BY_PROCESS) {
		snprintf(key, sizeof(key), "kernel %s", qp->listed.module);
		return open_described(
			ledger,
			&(struct hwcnt_workload){ .command = qp->listed.module, .is_kernel = true },
			key);
	}
	/* Its thread or its process has ended, which makes it no other's. */
	if (qp->account && !qp->account->ended_at)
		qp->account->present_at = ledger->accounts.pass;
	return qp->account;
}

static void assign(struct ledger *ledger, struct owners *owners, struct followed_qp *qp)
{
	uint32_t refusals = ledger->accounts.refusals;

	set_account(qp, find_account(ledger, owners, qp));
	if (qp->account && qp->was_left_out)
		account_note_gap(&ledger->accounts, qp->account);
	qp->was_left_out = ledger->accounts.refusals != refusals && qp_has_worked(qp);
}

static void add_tenant(struct ledger *ledger, struct account *account)
{
	ledger->tenancy.is_shared |= !account || (ledger->tenant && ledger->tenant != account);
	ledger->tenant = account;
}

static void find_accounts(struct ledger *ledger, struct owners *owners,
			  const struct resources *resources)
{
	ledger->tenancy = (struct tenancy){ .is_shared = !resources->knows_contexts ||
							 owners->by == HWCNT_BY_QP };
	ledger->tenant = NULL;
	FOR_EACH(qp, ledger->qps, ledger->qp_count) {
		if (!qp->missing) {
			assign(ledger, owners, qp);
			add_tenant(ledger, qp->account);
		}
		if (qp->account && qp_has_worked(qp) && qp->missing < PASSES_OF_A_GONE_QP)
			qp->account->working_qps++;
	}
	if (owners->by == HWCNT_BY_QP)
		return;
	/* Whoever has the device open may have QPs that are not listed. */
	FOR_EACH(context, resources->contexts, resources->context_count) {
		const struct owner *owner = owners_find(owners, context->thread);

		ledger->accounts.out_of_memory |= !owner;
		add_tenant(ledger, owner && owner->identity ?
					   accounts_open(&ledger->accounts, owner) :
					   NULL);
	}
	ledger->tenancy.account = ledger->tenant ? ledger->tenant->id : 0;
}

/* Returns the workload that alone had the device at both ends of the interval, or at either. */
static struct account *sole_tenant(const struct ledger *ledger, const struct tenancy *before,
				   struct account *earlier)
{
	const struct tenancy *now = &ledger->tenancy;

	if (ledger->accounts.pass == 1 || before->is_shared || now->is_shared ||
	    (before->account && now->account && before->account != now->account))
		return NULL;
	return ledger->tenant ?: earlier;
}

static void claim_from_wire(struct ledger *ledger, struct followed_qp *qp,
			    const struct psn_steps *steps)
{
	bool was_seen = wire_claim(&ledger->wire, &ledger->accounts, qp);

	if (was_seen || !(steps->sent.packets || steps->received.packets))
		qp->moves_unseen = 0;
	/* Once can be by chance, since the PSNs are read later. */
	else if (qp->moves_unseen++ && wire_may_hold(&ledger->wire, qp))
		wire_doubt(&ledger->accounts, qp->account);
}

/* Returns those of the wire's counters that @sole has to take from the port. */
static definition_set claim_loopback(struct ledger *ledger, const struct psn_steps *steps,
				     struct account *sole)
{
	struct accounts *accounts = &ledger->accounts;
	definition_set of_wire = wire_definitions(), from_port = 0;
	bool sole_uses_wire = false;

	loopback_find(ledger->qps, steps, ledger->qp_count, &ledger->wire, accounts);
	for (size_t i = 0; i < ledger->qp_count; i++) {
		const struct followed_qp *qp = &ledger->qps[i];
		definition_set unknown = of_wire;

		sole_uses_wire |= qp->has_been_seen && qp->account == sole;
		if (!qp->may_loop_back)
			continue;
		if (qp->account == sole) {
			from_port = unknown & accounts->growth.known;
			unknown &= ~from_port;
		} else if (!qp->missing) {
			unknown &= ~psns_claim(accounts, qp, &steps[i], true);
		}
		FOR_EACH(definition, definitions, DEFINITIONS)
			if (unknown & definition_bit(definition))
				account_miss(accounts, qp->account, definition_id(definition),
					     looped_back);
	}
	/* A change of source loses the packets that fell between the two readings. */
	if (from_port && sole_uses_wire)
		wire_doubt(accounts, sole);
	return from_port;
}

/* Returns the counters that @sole, which may be NULL, must not take from the port. */
static definition_set claim_by_qp(struct ledger *ledger, const struct pass *pass, bool uses_wire,
				  struct account *sole)
{
	struct psn_steps *steps = calloc(ledger->qp_count + 1, sizeof(*steps));
	definition_set spoken = uses_wire ? wire_definitions() : 0;

	if (!steps) {
		ledger->accounts.out_of_memory = true;
		return spoken;
	}
	for (size_t i = 0; i < ledger->qp_count; i++) {
		steps[i] = psns_advance(&ledger->qps[i], &ledger->accounts.growth);
		ledger->psns_move |= steps[i].sent.packets || steps[i].received.packets;
	}
	for (size_t i = 0; i < ledger->qp_count; i++) {
		struct followed_qp *qp = &ledger->qps[i];

		if (!qp->account || !qp_has_worked(qp))
			continue;
		if (uses_wire)
			claim_from_wire(ledger, qp, &steps[i]);
		else if (!sole && !qp->has_set && qp->missing < PASSES_OF_A_GONE_QP)
			psns_claim(&ledger->accounts, qp, &steps[i], ledger->psns_move);
	}
	if (uses_wire && pass->driver != DRIVER_hwcnt)
		spoken &= ~claim_loopback(ledger, steps, sole);
	free(steps);
	return spoken;
}

bool ledger_add_pass(struct ledger *ledger, struct owners *owners, const struct pass *pass,
		     struct workloads *workloads)
{
	const struct driver *driver = drivers[pass->driver];
	const struct tenancy before = ledger->tenancy;
	struct accounts *accounts = &ledger->accounts;
	struct account *earlier = ledger->tenant, *sole;
	definition_set spoken;
	bool uses_wire;

	accounts_start_pass(accounts, pass->port);
	ledger->psns_move |= driver->has_live_psns;
	if (!wire_update(&ledger->wire, pass->streams, pass->stream_count, accounts->pass == 1))
		return false;
	/* The shares of a count must be in its unit, or the rest would take up the difference. */
	if (driver->omits_link_header && (counts_know(&accounts->port, DEFINITION_tx_bytes) ||
					  counts_know(&accounts->port, DEFINITION_rx_bytes)))
		wire_omit_link_headers(&ledger->wire);
	/* What a device counted before it was first read may be older than this pass. */
	uses_wire = pass->has_streams && (ledger->had_streams || accounts->pass == 1);
	ledger->had_streams = pass->has_streams;

	follow_qps(ledger, pass);
	wire_find_peers(&ledger->wire, ledger->qps, ledger->qp_count);
	find_accounts(ledger, owners, pass->resources);
	if (accounts->out_of_memory)
		return false;

	/* A hwcnt device counts all on its interface, whoever has it or its neighbour open. */
	sole = pass->driver == DRIVER_hwcnt ? NULL : sole_tenant(ledger, &before, earlier);
	sets_claim(&ledger->sets, accounts, pass->resources, pass->port_number, pass->driver,
		   ledger->qps, ledger->qp_count, !sole);
	spoken = claim_by_qp(ledger, pass, uses_wire, sole);
	if (sole)
		account_claim_port(accounts, sole, spoken);
	accounts_end_pass(accounts, driver->hides_qps);
	return !accounts->out_of_memory && accounts_publish(accounts, workloads);
}

void ledger_free(struct ledger *ledger)
{
	accounts_free(&ledger->accounts);
	sets_free(&ledger->sets);
	wire_free(&ledger->wire);
	free(ledger->qps);
}
