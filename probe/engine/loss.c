// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The findings about lost probes. */
#include "accounts.h"
#include "likelihood.h"

#define CRITICAL_LOSS 0.01
/* A kind of probe is spared if it loses less than this share of the other's rate. */
#define SPARED 0.1
/* At the other's rate it must have had so many to lose, or chance may have spared it. */
#define TELLING_LOSSES 15
/* With fewer, the flows that avoid one lossy link may be too few to show that they pass. */
#define FEWEST_LOST_TO_BE_SURE 100

static const char link_advice[] =
	"Read the CRC, FEC and discard counters at both ends of that link, and the optics' power.";
static const char own_link_advice[] =
	"Run 'hwcnt check' on that host, and read the counters of its switch port.";
static const char router_advice[] =
	"Read that switch's discard counters and its log, and take it out of the routes.";
static const char around_switch_advice[] =
	"Look for a switch that all these links touch, and take it out of the routes.";
static const char mtu_advice[] = "Compare the MTU at both ends of that link with the hosts'.";
static const char class_advice[] =
	"Compare the QoS maps, the queues and the ACLs at both ends of that link with the others'.";
static const char infiniband_advice[] = "Run 'hwcnt fabric', which names the cable.";
static const char pathless_advice[] =
	"Run 'hwcnt check' on those hosts, and read the switches' error and discard counters.";

static struct counts job_counts(const struct fault *fault)
{
	return with(fault->counts[PROBE_SMALL], fault->counts[PROBE_LARGE]);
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

static struct wording word_any_loss(struct counts counts)
{
	return (struct wording){
		{ .kind = "packets_lost", .cause = "unknown", .advice = link_advice },
		phrase_format("%s of the probes were lost", format_loss(counts).chars),
		loss_of(counts),
	};
}

/* Bit errors hit a large packet more often too, but never nearly all of them. */
static struct wording word_loss(const struct judging *judging, const struct fault *fault)
{
	const struct probe_options *options = judging->survey->options;
	const struct counts small = fault->counts[PROBE_SMALL], large = fault->counts[PROBE_LARGE];
	const struct counts other = fault->counts[PROBE_OTHER_CLASS], job = job_counts(fault);

	if (fault->is_other_class && is_spared(job, other))
		return word_class(options->other_class, other, options->job_class);
	if (fault->is_other_class)
		return word_any_loss(with(job, other));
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
	if (is_spared(other, small))
		return word_class(options->job_class, job, options->other_class);
	return word_any_loss(job);
}

static void finish_draft(struct wording *wording, const struct fault *fault)
{
	bool is_critical = wording->loss >= CRITICAL_LOSS && !fault->is_other_class;

	wording->draft.severity = is_critical ? HWCNT_CRITICAL : HWCNT_WARNING;
	wording->draft.weight = (uint64_t)(wording->loss * 1e9);
}

static struct phrase explain_links(const struct judging *judging, const struct account *account)
{
	const struct ends *link = account->links;

	if (account->is_around_switch)
		return phrase_format("; the paths across these %zu links lose alike, as around one "
				     "%s switch",
				     account->link_count, account->loss < 1 ? "lossy" : "dead");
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

/* For a switch, a host's link or all paths, each of which also shows the loss of one link nearby.
 */
static const char *describe_doubt(const struct fault *fault)
{
	if (job_counts(fault).lost + fault->counts[PROBE_OTHER_CLASS].lost >=
	    FEWEST_LOST_TO_BE_SURE)
		return "";
	return "; so few may also be one link's nearby, as a longer --time would show";
}

static void report_link_loss(const struct judging *judging, const struct account *account)
{
	const struct part *best = best_part(judging, account->fault);
	struct wording wording = word_loss(judging, account->fault);
	bool is_at_port = account->may_be_switch ||
			  (best->type == PART_LINK && (is_port(judging->paths, best->from) ||
						       is_port(judging->paths, best->to)));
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
	if (account->is_around_switch) {
		place = name_links(judging, account->links, account->link_count, "and");
		wording.draft.place = place.chars;
		wording.draft.advice = around_switch_advice;
	}
	if (account->loss_back > 0) {
		place = phrase_format("%s <-> %s", node_name(judging, account->links->from),
				      node_name(judging, account->links->to));
		wording.draft.place = place.chars;
	}
	if (is_at_port) {
		wording.draft.cause = "unknown";
		if (wording.draft.advice == link_advice)
			wording.draft.advice = own_link_advice;
	}
	if (is_at_port || best->type == PART_ROUTER)
		text = phrase_format("%s%s", text.chars, describe_doubt(account->fault));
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
	const struct phrase where = phrase_format(
		"on all %spaths alike%s", judging->diagnosis->fault_count > 1 ? "other " : "",
		describe_doubt(fault));
	struct wording wording = word_loss(judging, fault);

	finish_draft(&wording, fault);
	if (wording.loss < LEAST_LOSS_EVERYWHERE || fault->is_other_class)
		wording.draft.severity = HWCNT_NOTE;
	report_pathless(judging, wording, where.chars, judging->picture->is_judged);
}

/* All loss that is on no known link. One hidden link would explain it, so it is one finding. */
struct unplaced {
	struct fault sum;
	bool *ports;
	size_t sources;
	const struct part *port; /* of the last source, unless that is a flow */
};

/* Flows with no known path still cross their ports' own links, which others may have blamed. */
static bool is_on_own_link(const struct judging *judging, const struct account *account)
{
	const struct probe_result *result = judging->picture->result;

	for (size_t i = 0; i < account->fault->part_count; i++) {
		const struct part *port = &judging->paths->parts[account->fault->parts[i]];

		for (size_t j = 0; j < result->link_count; j++) {
			const struct probe_link *link = &result->links[j];

			if (link->is_blamed && 2 * link->loss >= account->loss &&
			    (port->type == PART_SENDER ? link->from : link->to) == port->from)
				return true;
		}
	}
	return false;
}

static void add_port_fault(const struct judging *judging, const struct account *account,
			   struct unplaced *unplaced)
{
	const struct fault *fault = account->fault;

	if (is_on_own_link(judging, account))
		return;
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
		const struct fault *fault = &judging->diagnosis->faults[i];
		const struct wording wording = word_loss(judging, fault);

		accounts[i] = (struct account){ .fault = fault,
						.kind = wording.draft.kind,
						.loss = wording.loss };
		list_links(judging, &accounts[i]);
	}
	fold_accounts(judging, accounts, count);
	if (unplaced.ports)
		add_unexplained(judging, &unplaced);
	for (size_t i = 0; i < count; i++) {
		enum part_type type = best_part(judging, accounts[i].fault)->type;

		if (type == PART_EVERYTHING)
			report_everywhere(judging, accounts[i].fault);
		else if (type == PART_SENDER || type == PART_RECEIVER)
			add_port_fault(judging, &accounts[i], &unplaced);
		else if (!accounts[i].folded_into && accounts[i].link_count)
			report_link_loss(judging, &accounts[i]);
		free(accounts[i].links);
	}
	if (unplaced.sources)
		report_unplaced(judging, &unplaced);
	free(unplaced.ports);
	free(accounts);
}
