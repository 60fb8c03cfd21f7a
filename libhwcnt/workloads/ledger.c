// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <arpa/inet.h>
#include <inttypes.h>
#include <sys/param.h>

#include "ledger.h"
#include "vendors/lookup.h"

#define ALL_COUNTERS (~(definition_set)0)

static const char looped_back[] =
	"the hwcnt device has not seen all that the port sent, as when QPs talk within one device";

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

/* Management datagrams are nobody's. mlx5 sends those of QP 1 through UD QPs of its own. */
static bool is_for_management(const struct listed_qp *qp)
{
	return qp->type <= QP_GSI || (qp->module && !strcmp(qp->module, "mlx5_ib"));
}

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

		if (listed->port != pass->port_number || is_for_management(listed))
			continue;
		for (; at < count && before[at].listed.number <= listed->number; at++) {
			if (before[at].listed.number == listed->number && !before[at].missing &&
			    is_same_qp(&before[at].listed, listed))
				qp = before[at];
			else
				keep_gone(ledger, &before[at]);
		}
		qp.serial = qp.serial ?: ++ledger->last_serial;
		if (qp.listed.state != listed->state)
			qp.changed_at = ledger->accounts.pass;
		if (qp.listed.has_peer) {
			listed->has_peer = true;
			memcpy(listed->peer, qp.listed.peer, sizeof(listed->peer));
		}
		qp.listed = *listed;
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
	/* The thread that created the QP has ended, so the QP stays with its last account. */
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

static void add_device_user(struct ledger *ledger, struct account *account)
{
	ledger->is_shared |= !account || (ledger->device_user && ledger->device_user != account);
	ledger->device_user = account;
}

static void find_accounts(struct ledger *ledger, struct owners *owners,
			  const struct resources *resources)
{
	ledger->is_shared = !resources->knows_contexts || owners->by == HWCNT_BY_QP;
	ledger->device_user = NULL;
	FOR_EACH(qp, ledger->qps, ledger->qp_count) {
		if (!qp->missing) {
			assign(ledger, owners, qp);
			add_device_user(ledger, qp->account);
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
		add_device_user(ledger, owner && owner->identity ?
						accounts_open(&ledger->accounts, owner) :
						NULL);
	}
}

static bool is_at_work(const struct followed_qp *qp)
{
	return qp->account && qp_has_worked(qp);
}

/* Whether its PSNs show that it has had no traffic since it was found. */
static bool has_idle_psns(const struct ledger *ledger, const struct followed_qp *qp)
{
	return ledger->psns_move && qp->receive_psn != NO_PSN && !qp->has_moved && !qp->missing &&
	       qp->changed_at != ledger->accounts.pass;
}

/*
 * Others may have come and gone since the last pass, and the port also counts management and IPoIB.
 * So a direction is exact only if the workload's PSNs account for each of its packets.
 */
static void claim_as_sole(struct ledger *ledger, struct account *sole, definition_set covered,
			  bool hides_qps)
{
	const definition_set tx = BIT_OF(tx_packets) | BIT_OF(tx_bytes);
	const definition_set rx = BIT_OF(rx_packets) | BIT_OF(rx_bytes);
	struct accounts *accounts = &ledger->accounts;
	const struct counts *growth = &accounts->growth;
	uint64_t port_sent = growth->values[DEFINITION_tx_packets], sent = 0;
	uint64_t port_received = growth->values[DEFINITION_rx_packets], received = 0;
	definition_set sure = 0;
	bool is_idle = !hides_qps;

	FOR_EACH(qp, ledger->qps, ledger->qp_count) {
		if (qp->account != sole || !qp_has_worked(qp))
			continue;
		sent += qp->sent.packets;
		received += qp->received.packets;
		is_idle &= has_idle_psns(ledger, qp);
	}
	/* Leave alone the counters that another source has already claimed. */
	FOR_EACH(tally, sole->tallies, sole->tally_count)
		if (tally->qps)
			covered |= definition_bit(&definitions[tally->share.definition]);
	if (!is_idle && counts_know(growth, DEFINITION_tx_packets) &&
	    counts_know(growth, DEFINITION_rx_packets))
		sure = tx | rx;
	/*
	 * Error counters are exact too if the workload sent every packet, and the port received no
	 * more than its incoming requests plus one response for each packet sent.
	 */
	if (sure && sent && port_sent == sent && port_received <= sent + received)
		sure = ALL_COUNTERS;
	sure &= ~growth->approximate;
	FOR_EACH_IN(id, growth->known & ~covered)
		account_claim(accounts, sole, id, is_idle ? 0 : growth->values[id],
			      MAX(sole->working_qps, 1),
			      growth->values[id] && !(sure & definition_bit(&definitions[id])));
	account_add_imbalance(sole, tx & ~covered, port_sent - sent);
	account_add_imbalance(sole, rx & ~covered, port_received - received);
}

/* Whether the port has sent packets that are in no stream. Streams are read later, and may lead. */
static bool has_bypassed_wire(struct ledger *ledger)
{
	const struct counts *growth = &ledger->accounts.growth;
	uint64_t on_wire = ledger->wire_lead + wire_total(&ledger->wire, true, STREAM_PACKETS);
	uint64_t sent = growth->values[DEFINITION_tx_packets];

	ledger->wire_lead = on_wire - MIN(sent, on_wire);
	return sent > on_wire || !counts_know(growth, DEFINITION_tx_packets);
}

/* Returns the counters that the streams of known QPs explain in full. */
static definition_set claim_from_wire(struct ledger *ledger, const struct pass *pass)
{
	struct accounts *accounts = &ledger->accounts;
	const struct counts *growth = &accounts->growth;
	const definition_set of_wire = wire_definitions();
	struct wire_streams *wire = &ledger->wire;
	uint64_t unseen_packets =
		growth->values[DEFINITION_tx_packets] - wire_total(wire, true, STREAM_PACKETS);
	uint64_t unseen_bytes =
		growth->values[DEFINITION_rx_bytes] - wire_total(wire, false, STREAM_BYTES);
	bool has_unknown_streams = !wire_claim(wire, accounts, ledger->qps, ledger->qp_count);
	bool bypassed = has_bypassed_wire(ledger), has_loopback = false;

	FOR_EACH(qp, ledger->qps, ledger->qp_count) {
		if (!is_at_work(qp))
			continue;
		/* In totals, a stream may be younger than its QP, or have been an earlier one's. */
		if (accounts->pass == 1 && (unseen_packets || has_unknown_streams))
			FOR_EACH_IN(id, of_wire)
				account_claim(accounts, qp->account, id, 0, 0, true);
		if (pass->driver == DRIVER_hwcnt)
			continue;
		/* Only a UD QP can use the wire and also talk within its device. */
		if (qp->listed.type == QP_UD)
			account_add_imbalance(qp->account, of_wire, unseen_packets);
		/* A stream's bytes include the padding of a short frame, and the port's do not. */
		if (counts_know(growth, DEFINITION_rx_bytes))
			account_add_imbalance(qp->account, BIT_OF(rx_bytes), unseen_bytes);
		/* Packets for the same device skip the interface, whichever QP sends them. */
		if (!bypassed || qp->has_been_seen || qp->missing >= PASSES_OF_A_GONE_QP ||
		    (qp->changed_at == 1 && has_idle_psns(ledger, qp)))
			continue;
		has_loopback = true;
		account_miss(accounts, qp->account, of_wire & ~psns_claim(accounts, qp, true),
			     looped_back);
		qp->sent = qp->received = (struct psn_step){};
	}
	return has_unknown_streams || (bypassed && !has_loopback) ? 0 : of_wire;
}

bool ledger_add_pass(struct ledger *ledger, struct owners *owners, const struct pass *pass,
		     struct workloads *workloads)
{
	const struct driver *driver = drivers[pass->driver];
	struct accounts *accounts = &ledger->accounts;
	struct account *earlier = ledger->device_user, *sole = NULL;
	bool was_shared = ledger->is_shared || !accounts->pass, uses_wire;
	definition_set explained = 0;

	accounts_start_pass(accounts, pass->port);
	accounts->is_by_qp = owners->by == HWCNT_BY_QP;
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
	FOR_EACH(qp, ledger->qps, ledger->qp_count) {
		psns_advance(qp, &accounts->growth);
		ledger->psns_move |= qp->sent.packets || qp->received.packets;
	}
	wire_find_peers(&ledger->wire, ledger->qps, ledger->qp_count);
	find_accounts(ledger, owners, pass->resources);
	if (accounts->out_of_memory)
		return false;

	/* A hwcnt device counts all on its interface, whoever has it or its neighbour open. */
	if (pass->driver != DRIVER_hwcnt && !was_shared && !ledger->is_shared &&
	    (!earlier || !ledger->device_user || earlier == ledger->device_user))
		sole = ledger->device_user ?: earlier;
	sets_claim(&ledger->sets, accounts, pass->resources, pass->port_number, pass->driver,
		   ledger->qps, ledger->qp_count);
	if (uses_wire)
		explained = claim_from_wire(ledger, pass);
	if (sole)
		claim_as_sole(ledger, sole, uses_wire ? wire_definitions() : 0, driver->hides_qps);
	FOR_EACH(qp, ledger->qps, ledger->qp_count) {
		if (!uses_wire && !sole && is_at_work(qp) && !qp->has_set &&
		    qp->missing < PASSES_OF_A_GONE_QP)
			psns_claim(accounts, qp, ledger->psns_move);
		/*
		 * The port may show only in the next pass that its packets have skipped the wire.
		 */
		if (!uses_wire || qp->has_been_seen)
			qp->sent = qp->received = (struct psn_step){};
	}
	accounts_end_pass(accounts, driver->hides_qps,
			  accounts->is_by_qp ? ALL_COUNTERS : explained);
	if (accounts->out_of_memory || !accounts_publish(accounts, workloads))
		return false;
	workloads->rows[workloads->count - 1].workload.read_within_ns =
		psns_pace(&ledger->pace, accounts, pass->rate_bps, pass->read_ns);
	return true;
}

void ledger_free(struct ledger *ledger)
{
	accounts_free(&ledger->accounts);
	sets_free(&ledger->sets);
	wire_free(&ledger->wire);
	free(ledger->qps);
}
