// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A cable that flaps is counted at both ends. A node that restarts takes its links down too, but
 * loses its own counters, so that only the other ends keep the count.
 */
#include <inttypes.h>
#include <sys/param.h>

#include "absences.h"
#include "cable_counts.h"
#include "counts.h"
#include "shared_flaps.h"

/* A host's link goes down a few times at each start: for its firmware, and for its driver. */
#define MOST_DOWNS_OF_RESTARTS 9
#define MOST_DOWNS_OF_ALL_RESTARTS 99

/* What the end that stays up may count each time that the link goes down. */
static const struct {
	const char *name;
	double most;
} leftovers[] = {
	{ "link_downs", 1 },
	{ "link_recoveries", INFINITY },
	{ "link_integrity_errors", INFINITY },
	{ "tx_discards", INFINITY },
	{ "symbol_errors", 1000 },
	{ "fec_uncorrected", 1000 },
	{ "rx_errors", 5 },
};

static const struct diagnosis restart = {
	KIND_link_flapping, "unknown",
	"That is sound after a restart. If there was none, 'hwcnt fabric --interval' shows whether it goes on."
};
static const struct diagnosis one_sided = {
	KIND_link_flapping, "unknown",
	"See in both nodes' logs whether a port was reset or disabled. If not, reseat or replace the cable."
};
static const struct diagnosis fec_unread = {
	KIND_unreadable, "unknown",
	"Sweep again, or save a new sweep. If that recurs, try a longer --timeout."
};
static const struct diagnosis many_leftovers = {
	KIND_symbol_errors, "unknown",
	"See with 'hwcnt fabric --interval' whether they grow while the link is up. If so, replace the cable."
};
static const struct diagnosis incomparable = {
	KIND_unreadable, "unknown", "Save a new sweep, to have their growth judged from then on."
};

struct side {
	const struct hwcnt_port *end;
	const struct hwcnt_port *earlier; /* NULL unless that has counters */
	bool has_count;
	bool is_cleared; /* since the earlier sweep */
	uint64_t downs; /* since the earlier sweep, or else in all */
};

/* The links that went down as a node restarted. */
struct restart {
	const struct hwcnt_port *reporter; /* the end that counted most */
	uint64_t downs;
	size_t links;
};

struct tally {
	const struct review *review;
	/*
	 * If this tally is of the totals of the ports that an earlier sweep lacks, that comparison.
	 */
	const struct review *comparison;
	struct restart
		*restarts; /* for each node that is a switch, and then one for all adapters */
	struct shared_flaps *shared;
	const struct hwcnt_port *lead_stranger; /* or NULL */
	struct cable_list new_ports;
	struct cable_list without_fec;
};

static uint64_t count_of(const struct hwcnt_port *port, const char *name)
{
	const struct hwcnt_value *value = port ? hwcnt_values_find(&port->values, name) : NULL;

	return value && !value->unavailable ? value->value : 0;
}

static bool has_fallen(const struct side *side, const char *name)
{
	return count_of(side->end, name) < count_of(side->earlier, name);
}

static struct side read_side(const struct review *review, const struct hwcnt_port *end)
{
	struct side side = { .end = end };

	if (!end)
		return side;
	side.earlier = port_in(review->before, end);
	if (side.earlier && !side.earlier->values.count)
		side.earlier = NULL;
	side.has_count = hwcnt_values_find(&end->values, "link_downs");
	side.downs = count_of(end, "link_downs");
	if (side.earlier && !has_fallen(&side, "link_downs"))
		side.downs -= count_of(side.earlier, "link_downs");
	return side;
}

/* Whether it has counters, and the earlier sweep has none to compare them with. */
static bool is_new(const struct review *review, const struct hwcnt_port *end)
{
	return review->growth && end && end->values.count && !read_side(review, end).earlier;
}

/* A count that started afresh may have passed its old value, but it is short of the sender's. */
static bool lacks_its_past(const struct side *receiver, const struct side *sender)
{
	uint64_t past = count_of(receiver->earlier, "rx_bytes");
	uint64_t sent = count_of(sender->end, "tx_bytes") - count_of(sender->earlier, "tx_bytes");
	const struct hwcnt_value *received = hwcnt_values_find(&receiver->end->values, "rx_bytes");

	return past && received && !(received->flags & HWCNT_VALUE_SATURATED) && sender->earlier &&
	       !has_fallen(sender, "tx_bytes") && received->value - past < sent &&
	       sent - (received->value - past) > past / 2;
}

static void find_clearing(struct side *side, const struct side *other)
{
	if (!side->has_count || !side->earlier)
		return;
	side->is_cleared = lacks_its_past(side, other);
	FOR_EACH_COMMON(value, &side->end->values)
		side->is_cleared |= !value->unavailable && has_fallen(side, value->name);
	/* Someone may have cleared only the traffic, so that the other end has the last word. */
	if (side->is_cleared && other->downs)
		side->downs = count_of(side->end, "link_downs");
}

/*
 * All the links of a switch go down with it. Only those that are like @end's can tell, since a
 * rack's hosts may lose power with their switch, and then neither end has a count.
 */
static bool has_stayed_up(const struct review *review, const struct hwcnt_port *end)
{
	size_t alike = 0, steady = 0;

	if (!end->device->node.is_switch)
		return false;
	FOR_EACH(port, end->device->ports, end->device->port_count) {
		const struct side far = read_side(review, port->peer);

		if (!far.has_count ||
		    far.end->device->node.is_switch != end->peer->device->node.is_switch)
			continue;
		alike++;
		steady += !far.downs && !read_side(review, port).downs;
	}
	return 2 * steady > alike;
}

/* @reporter counted the link going down, and @other did not. */
static bool is_restart(const struct review *review, const struct side *reporter,
		       const struct side *other)
{
	if (reporter->downs >
	    (review->growth ? MOST_DOWNS_OF_RESTARTS : MOST_DOWNS_OF_ALL_RESTARTS))
		return false;
	if (!other->has_count)
		return true;
	return (other->is_cleared || !other->earlier) && !has_stayed_up(review, other->end);
}

/* Returns false if memory runs out. The caller frees @copy's array. */
static bool copy_values(struct hwcnt_values *copy, const struct hwcnt_values *values)
{
	*copy = *values;
	copy->values = calloc(values->count + 1, sizeof(*values->values));
	if (copy->values)
		memcpy(copy->values, values->values, values->count * sizeof(*values->values));
	return copy->values;
}

static void leave_out(struct hwcnt_values *values, const char *name)
{
	FOR_EACH_COMMON(value, values)
		if (!strcmp(value->name, name))
			*value = (struct hwcnt_value){ .name = value->name };
}

/* Takes out of @counts what @downs restarts of the other end may have left there. */
static void leave_restarts_out(const struct review *review, const struct subject *subject,
			       struct hwcnt_values *counts, uint64_t downs)
{
	FOR_EACH(leftover, leftovers, ARRAY_SIZE(leftovers)) {
		const struct hwcnt_value *value = hwcnt_values_find(counts, leftover->name);

		if (value && (double)value->value > leftover->most * (double)downs) {
			/* No more than a packet or two can be cut short. */
			if (!strcmp(leftover->name, "rx_errors"))
				continue;
			report(subject, HWCNT_WARNING, &many_leftovers,
			       "the lanes have more errors than a restart of the other end explains: %s +%" PRIu64
			       "%s %s",
			       value->name, value->value,
			       value->flags & HWCNT_VALUE_SATURATED ? " or more" : "",
			       period_of(review));
		}
		leave_out(counts, leftover->name);
	}
}

enum reading {
	AS_COUNTED,
	WITHOUT_DOWNS,
	WITHOUT_RESTARTS,
};

static bool lacks_fec(const struct hwcnt_values *values)
{
	const struct hwcnt_value *value = hwcnt_values_find(values, "fec_uncorrected");

	return value && value->unavailable;
}

static void judge_end(struct tally *tally, const struct side *side, enum reading reading,
		      bool has_restarted)
{
	const struct review *review = tally->review;
	const struct hwcnt_port *end = side->end, *growth = port_in(review->growth, end);
	struct subject subject = review_subject(review, end);
	/* All that a node has counted since it restarted is new. */
	const struct hwcnt_values *counts =
		growth && !has_restarted ? &growth->values : &end->values;
	struct hwcnt_values copy = {};

	if (tally->comparison ? !is_new(tally->comparison, end) : is_new(review, end))
		return;
	if (!end->values.count) {
		review->findings->coverage.unreadable++;
		return;
	}
	review->findings->coverage.judged++;
	if (!end->peer && end != tally->lead_stranger)
		subject.lead = tally->lead_stranger;
	if (tally->comparison)
		cable_list_add(&tally->new_ports, end);
	if (lacks_fec(&end->values) || lacks_fec(counts))
		cable_list_add(&tally->without_fec, end);
	if (reading != AS_COUNTED) {
		if (!copy_values(&copy, counts)) {
			review->findings->out_of_memory = true;
			return;
		}
		if (reading == WITHOUT_RESTARTS)
			leave_restarts_out(review, &subject, &copy, side->downs);
		leave_out(&copy, "link_downs");
		counts = &copy;
	}
	judge_saturation(&subject, growth ? &end->values : counts);
	subject.is_total = !growth;
	judge_growth(&subject, counts, growth ? growth->device->snapshot->interval_ns : 0);
	free(copy.values);
}

static void note_restart(struct tally *tally, const struct side *reporter)
{
	const struct hwcnt_device *device = reporter->end->peer->device;
	struct restart *known =
		&tally->restarts[device->node.is_switch ? node_index(device) :
							  device->snapshot->device_count];

	known->links++;
	if (reporter->downs > known->downs) {
		known->downs = reporter->downs;
		known->reporter = reporter->end;
	}
}

static void judge_one_sided(struct tally *tally, const struct side *reporter,
			    const struct side *other)
{
	const struct review *review = tally->review;
	struct subject subject = review_subject(review, reporter->end);
	bool has_restarted = is_restart(review, reporter, other);

	/* A node that cannot be read has a finding of its own. */
	if (has_restarted && other->has_count)
		note_restart(tally, reporter);
	else if (!has_restarted &&
		 (double)reporter->downs >= terms_limit(&subject.terms, KIND_link_flapping, 0))
		report(&subject, HWCNT_WARNING, &one_sided,
		       "the link went down, and the other end does not show it: link_downs +%" PRIu64
		       " %s",
		       reporter->downs, period_of(review));
	judge_end(tally, reporter, has_restarted ? WITHOUT_RESTARTS : WITHOUT_DOWNS, false);
	if (other->end)
		judge_end(tally, other, WITHOUT_DOWNS, has_restarted && other->is_cleared);
}

/* Where both ends have counted downs, those that only @side has may be the other's restarts. */
static enum reading reading_of(const struct review *review, const struct side *side,
			       const struct side *other)
{
	if (side->downs <= other->downs)
		return AS_COUNTED;
	if (other->is_cleared)
		return WITHOUT_RESTARTS;
	return review->growth ? AS_COUNTED : WITHOUT_DOWNS;
}

/* The downs that both ends have counted. */
static uint64_t flaps_of(const struct review *review, const struct hwcnt_port *end)
{
	const struct side a = read_side(review, end), b = read_side(review, end->peer);

	if (review->growth && (!a.earlier || !b.earlier))
		return 0;
	return MIN(a.downs, b.downs);
}

/* A switch comes first, since its flaps are also those of its hosts. */
static bool share_flaps(struct tally *tally, const struct hwcnt_port *end)
{
	if (!end->device->node.is_switch && end->peer->device->node.is_switch)
		end = end->peer;
	return shared_flaps_take(tally->shared, end) || shared_flaps_take(tally->shared, end->peer);
}

static void judge_cable(struct tally *tally, const struct hwcnt_port *end)
{
	const struct review *review = tally->review;
	struct side a = read_side(review, end), b = read_side(review, end->peer);

	if (a.downs || b.downs) {
		find_clearing(&a, &b);
		find_clearing(&b, &a);
	}
	/* The total of a port that the earlier sweep lacks may be of any age. */
	if (review->growth && !a.earlier && (!b.earlier || !b.downs))
		a.downs = 0;
	if (review->growth && !b.earlier && (!a.earlier || !a.downs))
		b.downs = 0;
	if (a.downs && !b.downs) {
		judge_one_sided(tally, &a, &b);
		return;
	}
	if (b.downs && !a.downs) {
		judge_one_sided(tally, &b, &a);
		return;
	}
	if (a.downs && share_flaps(tally, end)) {
		judge_end(tally, &a, WITHOUT_RESTARTS, a.is_cleared);
		judge_end(tally, &b, WITHOUT_RESTARTS, b.is_cleared);
		return;
	}
	judge_end(tally, &a, reading_of(review, &a, &b), a.downs && a.is_cleared);
	if (b.end)
		judge_end(tally, &b, reading_of(review, &b, &a), b.downs && b.is_cleared);
}

/* Where the other end has an earlier count, it is that which tells whether the link went down. */
static void judge_new_end(struct tally *tally, const struct hwcnt_port *end)
{
	const struct side own = read_side(tally->review, end);
	const struct side far = read_side(tally->review, end->peer);
	bool has_restarts = own.downs && !far.downs && is_restart(tally->review, &own, &far);

	judge_end(tally, &own, has_restarts ? WITHOUT_RESTARTS : WITHOUT_DOWNS, false);
}

static void judge_new_cable(struct tally *tally, const struct hwcnt_port *end)
{
	const struct hwcnt_port *far = end->peer;

	if (!is_new(tally->comparison, end)) {
		far = end;
		end = end->peer;
	}
	if (!end || !is_new(tally->comparison, end))
		return;
	if (far && far->values.count && !is_new(tally->comparison, far))
		judge_new_end(tally, end);
	else
		judge_cable(tally, end);
}

static void report_restart(const struct review *review, const struct restart *known)
{
	const struct subject subject = review_subject(review, known->reporter);
	const struct hwcnt_node *node = &known->reporter->peer->device->node;

	report(&subject, HWCNT_NOTE, &restart,
	       "the link went down and only this end counted it, as when %s restarts: link_downs +%" PRIu64
	       " %s; such links %s: %zu",
	       node->name, known->downs, period_of(review),
	       node->is_switch ? "of that switch" : "of adapters", known->links);
}

static void note_ports(const struct review *review, const struct cable_list *ports,
		       const struct diagnosis *diagnosis, const char *text)
{
	struct subject subject;

	if (!ports->count)
		return;
	subject = review_subject(review, ports->first);
	report(&subject, HWCNT_NOTE, diagnosis, "%s; such ports: %zu", text, ports->count);
}

static void judge_cables(const struct review *review, const struct review *comparison)
{
	size_t count = review->now->device_count + 1;
	struct tally tally = { review, comparison,
			       .restarts = calloc(count, sizeof(struct restart)),
			       .shared = shared_flaps_find(review, flaps_of),
			       .lead_stranger = find_lead_stranger(comparison ?: review) };

	if (!tally.restarts || !tally.shared) {
		review->findings->out_of_memory = true;
		free(tally.restarts);
		shared_flaps_free(tally.shared);
		return;
	}
	FOR_EACH_LINK(end, review->now) {
		if (!cable_set_has(review->chosen, end))
			continue;
		if (is_unused(review, end)) {
			if (!comparison)
				review->findings->coverage.unused += end->peer ? 2 : 1;
		} else if (comparison) {
			judge_new_cable(&tally, end);
		} else {
			judge_cable(&tally, end);
		}
	}
	FOR_EACH(known, tally.restarts, count)
		if (known->links)
			report_restart(review, known);
	shared_flaps_report(tally.shared);
	note_ports(review, &tally.new_ports, &incomparable,
		   "the earlier sweep has no counters of this port, so its totals are judged");
	note_ports(review, &tally.without_fec, &fec_unread,
		   "a sweep lacks the FEC counters of this port, so that errors may go unseen");
	shared_flaps_free(tally.shared);
	free(tally.restarts);
}

static bool has_new_ports(const struct review *review)
{
	FOR_EACH_PORT(port, review->now)
		if (is_new(review, port))
			return true;
	return false;
}

void judge_cable_counts(const struct review *review)
{
	struct review totals = *review;

	totals.before = totals.growth = NULL;
	judge_cables(review, NULL);
	if (has_new_ports(review))
		judge_cables(&totals, review);
}
