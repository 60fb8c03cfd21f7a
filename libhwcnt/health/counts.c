// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <inttypes.h>

#include "counts.h"
#include "pauses.h"
#include "phrase.h"
#include "symptoms.h"

/* A lossy network is built to lose so few. */
#define NEGLIGIBLE_SHARE 1e-5

static const struct diagnosis went_down_once = {
	KIND_link_flapping, "unknown",
	"Look in the switch's log and the kernel's for a restart or a change of settings. If there was "
	"none, reseat the cable, and replace it or its transceivers if that recurs."
};
static const struct diagnosis restarted = { KIND_link_flapping, "host",
					    "Save a new snapshot to compare with." };

static double growth_of(const struct hwcnt_values *growth, const char *name)
{
	const struct hwcnt_value *value = values_find_grown(growth, name);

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
			phrase_add(figures, "%s (%" PRIu64 "%s%s)", reasons[i][1], value->value,
				   value->flags & (HWCNT_VALUE_SATURATED | HWCNT_VALUE_RESET) ?
					   " or more" :
					   "",
				   is_total ? " ever" : "");
	}
}

/* The two differ for a counter that may have been reset. */
struct evidence {
	double least;
	double most;
	struct phrase figures;
};

static void gather(const struct symptom *symptom, const struct hwcnt_values *growth,
		   struct evidence *evidence)
{
	for (size_t i = 0; i < MAX_SYMPTOM_NAMES && symptom->names[i]; i++) {
		const struct hwcnt_value *value = values_find_grown(growth, symptom->names[i]);

		if (!value)
			continue;
		phrase_add_growth(&evidence->figures, value);
		if ((double)value->value > evidence->least)
			evidence->least = (double)value->value;
		if ((double)value_upper_bound(value) > evidence->most)
			evidence->most = (double)value_upper_bound(value);
	}
}

static bool is_critical(const struct symptom *symptom, double count, double limit,
			uint64_t interval_ns)
{
	uint64_t window_ns = symptom->critical_window_s * NS_PER_S;

	if (!symptom->critical_factor)
		return false;
	if (window_ns && interval_ns > window_ns)
		limit *= (double)interval_ns / (double)window_ns;
	return count >= limit * symptom->critical_factor;
}

bool are_downs_critical(const struct subject *subject, uint64_t downs)
{
	FOR_EACH(symptom, &symptoms[0], symptom_count)
		if (symptom->diagnoses[0].kind == KIND_link_flapping)
			return is_critical(symptom, (double)downs,
					   subject->terms.values[KIND_link_flapping], 0);
	return false;
}

static bool has_physical_errors(const struct hwcnt_values *growth)
{
	return growth_of(growth, "link_recoveries") || growth_of(growth, "link_integrity_errors") ||
	       growth_of(growth, "symbol_errors") || growth_of(growth, "fec_uncorrected") ||
	       growth_of(growth, "rx_errors");
}

/* Returns whether that is a warning or worse. */
static bool judge_symptom(const struct subject *subject, const struct symptom *symptom,
			  const struct hwcnt_values *growth, uint64_t interval_ns)
{
	const struct diagnosis *diagnosis = symptom_diagnosis(symptom, subject->network);
	enum kind kind = diagnosis->kind;
	double limit = subject->terms.values[kind];
	/* A limit that the user has set holds, whatever the counter and the traffic. */
	bool is_default = limit == kinds[kind].limit;
	bool is_fatal = symptom->is_fatal && is_default && subject->network != NETWORK_SOFTWARE;
	enum hwcnt_severity severity = HWCNT_WARNING;
	struct evidence evidence = {};
	const char *remark = "";

	gather(symptom, growth, &evidence);
	if (evidence.most < (is_fatal ? 1 : limit))
		return false;
	if (symptom->grows_with_traffic && is_default &&
	    evidence.most < NEGLIGIBLE_SHARE * (growth_of(growth, "tx_packets") +
						growth_of(growth, "rx_packets")))
		return false;

	if (kind == KIND_link_flapping && evidence.most <= subject->downs_of_restart) {
		severity = HWCNT_NOTE;
		diagnosis = &restarted;
		remark = ", which the restart of the host or its driver explains";
	} else if (is_fatal || is_critical(symptom, evidence.least, limit, interval_ns)) {
		severity = HWCNT_CRITICAL;
	} else if (evidence.most < terms_limit(&subject->terms, kind, interval_ns)) {
		severity = HWCNT_NOTE;
		remark = ", which is within the limit unless it came in bursts";
	} else if (kind == KIND_link_flapping && !subject->end &&
		   subject->network != NETWORK_CLOUD && !has_physical_errors(growth)) {
		diagnosis = &went_down_once;
	}
	if (subject->end && symptom->has_reasons)
		add_discard_reasons(&evidence.figures, subject, growth);
	report_explaining(subject, severity, diagnosis, symptom->explains, "%s: %s %s%s",
			  symptom->summary, evidence.figures.text,
			  describe_interval(subject, interval_ns).text, remark);
	return severity != HWCNT_NOTE;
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
	bool are_resends_explained = false;

	judge_raw_growth(subject, growth, interval_ns);
	if (!may_show_trouble(growth))
		return;
	FOR_EACH(symptom, &symptoms[0], symptom_count) {
		if (symptom->is_effect && are_resends_explained)
			continue;
		if (judge_symptom(subject, symptom, growth, interval_ns))
			are_resends_explained |= symptom->causes_resends;
	}
	judge_pauses_and_marks(subject, growth, interval_ns);
}
