// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <inttypes.h>
#include <stdarg.h>

#include "counts.h"

#define MAX_NAMES 6
#define PRIORITIES 8
/* A lossy network is built to lose so few. */
#define NEGLIGIBLE_SHARE 1e-5
/* The frames a second that keep a link of 100 Gb/s paused, if each asks for the longest pause. */
#define PAUSES_FOR_ALL_THE_TIME 3000
#define CRITICAL_PAUSE_PERCENT 50

/* Its counters may count the same events, so the largest decides. */
static const struct symptom {
	const char *names[MAX_NAMES];
	const char *summary;
	struct diagnosis diagnosis;
	double critical_factor; /* of the limit; 0 if it is never critical */
	bool grows_with_traffic;
	bool has_reasons; /* in a fabric */
} symptoms[] = {
	{ { "link_downs" },
	  "the link went down",
	  .diagnosis = { KIND_link_flapping, "cable",
			 "Reseat the cable at both ends, and replace it or its transceivers if that recurs. "
			 "Rule out a restart of the switch." },
	  .critical_factor = 3 },
	{ { "link_recoveries", "link_integrity_errors" },
	  "the link barely holds",
	  .diagnosis = { KIND_link_retraining, "cable",
			 "Clean and reseat the connectors, or replace the cable." },
	  .critical_factor = 100 },
	{ { "symbol_errors", "fec_uncorrected" },
	  "the lanes have errors",
	  .diagnosis = { KIND_symbol_errors, "cable",
			 "Clean and reseat the connectors, or replace the cable. "
			 "Check that both ends use the same FEC." },
	  .critical_factor = 1000 },
	{ { "rx_errors" },
	  "packets arrive damaged",
	  .diagnosis = { KIND_crc_errors, "cable",
			 "Clean and reseat the connectors, or replace the cable. "
			 "A cut-through switch also passes on damage from other links." },
	  .critical_factor = 1000 },
	{ { "icrc_errors" },
	  "packets arrive with a wrong ICRC",
	  .diagnosis = { KIND_icrc_errors, "switch",
			 "Find which paths have it. A switch or a sender damages packets inside, "
			 "or rewrites their headers." },
	  .critical_factor = 1000 },
	{ { "tx_discards" },
	  "the port drops what it should send",
	  .diagnosis = { KIND_discards, "switch",
			 "The switch holds this port up, or the link was down. "
			 "Look for congestion beyond it, and compare the MTUs." },
	  .grows_with_traffic = true,
	  .has_reasons = true },
	{ { "rx_discards", "buffer_overruns" },
	  "the port drops what it receives",
	  .diagnosis = { KIND_discards, "switch",
			 "Turn PFC on for RDMA's priority on both the switch and the card. "
			 "If it is on, check the card's PCIe link." },
	  .grows_with_traffic = true },
	{ { "seq_nak_received", "out_of_sequence", "implied_nak", "duplicate_requests",
	    "retransmitted_packets", "adaptive_retransmits" },
	  "packets are lost and sent again",
	  .diagnosis = { KIND_resends, "switch",
			 "Look for drops on the switches of the path, and check PFC and ECN for RDMA's priority. "
			 "'hwcnt replay' of a capture tells on which side the loss is." },
	  .grows_with_traffic = true },
	{ { "ack_timeouts" },
	  "acknowledgements do not come in time",
	  .diagnosis = { KIND_timeouts, "peer",
			 "Check that the peers are up and reachable, and that the QPs' timeout is long enough. "
			 "If they are, the path loses packets." } },
	{ { "retries_exceeded" },
	  "QPs gave up on their peers",
	  .diagnosis = { KIND_connections_failed, "peer",
			 "Find the peer that stopped answering: its process may have ended, or its link failed." } },
	{ { "out_of_buffer" },
	  "messages find no receive posted here",
	  .diagnosis = { KIND_receiver_not_ready, "application",
			 "Have the program on this host post more receives, and sooner. The network is not at fault." } },
	{ { "rnr_nak_received", "rnr_retries_exceeded" },
	  "a peer has no receive posted",
	  .diagnosis = { KIND_receiver_not_ready, "peer",
			 "Have the program on the peer post more receives, and sooner. The network is not at fault." } },
	{ { "remote_access_errors", "responder_access_errors" },
	  "requests are refused",
	  .diagnosis = { KIND_access_errors, "application",
			 "Check the program's keys, ranges and access flags, and when it frees its regions." } },
	{ { "cnp_ignored" },
	  "congestion notifications slow nothing",
	  .diagnosis = { KIND_cnp_ignored, "host",
			 "Turn the reaction point on for RDMA's priority; see 'hwcnt cc show'." } },
};

static const struct diagnosis paused_by_peer = {
	KIND_pause_storm, "switch",
	"Follow the pauses from switch to switch, to the receiver that is slow. "
	"Have ECN mark packets before PFC pauses them."
};
static const struct diagnosis pausing_peer = {
	KIND_pause_storm, "host",
	"This host takes packets too slowly. Check the card's PCIe link and the load on memory."
};
static const struct diagnosis saturated = {
	KIND_counter_saturated, "cable",
	"It can show no new errors. Note it, reset it with 'perfquery -R', and check again."
};
static const struct diagnosis other = {
	KIND_other_errors, "host", "'hwcnt explain' gives the meaning and the usual cause of each."
};
static const struct diagnosis refused = {
	KIND_other_errors, "switch",
	"Compare the partitions that the subnet manager gives with those that the hosts use."
};
static const struct diagnosis unknown = {
	KIND_unknown_counter, "host",
	"This release of hwcnt does not know what it counts. See the driver's documentation."
};
static const struct diagnosis unreadable = {
	KIND_unreadable, "host",
	"'hwcnt show' lists each counter that cannot be read, with the reason."
};
static const struct diagnosis incomparable = {
	KIND_unreadable, "host",
	"Save a new one of every device and counter, with 'hwcnt show --json'."
};

/* A list of figures. What does not fit is left out. */
struct phrase {
	char text[384];
	size_t length;
};

__attribute__((format(printf, 2, 3))) static void add(struct phrase *phrase, const char *format,
						      ...)
{
	va_list arguments;
	char item[128];
	size_t length;

	va_start(arguments, format);
	length = vsnprintf(item, sizeof(item), format, arguments);
	va_end(arguments);
	if (length < sizeof(item) && phrase->length + length + sizeof(", ") < sizeof(phrase->text))
		phrase->length += sprintf(phrase->text + phrase->length, "%s%s",
					  phrase->length ? ", " : "", item);
}

static void add_growth(struct phrase *phrase, const struct hwcnt_value *value)
{
	bool is_least = value->flags & (HWCNT_VALUE_SATURATED | HWCNT_VALUE_RESET);

	add(phrase, "%s +%" PRIu64 "%s", value->name, value->value,
	    is_least				   ? " or more" :
	    value->flags & HWCNT_VALUE_APPROXIMATE ? " (approximate)" :
						     "");
}

static struct phrase describe_interval(uint64_t interval_ns)
{
	double seconds = (double)interval_ns / NS_PER_S;
	struct phrase phrase = {};

	if (!interval_ns)
		add(&phrase, "since the earlier snapshot");
	else if (seconds < 10)
		add(&phrase, "in %.2g s", seconds);
	else
		add(&phrase, "in %.0f s", seconds);
	return phrase;
}

/* NULL unless it has grown. */
static const struct hwcnt_value *find_grown(const struct hwcnt_values *growth, const char *name)
{
	FOR_EACH_COMMON(value, growth)
		if (value->value && !value->unavailable && !strcmp(value->name, name))
			return value;
	return NULL;
}

static double growth_of(const struct hwcnt_values *growth, const char *name)
{
	const struct hwcnt_value *value = find_grown(growth, name);

	return value ? (double)value->value : 0;
}

/* A fabric's agent tells why it discards. It is asked only once there is something to tell. */
static void add_discard_reasons(struct phrase *figures, const struct subject *subject,
				const struct hwcnt_values *growth)
{
	static const char *const reasons[][2] = {
		{ PMA_COUNTERS "/port_inactive_discards", "the port was down" },
		{ PMA_COUNTERS "/port_neighbor_mtu_discards", "too long for the neighbour's MTU" },
		{ PMA_COUNTERS "/port_sw_lifetime_limit_discards", "too long in the switch" },
		{ PMA_COUNTERS "/port_sw_hoq_lifetime_limit_discards",
		  "stuck at the head of the queue" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(reasons); i++) {
		const struct hwcnt_value *value = values_find_raw(growth, reasons[i][0]);
		bool is_total = value && value->unavailable;

		if (is_total)
			value = values_find_raw(&subject->end->values, reasons[i][0]);
		if (value && value->value)
			add(figures, "%s (%" PRIu64 "%s%s)", reasons[i][1], value->value,
			    value->flags & (HWCNT_VALUE_SATURATED | HWCNT_VALUE_RESET) ?
				    " or more" :
				    "",
			    is_total ? " ever" : "");
	}
}

static void judge_symptom(const struct subject *subject, const struct symptom *symptom,
			  const struct hwcnt_values *growth, uint64_t interval_ns)
{
	enum kind kind = symptom->diagnosis.kind;
	double limit = terms_limit(&subject->terms, kind, interval_ns), most = 0, packets;
	struct phrase figures = {};

	for (size_t i = 0; i < MAX_NAMES && symptom->names[i]; i++) {
		const struct hwcnt_value *value = find_grown(growth, symptom->names[i]);

		if (!value)
			continue;
		add_growth(&figures, value);
		if ((double)value->value > most)
			most = (double)value->value;
	}
	if (most < limit)
		return;
	packets = growth_of(growth, "tx_packets") + growth_of(growth, "rx_packets");
	/* A limit that the user has set holds whatever the traffic. */
	if (symptom->grows_with_traffic && most < packets * NEGLIGIBLE_SHARE &&
	    subject->terms.values[kind] == kinds[kind].limit)
		return;
	if (subject->end && symptom->has_reasons)
		add_discard_reasons(&figures, subject, growth);
	report(subject,
	       symptom->critical_factor && most >= limit * symptom->critical_factor ?
		       HWCNT_CRITICAL :
		       HWCNT_WARNING,
	       &symptom->diagnosis, "%s: %s %s", symptom->summary, figures.text,
	       subject->is_total ? "since the last reset" : describe_interval(interval_ns).text);
}

/* @priority is PRIORITIES for the link's own. @suffix is "_time" or "". */
static const struct hwcnt_value *find_pause(const struct hwcnt_values *growth, const char *way,
					    const char *suffix, unsigned int priority)
{
	char name[32];

	if (priority < PRIORITIES)
		snprintf(name, sizeof(name), "%s_pfc%s_prio%u", way, suffix, priority);
	else
		snprintf(name, sizeof(name), "%s_pause%s", way, suffix);
	return find_grown(growth, name);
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

static void judge_pauses(const struct subject *subject, const struct hwcnt_values *growth,
			 uint64_t interval_ns, bool are_sent)
{
	const struct hwcnt_value *time = find_worst_pause(growth, are_sent ? "tx" : "rx", "_time");
	const struct hwcnt_value *frames = find_worst_pause(growth, are_sent ? "tx" : "rx", "");
	const struct hwcnt_value *storms = are_sent ? find_grown(growth, "pause_storms") : NULL;
	const struct diagnosis *diagnosis = are_sent ? &pausing_peer : &paused_by_peer;
	const char *who = are_sent ? "this port pauses its peer" : "the peer pauses this port";
	double seconds = (double)interval_ns / NS_PER_S, percent = 0;
	double limit = subject->terms.values[KIND_pause_storm];

	if (time && interval_ns)
		percent = (double)time->value / 1e4 / seconds;
	if (storms)
		report(subject, HWCNT_CRITICAL, diagnosis, "%s without end: %s +%" PRIu64 " %s",
		       who, storms->name, storms->value, describe_interval(interval_ns).text);
	else if (time && percent >= limit)
		report(subject, percent >= CRITICAL_PAUSE_PERCENT ? HWCNT_CRITICAL : HWCNT_WARNING,
		       diagnosis, "%s for %.0f%% of the time: %s +%" PRIu64 " microseconds %s", who,
		       percent < 100 ? percent : 100, time->name, time->value,
		       describe_interval(interval_ns).text);
	else if (!time && frames &&
		 (double)frames->value >=
			 limit / 100 * PAUSES_FOR_ALL_THE_TIME * (seconds > 1 ? seconds : 1))
		report(subject, HWCNT_WARNING, diagnosis,
		       "%s often, for a time that the card does not count: %s +%" PRIu64 " %s", who,
		       frames->name, frames->value, describe_interval(interval_ns).text);
}

static void judge_other_errors(const struct subject *subject, const struct hwcnt_values *growth,
			       uint64_t interval_ns)
{
	struct phrase figures = {};

	FOR_EACH_RAW(value, growth)
		if (value->flags & HWCNT_VALUE_OTHER_ERROR && !value->unavailable &&
		    (double)value->value >=
			    terms_limit(&subject->terms, KIND_other_errors, interval_ns))
			add_growth(&figures, value);
	if (figures.length)
		report(subject, HWCNT_WARNING, &other, "the card counts errors: %s %s",
		       figures.text, describe_interval(interval_ns).text);
}

/* A switch enforces the partitions, and no common name has what it drops for them. */
static void judge_constraints(const struct subject *subject, const struct hwcnt_values *growth,
			      uint64_t interval_ns)
{
	static const char *const names[] = { PMA_COUNTERS "/port_xmit_constraint_errors",
					     PMA_COUNTERS "/port_rcv_constraint_errors" };
	struct phrase figures = {};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const struct hwcnt_value *value = values_find_raw(growth, names[i]);

		if (value && !value->unavailable && value->value &&
		    (double)value->value >=
			    terms_limit(&subject->terms, KIND_other_errors, interval_ns))
			add_growth(&figures, value);
	}
	if (figures.length)
		report(subject, HWCNT_WARNING, &refused,
		       "the port drops packets of a partition that it is not in: %s %s",
		       figures.text,
		       subject->is_total ? "since the last reset" :
					   describe_interval(interval_ns).text);
}

void judge_raw_growth(const struct subject *subject, const struct hwcnt_values *growth,
		      uint64_t interval_ns)
{
	static const char *const alarming =
		"*@(err|drop|discard|fail|timeout|nak|retr|crc|overflow|overrun|loss|lost|bad)*";
	struct phrase figures[2] = {};
	const struct phrase *worse;

	FOR_EACH_RAW(value, growth)
		if (value->flags & HWCNT_VALUE_UNKNOWN && !(value->flags & HWCNT_VALUE_GAUGE) &&
		    !value->unavailable && value->value)
			add_growth(&figures[!fnmatch(alarming, value->name,
						     FNM_EXTMATCH | FNM_CASEFOLD)],
				   value);
	judge_other_errors(subject, growth, interval_ns);
	worse = &figures[figures[1].length != 0];
	if (worse->length)
		report(subject, worse == figures ? HWCNT_NOTE : HWCNT_WARNING, &unknown,
		       "%s %s, and hwcnt does not know what that counts", worse->text,
		       describe_interval(interval_ns).text);
}

static bool is_error(const struct hwcnt_value *value)
{
	const struct hwcnt_definition *definition = hwcnt_definition_find(value->name);

	return definition && (definition->group == HWCNT_GROUP_LINK_ERRORS ||
			      definition->group == HWCNT_GROUP_TRANSPORT_ERRORS);
}

/* Most ports have nothing but traffic to show. */
static bool may_show_trouble(const struct hwcnt_values *growth)
{
	FOR_EACH_COMMON(value, growth) {
		const struct hwcnt_definition *definition =
			value->value ? hwcnt_definition_find(value->name) : NULL;

		if (definition && definition->group != HWCNT_GROUP_TRAFFIC)
			return true;
	}
	return false;
}

void judge_growth(const struct subject *subject, const struct hwcnt_values *growth,
		  uint64_t interval_ns)
{
	judge_raw_growth(subject, growth, interval_ns);
	if (subject->end)
		judge_constraints(subject, growth, interval_ns);
	if (!may_show_trouble(growth))
		return;
	FOR_EACH(symptom, symptoms, ARRAY_SIZE(symptoms))
		judge_symptom(subject, symptom, growth, interval_ns);
	judge_pauses(subject, growth, interval_ns, false);
	judge_pauses(subject, growth, interval_ns, true);
}

/* One that sticks at 15 fills up on many a sound link. The wider ones take real trouble to fill. */
static bool is_alarming_when_full(const struct hwcnt_value *value)
{
	return value->value >= UINT8_MAX;
}

void judge_saturation(const struct subject *subject, const struct hwcnt_values *totals)
{
	struct phrase figures = {};
	bool is_alarming = false;

	FOR_EACH_COMMON(value, totals) {
		if (!(value->flags & HWCNT_VALUE_SATURATED) || value->unavailable ||
		    !is_error(value))
			continue;
		add(&figures, "%s at %" PRIu64, value->name, value->value);
		is_alarming |= is_alarming_when_full(value);
	}
	if (figures.length)
		report(subject, is_alarming ? HWCNT_WARNING : HWCNT_NOTE, &saturated,
		       "saturated, so that new errors go unseen: %s", figures.text);
}

static bool has_error_counter(const struct hwcnt_values *values)
{
	FOR_EACH_COMMON(value, values)
		if (!value->unavailable && is_error(value))
			return true;
	return false;
}

bool judge_comparison(const struct subject *subject, const struct hwcnt_values *totals,
		      const struct hwcnt_values *growth)
{
	if (has_error_counter(growth) || !has_error_counter(totals))
		return true;
	report(subject, HWCNT_NOTE, &incomparable,
	       "the earlier snapshot has none of this port's error counters");
	return false;
}

static bool has_any_number(const struct hwcnt_values *values)
{
	FOR_EACH(value, values->values, values->count)
		if (!value->unavailable && !(value->flags & HWCNT_VALUE_GAUGE))
			return true;
	return false;
}

/* The kernel's own answer for a driver that has no such counters, which no repair would change. */
static bool has_no_agent(const struct hwcnt_value *failed)
{
	return strstr(failed->unavailable, "(no PMA)");
}

bool judge_visibility(const struct subject *subject, const struct hwcnt_values *totals)
{
	const struct hwcnt_value *part = NULL, *failed;
	bool has_readable = false;

	judge_saturation(subject, totals);
	FOR_EACH_RAW(value, totals)
		if (value->unavailable && !(value->flags & HWCNT_VALUE_ABSENT) &&
		    !strchr(value->name, '/') && strcmp(value->name, "rate") != 0)
			part = value;
	failed = part;
	FOR_EACH_COMMON(value, totals) {
		if (value->unavailable ? failed || !is_error(value) : has_readable || !part)
			continue;
		if (value->unavailable)
			failed = value;
		else
			has_readable = is_error(value);
	}
	if (failed)
		report(subject, HWCNT_NOTE, &unreadable, "%s cannot be read: %s", failed->name,
		       failed->unavailable);
	return part ? has_readable : !failed || has_any_number(totals) || has_no_agent(failed);
}
