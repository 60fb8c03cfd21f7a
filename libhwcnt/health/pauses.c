// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <inttypes.h>

#include "base/priorities.h"
#include "pauses.h"
#include "phrase.h"

/* The frames a second that keep a link of 100 Gb/s paused, if each asks for the longest pause. */
#define PAUSES_FOR_ALL_THE_TIME 3000
#define CRITICAL_PAUSE_PERCENT 50
/* A few marks on a port that is nearly idle are no congestion. */
#define FEWEST_MARKS 20

static const struct diagnosis paused_by_peer = {
	KIND_pause_storm, "switch",
	"Follow the pauses from switch to switch, to the receiver that is slow. "
	"Have ECN mark packets before PFC pauses them."
};
static const struct diagnosis pausing_peer = {
	KIND_pause_storm, "host",
	"This host takes packets too slowly. Check the card's PCIe link and the load on memory."
};
static const struct diagnosis paused_in_cloud = {
	KIND_pause_storm, "unknown", "The network is the cloud's. If it lasts, tell the provider."
};
static const struct diagnosis marked = {
	KIND_congestion, "switch",
	"A queue on the way to this port is full. Find who sends to it at once, and look for a slow "
	"or missing link on that way."
};
static const struct diagnosis marked_in_cloud = {
	KIND_congestion, "unknown",
	"Find who sends to this instance at once, and check that all are in one placement group."
};

/* @priority is PRIORITIES for the link's own. @suffix is "_time" or "". */
static const struct hwcnt_value *find_pause(const struct hwcnt_values *growth, const char *way,
					    const char *suffix, unsigned int priority)
{
	char name[32];

	if (priority < PRIORITIES)
		snprintf(name, sizeof(name), "%s_pfc%s_prio%u", way, suffix, priority);
	else
		snprintf(name, sizeof(name), "%s_pause%s", way, suffix);
	return values_find_grown(growth, name);
}

/* The one that has grown most, or NULL. */
static const struct hwcnt_value *find_worst_pause(const struct hwcnt_values *growth,
						  const char *way, const char *suffix)
{
	const struct hwcnt_value *worst = NULL;

	for (unsigned int priority = 0; priority <= PRIORITIES; priority++) {
		const struct hwcnt_value *value = find_pause(growth, way, suffix, priority);

		if (value && (!worst || value->value > worst->value))
			worst = value;
	}
	return worst;
}

static const struct diagnosis *pause_diagnosis(const struct subject *subject, bool are_sent)
{
	if (subject->network == NETWORK_CLOUD)
		return &paused_in_cloud;
	return are_sent ? &pausing_peer : &paused_by_peer;
}

static void judge_pauses(const struct subject *subject, const struct hwcnt_values *growth,
			 uint64_t interval_ns, bool are_sent)
{
	const struct hwcnt_value *time = find_worst_pause(growth, are_sent ? "tx" : "rx", "_time");
	const struct hwcnt_value *frames = find_worst_pause(growth, are_sent ? "tx" : "rx", "");
	const struct hwcnt_value *storms =
		are_sent ? values_find_grown(growth, "pause_storms") : NULL;
	const struct diagnosis *diagnosis = pause_diagnosis(subject, are_sent);
	const char *who = are_sent ? "this port pauses its peer" : "the peer pauses this port";
	double seconds = (double)interval_ns / NS_PER_S, percent = 0;
	double limit = subject->terms.values[KIND_pause_storm];

	/* A bond has the sum of its members' times. */
	if (time && interval_ns)
		percent = (double)time->value / 1e4 / seconds / subject->links;
	if (storms)
		report(subject, HWCNT_CRITICAL, diagnosis, "%s without end: %s +%" PRIu64 " %s",
		       who, storms->name, storms->value,
		       describe_interval(subject, interval_ns).text);
	else if (time && percent >= limit)
		report(subject, percent >= CRITICAL_PAUSE_PERCENT ? HWCNT_CRITICAL : HWCNT_WARNING,
		       diagnosis, "%s for %.0f%% of the time: %s +%" PRIu64 " microseconds %s", who,
		       percent < 100 ? percent : 100, time->name, time->value,
		       describe_interval(subject, interval_ns).text);
	else if (!time && frames &&
		 (double)frames->value >=
			 limit / 100 * PAUSES_FOR_ALL_THE_TIME * (seconds > 1 ? seconds : 1))
		report(subject, HWCNT_WARNING, diagnosis,
		       "%s often, for a time that the card does not count: %s +%" PRIu64 " %s", who,
		       frames->name, frames->value, describe_interval(subject, interval_ns).text);
}

static void judge_marks(const struct subject *subject, const struct hwcnt_values *growth,
			uint64_t interval_ns)
{
	const struct hwcnt_value *marks = values_find_grown(growth, "ecn_marked");
	const struct hwcnt_value *packets = values_find_grown(growth, "rx_packets");
	double percent;

	/* After a reset, the two need not cover the same time. */
	if (!marks || !packets || marks->value < FEWEST_MARKS ||
	    (marks->flags | packets->flags) & (HWCNT_VALUE_RESET | HWCNT_VALUE_SATURATED))
		return;
	percent = marks->value < packets->value ?
			  100 * (double)marks->value / (double)packets->value :
			  100;
	if (percent >= subject->terms.values[LIMIT_ECN_MARKED])
		report(subject, HWCNT_WARNING,
		       subject->network == NETWORK_CLOUD ? &marked_in_cloud : &marked,
		       "%.0f%% of the packets arrive with a congestion mark: ecn_marked +%" PRIu64
		       " %s",
		       percent, marks->value, describe_interval(subject, interval_ns).text);
}

void judge_pauses_and_marks(const struct subject *subject, const struct hwcnt_values *growth,
			    uint64_t interval_ns)
{
	judge_pauses(subject, growth, interval_ns, false);
	judge_pauses(subject, growth, interval_ns, true);
	judge_marks(subject, growth, interval_ns);
}
