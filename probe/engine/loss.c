// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The findings about lost probes. */
#include <string.h>

#include "likelihood.h"
#include "util/array.h"
#include "verdicts.h"

#define CRITICAL_LOSS 0.01
/* A kind of probe is spared if it loses less than this share of the other's rate. */
#define SPARED 0.1
#define TELLING_LOSSES 5
/* Paths that end in nothing at so many places are likelier one switch than as many links. */
#define FEWEST_DEAD_ENDS_OF_SWITCH 3

static const char link_advice[] =
	"Read the CRC, FEC and discard counters at both ends of that link, and the optics' power.";
static const char own_link_advice[] =
	"Run 'hwcnt check' on that host, and read the counters of its switch port.";
static const char router_advice[] =
	"Read that switch's discard counters and its log, and take it out of the routes.";
static const char dead_switch_advice[] =
	"Look for a switch next to these that forwards nothing, and is still in their routes.";
static const char mtu_advice[] = "Compare the MTU at both ends of that link with the hosts'.";
static const char class_advice[] =
	"Compare the QoS maps, the queues and the ACLs at both ends of that link with the others'.";
static const char infiniband_advice[] = "Run 'hwcnt fabric', which names the cable.";
static const char pathless_advice[] =
	"Run 'hwcnt check' on those hosts, and read the switches' error and discard counters.";

/* What is said of one fault, and of those that are folded into it. */
struct account {
	const struct fault *fault;
	struct ends *links;
	size_t link_count;
	bool is_switch;
	bool may_be_switch; /* or the only host's link, which then is in @links */
	bool is_dead_switch; /* @links are all that lead to it or from it */
	bool is_folded;
	double loss_back; /* in the other direction of the same cable, or 0 */
};

static struct counts job_counts(const struct fault *fault)
{
	const struct counts *small = &fault->counts[PROBE_SMALL],
			    *large = &fault->counts[PROBE_LARGE];

	return (struct counts){ small->sent + large->sent, small->lost + large->lost };
}

static bool is_spared(struct counts spared, struct counts hit)
{
	return loss_of(spared) < SPARED * loss_of(hit) &&
	       (double)spared.sent * loss_of(hit) >= TELLING_LOSSES;
}

struct wording {
	struct hwcnt_finding draft;
	struct phrase text;
	double loss;
};

static struct phrase format_loss(struct counts counts)
{
	return phrase_format("%s (%llu of %llu)", format_percent(loss_of(counts)).chars,
			     (unsigned long long)counts.lost, (unsigned long long)counts.sent);
}

static struct wording word_class(unsigned int class, struct counts lost, unsigned int spared_class)
{
	return (struct wording){
		{ .kind = "class_lost", .cause = "switch", .advice = class_advice },
		phrase_format(
			"%s of the probes in traffic class %u (DSCP %u) were lost, while those in "
			"class %u passed",
			format_loss(lost).chars, class, class >> 2, spared_class),
		loss_of(lost),
	};
}

/* Bit errors hit a large packet more often too, but never nearly all of them. */
static struct wording word_loss(const struct judging *judging, const struct fault *fault)
{
	const struct probe_options *options = judging->survey->options;
	const struct counts small = fault->counts[PROBE_SMALL], large = fault->counts[PROBE_LARGE];
	const struct counts other = fault->counts[PROBE_OTHER_CLASS], job = job_counts(fault);

	if (fault->is_other_class)
		return word_class(options->other_class, other, options->job_class);
	if (is_spared(small, large)) {
		bool is_mtu = loss_of(large) > 0.9;

		return (struct wording){
			{ .kind = "large_packets_lost",
			  .cause = is_mtu ? "switch" : "unknown",
			  .advice = is_mtu ? mtu_advice : link_advice },
			phrase_format("%s of the large probes were lost, and %s of the small ones",
				      format_loss(large).chars,
				      format_percent(loss_of(small)).chars),
			loss_of(large),
		};
	}
	if (is_spared(other, small) && (double)other.sent * loss_of(small) >= 2 * TELLING_LOSSES)
		return word_class(options->job_class, job, options->other_class);
	return (struct wording){
		{ .kind = "packets_lost", .cause = "unknown", .advice = link_advice },
		phrase_format("%s of the probes were lost", format_loss(job).chars),
		loss_of(job),
	};
}

static void finish_draft(struct wording *wording, const struct fault *fault)
{
	bool is_critical = wording->loss >= CRITICAL_LOSS && !fault->is_other_class;

	wording->draft.severity = is_critical ? HWCNT_CRITICAL : HWCNT_WARNING;
	wording->draft.weight = (uint64_t)(wording->loss * 1e9);
}

static const struct part *best_part(const struct judging *judging, const struct fault *fault)
{
	return &judging->paths->parts[fault->parts[0]];
}

static void add_link(const struct judging *judging, struct account *account, struct ends link)
{
	struct ends *slot;

	for (size_t i = 0; i < account->link_count; i++)
		if (!memcmp(&account->links[i], &link, sizeof(link)))
			return;
	slot = APPEND(account->links, account->link_count);
	if (slot)
		*slot = link;
	judging->survey->out_of_memory |= !slot;
}

static void blame(const struct judging *judging, struct account *account, uint32_t index)
{
	const struct part *part = &judging->paths->parts[index];
	struct probe_link *link = &judging->picture->result->links[judging->picture->links[index]];

	link->is_blamed = true;
	link->loss = word_loss(judging, account->fault).loss;
	add_link(judging, account, (struct ends){ part->from, part->to, part->address });
}

/* If not, a neighbour goes by two addresses, and only seems to have a link in one direction. */
static bool has_ways_back(const struct paths *paths, uint32_t router)
{
	for (size_t i = 0; i < paths->part_count; i++) {
		const struct part *link = &paths->parts[i];

		if (link->type == PART_LINK && link->from == router && !is_port(paths, link->to) &&
		    !has_unknown_end(paths, link) && find_link(paths, link->to, router) == NONE)
			return false;
	}
	return true;
}

/* A dead link returns no trace, but the same cable may have been traced the other way. */
static uint32_t guess_far_end(const struct paths *paths, uint32_t router)
{
	uint32_t found = NONE;

	for (size_t i = 0; i < paths->part_count; i++) {
		const struct part *link = &paths->parts[i];

		if (link->type != PART_LINK || link->to != router || is_port(paths, link->from) ||
		    has_unknown_end(paths, link) || find_link(paths, router, link->from) != NONE)
			continue;
		if (found != NONE || link->address != NONE)
			return NONE;
		found = link->from;
	}
	return has_ways_back(paths, router) ? found : NONE;
}

static void name_dead_ends(const struct judging *judging, struct account *account)
{
	const struct routers *routers = &judging->paths->routers;

	/* A port's own link may have lost the traces, on whichever path they took. */
	for (size_t i = 0; i < account->link_count; i++)
		if (is_port(judging->paths, account->links[i].from))
			return;
	for (size_t i = 0; i < account->link_count; i++) {
		struct ends *link = &account->links[i];
		uint32_t far = link->to == routers->dead_end ?
				       guess_far_end(judging->paths, link->from) :
				       NONE;

		if (far != NONE) {
			link->to = far;
			account->links[0] = *link;
			account->link_count = 1;
		}
	}
}

/* No port has seen both, so they may be two addresses of one router. */
static bool may_be_one_router(const struct judging *judging, uint32_t a, uint32_t b)
{
	const struct paths *paths = judging->paths;
	const struct flow *flows = judging->survey->flows;
	uint32_t first = find_router(paths, a), second = find_router(paths, b);
	bool *has_seen, is_seen_twice = false;

	if (a < paths->routers.first_address || b < paths->routers.first_address || first == NONE ||
	    second == NONE || paths->routers.is_inbound[a] || paths->routers.is_inbound[b])
		return false;
	has_seen = allocate(judging->survey, judging->survey->probers->port_count, sizeof(bool));
	if (!has_seen)
		return false;
	FOR_EACH_IN(flow, &paths->flows_of_part, first)
		has_seen[flows[*flow].id.from] = true;
	FOR_EACH_IN(flow, &paths->flows_of_part, second)
		is_seen_twice |= has_seen[flows[*flow].id.from];
	free(has_seen);
	return !is_seen_twice;
}

/* Then the router cannot be told from the link that leads to it. */
static bool may_have_one_way_in(const struct judging *judging, uint32_t router)
{
	uint32_t first = NONE;

	for (size_t i = 0; i < judging->paths->part_count; i++) {
		const struct part *link = &judging->paths->parts[i];

		if (link->type != PART_LINK || link->to != router)
			continue;
		if (first == NONE)
			first = link->from;
		else if (!may_be_one_router(judging, first, link->from))
			return false;
	}
	return true;
}

static bool has_only_flows_of(const struct judging *judging, uint32_t router, uint32_t port)
{
	FOR_EACH_IN(index, &judging->paths->flows_of_part, router) {
		const struct probe_flow *flow = &judging->survey->flows[*index].id;

		if (flow->from != port && flow->to != port)
			return false;
	}
	return true;
}

/* A leaf cannot be told from the cable of a port that all its flows start or end at. */
static void blame_only_ports(const struct judging *judging, struct account *account,
			     uint32_t router)
{
	const struct paths *paths = judging->paths;

	for (uint32_t i = 0; i < paths->part_count; i++) {
		const struct part *link = &paths->parts[i];
		uint32_t back;

		if (link->type != PART_LINK || link->to != paths->parts[router].from ||
		    !is_port(paths, link->from) || !has_only_flows_of(judging, router, link->from))
			continue;
		blame(judging, account, i);
		back = find_link(paths, link->to, link->from);
		if (back != NONE)
			blame(judging, account, back);
	}
}

static void list_links(const struct judging *judging, struct account *account)
{
	const struct paths *paths = judging->paths;
	const struct part *best = best_part(judging, account->fault);

	if (best->type == PART_LINK) {
		for (size_t i = 0; i < account->fault->part_count; i++)
			blame(judging, account, account->fault->parts[i]);
		name_dead_ends(judging, account);
	}
	if (best->type != PART_ROUTER)
		return;
	for (size_t i = 0; i < account->fault->part_count; i++)
		blame_only_ports(judging, account, account->fault->parts[i]);
	account->may_be_switch = account->link_count;
	if (account->may_be_switch)
		return;
	account->is_switch = !may_have_one_way_in(judging, best->from);
	for (uint32_t i = 0; i < paths->part_count; i++) {
		const struct part *link = &paths->parts[i];

		if (link->type == PART_LINK &&
		    (account->is_switch ? link->from : link->to) == best->from)
			blame(judging, account, i);
	}
}

static bool is_unknown(const struct judging *judging, uint32_t node)
{
	return is_unknown_node(&judging->paths->routers, node);
}

/* A lossy link loses traces too, and so also shows as a link to an unknown router. */
static bool is_vaguer(const struct judging *judging, const struct ends *vague,
		      const struct ends *link)
{
	if (is_unknown(judging, link->from) || is_unknown(judging, link->to))
		return false;
	if (is_unknown(judging, vague->to))
		return vague->from == link->from;
	return is_unknown(judging, vague->from) && vague->to == link->to;
}

static bool is_about_links(const struct account *account)
{
	return !account->is_folded && account->link_count && !account->is_switch &&
	       !account->may_be_switch;
}

static bool has_vaguer_link(const struct judging *judging, const struct account *vague,
			    const struct account *account)
{
	for (size_t i = 0; i < vague->link_count; i++)
		for (size_t j = 0; j < account->link_count; j++)
			if (is_vaguer(judging, &vague->links[i], &account->links[j]))
				return true;
	return false;
}

static bool is_way_back(const struct account *account, const struct account *other)
{
	const struct ends *a = account->links, *b = other->links;

	return account->link_count == 1 && other->link_count == 1 && !account->loss_back &&
	       a->from == b->to && a->to == b->from && a->address == NONE && b->address == NONE;
}

static bool may_be_one_link(const struct judging *judging, const struct ends *a,
			    const struct ends *b)
{
	if (a->from == b->from && a->to == b->to)
		return false;
	return (a->from == b->from || may_be_one_router(judging, a->from, b->from)) &&
	       (a->to == b->to || may_be_one_router(judging, a->to, b->to));
}

static void fold(const struct judging *judging, struct account *account, struct account *other)
{
	const struct ends *a = account->links, *b = other->links;
	const struct wording own = word_loss(judging, account->fault);
	const struct wording others = word_loss(judging, other->fault);

	if ((is_unknown(judging, b->from) || is_unknown(judging, b->to)) &&
	    has_vaguer_link(judging, other, account)) {
		other->is_folded = true;
	} else if (strcmp(own.draft.kind, others.draft.kind) != 0) {
		return;
	} else if (is_way_back(account, other)) {
		account->loss_back = others.loss;
		add_link(judging, account, *b);
		other->is_folded = true;
	} else if (may_be_one_link(judging, a, b)) {
		for (size_t i = 0; i < other->link_count; i++)
			add_link(judging, account, other->links[i]);
		other->is_folded = true;
	}
}

/* A lossy switch loses its own answers too, and so also shows as an unknown router. */
static void fold_into_switch(const struct judging *judging, const struct account *account,
			     struct account *other)
{
	if (account->is_switch && is_about_links(other) && has_vaguer_link(judging, other, account))
		other->is_folded = true;
}

static bool is_dead_end(const struct judging *judging, const struct account *account)
{
	uint32_t dead_end = judging->paths->routers.dead_end;

	return is_about_links(account) &&
	       (account->links->from == dead_end || account->links->to == dead_end);
}

/* A switch that forwards nothing answers no trace, so it shows only at its neighbours. */
static void fold_dead_ends(const struct judging *judging, struct account *accounts, size_t count)
{
	struct account *first = NULL;
	size_t found = 0;

	for (size_t i = 0; i < count; i++)
		found += is_dead_end(judging, &accounts[i]);
	for (size_t i = 0; i < count && found >= FEWEST_DEAD_ENDS_OF_SWITCH; i++) {
		if (!is_dead_end(judging, &accounts[i]))
			continue;
		if (!first) {
			first = &accounts[i];
			first->is_dead_switch = true;
			continue;
		}
		for (size_t j = 0; j < accounts[i].link_count; j++)
			add_link(judging, first, accounts[i].links[j]);
		accounts[i].is_folded = true;
	}
}

static struct phrase explain_links(const struct judging *judging, const struct account *account)
{
	const struct ends *link = account->links;

	if (account->is_dead_switch)
		return phrase_format("; paths end like that at several routers, as around one dead "
				     "switch");
	if (account->may_be_switch)
		return phrase_format("; the probes cannot tell a host's cable from its leaf here");
	if (account->loss_back > 0)
		return phrase_format(", and %s in the other direction",
				     format_percent(account->loss_back).chars);
	if (account->fault->is_partial)
		return phrase_format(
			", on some of the flows that cross it, as on one member of a LAG");
	if (account->link_count > 1)
		return phrase_format("; the probes cannot tell these %zu links apart",
				     account->link_count);
	if (!is_unknown(judging, link->from) && !is_unknown(judging, link->to))
		return (struct phrase){};
	if (judging->survey->is_sprayed)
		return phrase_format("; packets are sprayed, so that is the mean of several links");
	return phrase_format("; no trace shows the other end");
}

static void report_link_loss(const struct judging *judging, const struct account *account)
{
	const struct part *best = best_part(judging, account->fault);
	struct wording wording = word_loss(judging, account->fault);
	struct phrase place, text;

	finish_draft(&wording, account->fault);
	if (account->is_switch) {
		place = phrase_format("switch %s", node_name(judging, best->from));
		text = phrase_format("%s, on all its links alike", wording.text.chars);
		wording.draft.place = place.chars;
		wording.draft.cause = "switch";
		if (wording.draft.advice == link_advice)
			wording.draft.advice = router_advice;
	} else {
		text = phrase_format("%s%s", wording.text.chars,
				     explain_links(judging, account).chars);
	}
	if (account->is_dead_switch)
		wording.draft.advice = dead_switch_advice;
	if (account->loss_back > 0) {
		place = phrase_format("%s <-> %s", node_name(judging, account->links->from),
				      node_name(judging, account->links->to));
		wording.draft.place = place.chars;
	}
	if (account->may_be_switch ||
	    (best->type == PART_LINK &&
	     (is_port(judging->paths, best->from) || is_port(judging->paths, best->to)))) {
		wording.draft.cause = "unknown";
		if (wording.draft.advice == link_advice)
			wording.draft.advice = own_link_advice;
	}
	wording.draft.text = text.chars;
	report_links(judging, wording.draft, account->links, account->link_count);
}

static void report_pathless(const struct judging *judging, struct wording wording,
			    const char *where, const bool *ports)
{
	const struct phrase text = phrase_format("%s, %s", wording.text.chars, where);

	wording.draft.text = text.chars;
	wording.draft.cause = "unknown";
	wording.draft.advice =
		is_on_infiniband(judging, ports) ? infiniband_advice : pathless_advice;
	report_ports(judging, wording.draft, ports);
}

static void report_everywhere(const struct judging *judging, const struct fault *fault)
{
	struct wording wording = word_loss(judging, fault);

	finish_draft(&wording, fault);
	if (wording.loss < LEAST_LOSS_EVERYWHERE || fault->is_other_class)
		wording.draft.severity = HWCNT_NOTE;
	report_pathless(judging, wording,
			judging->diagnosis->fault_count > 1 ? "on all other paths alike" :
							      "on all paths alike",
			judging->picture->is_judged);
}

/* All loss that is on no known link. One hidden link would explain it, so it is one finding. */
struct unplaced {
	struct fault sum;
	bool *ports;
	size_t sources;
	const struct part *port; /* of the last source, unless that is a flow */
};

static void add_port_fault(const struct judging *judging, const struct fault *fault,
			   struct unplaced *unplaced)
{
	/* The job's class comes first, and matters more. */
	if (unplaced->sources && fault->is_other_class != unplaced->sum.is_other_class)
		return;
	unplaced->sum.is_other_class = fault->is_other_class;
	unplaced->sources++;
	unplaced->port = best_part(judging, fault);
	for (size_t i = 0; i < fault->part_count; i++)
		unplaced->ports[judging->paths->parts[fault->parts[i]].from] = true;
	for (int kind = 0; kind < PROBE_KINDS; kind++) {
		unplaced->sum.counts[kind].sent += fault->counts[kind].sent;
		unplaced->sum.counts[kind].lost += fault->counts[kind].lost;
	}
}

static void add_unexplained(const struct judging *judging, struct unplaced *unplaced)
{
	for (size_t i = 0; i < judging->survey->flow_count; i++) {
		const struct flow *flow = &judging->survey->flows[i];

		if (!judging->diagnosis->is_unexplained[i])
			continue;
		unplaced->sources++;
		unplaced->ports[flow->id.from] = unplaced->ports[flow->id.to] = true;
		for (int kind = 0; kind < PROBE_KINDS; kind++) {
			unplaced->sum.counts[kind].sent += flow->sent[kind];
			unplaced->sum.counts[kind].lost += flow->lost[kind];
		}
	}
}

static void report_unplaced(const struct judging *judging, const struct unplaced *unplaced)
{
	struct wording wording = word_loss(judging, &unplaced->sum);
	struct phrase where = { "on some paths of these ports; no known link explains it" };

	finish_draft(&wording, &unplaced->sum);
	if (unplaced->sources == 1 && unplaced->port)
		where = phrase_format("on the way %s %s; their paths are not known",
				      unplaced->port->type == PART_SENDER ? "from" : "to",
				      node_name(judging, unplaced->port->from));
	else
		wording.draft.severity = HWCNT_WARNING;
	report_pathless(judging, wording, where.chars, unplaced->ports);
}

void judge_loss(const struct judging *judging)
{
	size_t count = judging->diagnosis->fault_count;
	struct account *accounts = allocate(judging->survey, count, sizeof(*accounts));
	struct unplaced unplaced = {
		.ports = allocate(judging->survey, judging->survey->probers->port_count,
				  sizeof(bool)),
	};

	if (!accounts || !unplaced.ports)
		count = 0;
	for (size_t i = 0; i < count; i++) {
		accounts[i].fault = &judging->diagnosis->faults[i];
		list_links(judging, &accounts[i]);
	}
	for (size_t i = 0; i < count; i++)
		for (size_t j = 0; j < count && is_about_links(&accounts[i]); j++)
			if (j != i && is_about_links(&accounts[j]))
				fold(judging, &accounts[i], &accounts[j]);
	for (size_t i = 0; i < count; i++)
		for (size_t j = 0; j < count; j++)
			fold_into_switch(judging, &accounts[i], &accounts[j]);
	fold_dead_ends(judging, accounts, count);
	if (unplaced.ports)
		add_unexplained(judging, &unplaced);
	for (size_t i = 0; i < count; i++) {
		enum part_type type = best_part(judging, accounts[i].fault)->type;

		if (type == PART_EVERYTHING)
			report_everywhere(judging, accounts[i].fault);
		else if (type == PART_SENDER || type == PART_RECEIVER)
			add_port_fault(judging, accounts[i].fault, &unplaced);
		else if (!accounts[i].is_folded && accounts[i].link_count)
			report_link_loss(judging, &accounts[i]);
		free(accounts[i].links);
	}
	if (unplaced.sources)
		report_unplaced(judging, &unplaced);
	free(unplaced.ports);
	free(accounts);
}
