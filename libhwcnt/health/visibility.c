// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <inttypes.h>

#include "phrase.h"
#include "visibility.h"

static const struct diagnosis saturated = {
	KIND_counter_saturated, "unknown",
	"It can show no new errors. Note it, reset it with 'perfquery -R', and check again."
};
static const struct diagnosis unreadable = {
	KIND_unreadable, "host",
	"'hwcnt show' lists each counter that cannot be read, with the reason."
};
static const struct diagnosis incomparable = {
	KIND_unreadable, "host",
	"Save a new one of every device and counter, with 'hwcnt show --json'."
};

static bool is_error(const struct hwcnt_value *value)
{
	const struct hwcnt_definition *definition = hwcnt_definition_find(value->name);

	return definition && (definition->group == HWCNT_GROUP_LINK_ERRORS ||
			      definition->group == HWCNT_GROUP_TRANSPORT_ERRORS);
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
		phrase_add(&figures, "%s at %" PRIu64, value->name, value->value);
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
	FOR_EACH_COMMON(value, totals) {
		const struct hwcnt_value *change = hwcnt_values_find(growth, value->name);

		if (!value->unavailable && is_error(value) && change) {
			report(subject, HWCNT_NOTE, &incomparable,
			       "no error counter can be compared, not even %s: %s", value->name,
			       change->unavailable);
			break;
		}
	}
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
