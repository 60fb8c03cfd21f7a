// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "cable_rates.h"
#include "links.h"

/* Ports may offer 8X and 12X, and yet nearly every cable has four lanes. */
#define USUAL_LANES 4
/* So many cables of one switch do not fail in the same way by chance. */
#define FEWEST_SHARING 4

#define IF_MEANT "If it is meant to be so, set expect_rate in the file of --config."

struct mode {
	uint32_t lanes;
	enum speed speed;
};

enum blame {
	BLAME_CABLE,
	BLAME_SWITCH,
	BLAME_ADAPTER,
	BLAME_UNKNOWN,
	BLAME_MANY,
};

/* clang-format off */
#define DIAGNOSES(kind, of_cable) { \
	[BLAME_CABLE] = { kind, "cable", of_cable }, \
	[BLAME_SWITCH] = { kind, "switch", \
		"The switch's port offers no more. Check its settings with ibportstate. " IF_MEANT }, \
	[BLAME_ADAPTER] = { kind, "host", \
		"The adapter offers no more. Check its settings with ibportstate. " IF_MEANT }, \
	[BLAME_UNKNOWN] = { kind, "unknown", \
		"See with ibportstate what both ports enable. If the link stays so once they enable more, " \
		"replace the cable. " IF_MEANT }, \
	[BLAME_MANY] = { kind, "unknown", \
		"Check what type these cables and adapters are, and what the switches and the subnet manager set. " \
		IF_MEANT }, \
}
/* clang-format on */

static const struct diagnosis narrow[] =
	DIAGNOSES(KIND_link_narrow, "A lane has failed. Reseat the cable, or replace it.");
static const struct diagnosis slow[] = DIAGNOSES(
	KIND_link_slow,
	"Check that the cable is made for that speed, and reseat or replace it. " IF_MEANT);

struct shortfall {
	struct mode actual, standard;
	const char *whose;
	enum hwcnt_severity severity;
	bool is_shared;
	struct cable_list cables;
};

/*
 * A cable's twins at a switch lead to switches of the same tier, or to the same model of adapter.
 */
struct twins {
	size_t count, faster, alike;
	size_t parallel_faster, parallel_others; /* of those that lead to the same node */
	struct mode standard; /* the least of the faster ones */
};

/* Where it is not known whether a link is QDR or FDR10, this gives QDR. */
static struct mode least_mode(const struct hwcnt_port *end)
{
	struct mode mode = { end->lanes, end->attachment.speed };

	if (!mode.speed && mode.lanes)
		mode.speed = speed_of_nominal(end->rate_bps / mode.lanes);
	return mode;
}

/* And this FDR10, so that a doubt never makes a link slower than another. */
static struct mode most_mode(const struct hwcnt_port *end)
{
	struct mode mode = least_mode(end);

	if (!end->attachment.speed && mode.speed == SPEED_QDR)
		mode.speed = SPEED_FDR10;
	return mode;
}

static uint64_t data_bps(struct mode mode)
{
	return mode.lanes * lane_speeds[mode.speed].data_bps;
}

static bool is_same_mode(struct mode a, struct mode b)
{
	return a.lanes == b.lanes && a.speed == b.speed;
}

static uint32_t offer_of(const struct hwcnt_port *end)
{
	return end->attachment.supported & end->attachment.enabled;
}

static bool is_narrow(const struct shortfall *shortfall)
{
	return shortfall->actual.lanes < shortfall->standard.lanes;
}

static bool offers_standard(const struct hwcnt_port *end, const struct shortfall *shortfall)
{
	if (is_narrow(shortfall))
		return offer_of(end) & MODE_OF_WIDTH(shortfall->standard.lanes);
	return fastest_of(offer_of(end)) >= shortfall->standard.speed;
}

static enum blame blame_of(const struct hwcnt_port *end, const struct shortfall *shortfall)
{
	bool near = offers_standard(end, shortfall), far = offers_standard(end->peer, shortfall);
	const struct hwcnt_port *limit = near ? end->peer : end;

	if (near && far)
		return BLAME_CABLE;
	if ((!near && !far) || !offer_of(limit))
		return BLAME_UNKNOWN;
	return limit->device->node.is_switch ? BLAME_SWITCH : BLAME_ADAPTER;
}

static bool are_alike(const unsigned int *tiers, const struct hwcnt_device *a,
		      const struct hwcnt_device *b)
{
	if (a->node.is_switch != b->node.is_switch)
		return false;
	return a->node.is_switch ? tiers[node_index(a)] == tiers[node_index(b)] :
				   are_one_model(a, b);
}

/* A twin with more lanes of the same speed is not faster: this cable may be half of a split one. */
static struct twins count_twins(const unsigned int *tiers, const struct hwcnt_port *end)
{
	const struct mode own = most_mode(end);
	struct twins twins = {};

	if (!end->device->node.is_switch)
		return twins;
	FOR_EACH(twin, end->device->ports, end->device->port_count) {
		const struct mode mode = least_mode(twin);
		bool is_faster = mode.speed > own.speed && data_bps(mode) > data_bps(own);

		if (twin == end || !twin->peer ||
		    !are_alike(tiers, twin->peer->device, end->peer->device))
			continue;
		twins.count++;
		twins.faster += is_faster;
		twins.alike += is_same_mode(most_mode(twin), own);
		if (twin->peer->device == end->peer->device) {
			twins.parallel_faster += is_faster;
			twins.parallel_others += !is_faster;
		}
		if (is_faster && (!twins.standard.speed || mode.speed < twins.standard.speed))
			twins.standard = (struct mode){ own.lanes, mode.speed };
	}
	return twins;
}

static bool is_common(const struct twins *twins)
{
	return twins->alike + 1 >= FEWEST_SHARING && 2 * twins->alike > twins->count;
}

static bool is_lone(const struct twins *twins)
{
	return twins->count && !twins->alike;
}

/* With no twins, a switch must show by another port that it is of the faster generation. */
static bool is_outdone_at(const struct hwcnt_port *end, const struct twins *twins, enum speed speed)
{
	if (!end->device->node.is_switch)
		return true;
	if (twins->count)
		return 2 * twins->faster > twins->count;
	FOR_EACH(port, end->device->ports, end->device->port_count)
		if (least_mode(port).speed >= speed)
			return true;
	return false;
}

static bool falls_short_of_past(const struct review *review, const struct hwcnt_port *end,
				struct shortfall *shortfall)
{
	const struct hwcnt_port *past[2] = { port_in(review->baseline, end),
					     port_in(review->before, end) };

	shortfall->standard = shortfall->actual;
	shortfall->whose = "had";
	FOR_EACH(earlier, past, 2)
		if (*earlier && (*earlier)->attachment.peer_guid == end->attachment.peer_guid &&
		    data_bps(least_mode(*earlier)) > data_bps(shortfall->standard))
			shortfall->standard = least_mode(*earlier);
	return !is_same_mode(shortfall->standard, shortfall->actual);
}

/* From HDR on, some adapters have half the rate. They offer each width and speed, but not both. */
static bool may_be_half_rate_adapter(const struct hwcnt_port *end,
				     const struct shortfall *shortfall)
{
	return !end->peer->device->node.is_switch && shortfall->standard.speed >= SPEED_HDR &&
	       2 * data_bps(shortfall->actual) == data_bps(shortfall->standard);
}

static bool has_faster_twin(const struct hwcnt_port *end)
{
	FOR_EACH(twin, end->device->ports, end->device->port_count)
		if (twin->peer && are_one_model(twin->peer->device, end->peer->device) &&
		    !twin->peer->device->node.is_switch && twin->rate_bps > end->rate_bps)
			return true;
	return false;
}

static bool falls_short_of_ends(const struct hwcnt_port *end, struct shortfall *shortfall)
{
	uint32_t offered = offer_of(end) & offer_of(end->peer);
	uint32_t supported = end->attachment.supported & end->peer->attachment.supported;
	const struct mode actual = shortfall->actual;

	shortfall->standard = (struct mode){ widest_of(offered, USUAL_LANES), fastest_of(offered) };
	shortfall->whose = "both ends enable";
	if (data_bps(shortfall->standard) > data_bps(actual)) {
		if (may_be_half_rate_adapter(end, shortfall) && !has_faster_twin(end)) {
			shortfall->severity = HWCNT_NOTE;
			shortfall->is_shared = true;
		}
		return true;
	}
	/* A split port has two lanes. Only from NDR on does any have one by design. */
	shortfall->standard = (struct mode){ USUAL_LANES, actual.speed };
	shortfall->whose = "both ends support";
	return actual.lanes == 1 && actual.speed < SPEED_NDR &&
	       supported & MODE_OF_WIDTH(USUAL_LANES);
}

/* For a link that is all that its ends enable. Tiers and generations may differ by design. */
static bool falls_short_of_twins(const struct hwcnt_port *end, const struct twins *near,
				 const struct twins *far, struct shortfall *shortfall)
{
	shortfall->standard = near->faster ? near->standard : far->standard;
	shortfall->whose = "its twins have";
	if (!shortfall->standard.speed || blame_of(end, shortfall) == BLAME_ADAPTER)
		return false;
	if (near->parallel_faster > near->parallel_others)
		return true;
	if (near->faster + far->faster < 2 ||
	    !is_outdone_at(end, near, shortfall->standard.speed) ||
	    !is_outdone_at(end->peer, far, shortfall->standard.speed))
		return false;
	if (!is_lone(near) && !is_lone(far)) {
		shortfall->severity = HWCNT_NOTE;
		shortfall->is_shared = true;
	}
	return true;
}

static void report_shortfall(const struct review *review, const struct shortfall *shortfall)
{
	const struct cable_list *cables = &shortfall->cables;
	const struct hwcnt_port *end = cables->first;
	const struct subject subject = review_subject(review, end);
	const struct mode actual = shortfall->actual, standard = shortfall->standard;
	enum blame blame = blame_of(end, shortfall);
	char others[sizeof(cables->others) + 64] = "";

	if (cables->count > 1 || shortfall->severity == HWCNT_NOTE)
		blame = BLAME_MANY;
	if (cables->count > 1)
		snprintf(others, sizeof(others), "; %zu cables are so, and among the others: %s",
			 cables->count, cables->others);
	if (is_narrow(shortfall))
		report(&subject, shortfall->severity, &narrow[blame],
		       "the link is %uX at %g Gb/s, and %s %uX%s", actual.lanes,
		       (double)end->rate_bps / 1e9, shortfall->whose, standard.lanes, others);
	else
		report(&subject, shortfall->severity, &slow[blame],
		       "the link runs at %g Gb/s (%s), and %s %g Gb/s (%s)%s",
		       (double)end->rate_bps / 1e9, lane_speeds[least_mode(end).speed].name,
		       shortfall->whose,
		       (double)(standard.lanes * lane_speeds[standard.speed].nominal_bps) / 1e9,
		       lane_speeds[standard.speed].name, others);
}

/* What the user expects of either end stands in place of all else. Returns the key that is set. */
static enum policy_key judge_by_policy(const struct review *review, const struct hwcnt_port *end)
{
	struct subject subject = review_subject(review, end);
	const double *terms = subject.terms.values;

	if (!terms[EXPECT_RATE] && !terms[EXPECT_WIDTH] && end->peer)
		subject = review_subject(review, end->peer);
	if (!terms[EXPECT_RATE] && !terms[EXPECT_WIDTH])
		return POLICY_KEYS;
	judge_rate(&subject, end, &(struct past){}, &(struct norm){});
	return terms[EXPECT_RATE] ? EXPECT_RATE : EXPECT_WIDTH;
}

static bool find_shortfall(const struct review *review, const unsigned int *tiers,
			   const struct hwcnt_port *end, struct shortfall *shortfall)
{
	enum policy_key stated = judge_by_policy(review, end);
	struct twins near, far;

	*shortfall = (struct shortfall){ .actual = most_mode(end), .severity = HWCNT_WARNING };
	if (stated == EXPECT_RATE || !end->peer || !data_bps(shortfall->actual))
		return false;
	near = count_twins(tiers, end);
	far = count_twins(tiers, end->peer);
	shortfall->is_shared = is_common(&near) || is_common(&far);
	if (!falls_short_of_past(review, end, shortfall) && !falls_short_of_ends(end, shortfall) &&
	    !falls_short_of_twins(end, &near, &far, shortfall))
		return false;
	return stated != EXPECT_WIDTH || !is_narrow(shortfall);
}

static bool is_turned_off(const struct review *review, const struct hwcnt_port *end,
			  const struct shortfall *shortfall)
{
	enum kind kind = is_narrow(shortfall) ? KIND_link_narrow : KIND_link_slow;

	return review_subject(review, end).terms.values[kind] == LIMIT_OFF;
}

static bool are_one_fault(const struct shortfall *a, const struct shortfall *b)
{
	return is_same_mode(a->actual, b->actual) && is_same_mode(a->standard, b->standard) &&
	       a->severity == b->severity && a->whose == b->whose;
}

void judge_cable_rates(const struct review *review, const unsigned int *tiers)
{
	struct shortfall *shared = NULL, found, *same;
	size_t count = 0;

	FOR_EACH_LINK(end, review->now) {
		if (!port_is_active(end) || !is_judged(review, end) ||
		    !find_shortfall(review, tiers, end, &found) ||
		    is_turned_off(review, end, &found))
			continue;
		cable_list_add(&found.cables, end);
		if (!found.is_shared) {
			report_shortfall(review, &found);
			continue;
		}
		same = NULL;
		FOR_EACH(other, shared, count)
			if (are_one_fault(other, &found))
				same = other;
		if (same)
			cable_list_add(&same->cables, end);
		else if ((same = APPEND(shared, count)))
			*same = found;
		else
			review->findings->out_of_memory = true;
	}
	FOR_EACH(shortfall, shared, count)
		report_shortfall(review, shortfall);
	free(shared);
}
