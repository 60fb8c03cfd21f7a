// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Adds up a port's errors, or its signs of congestion. */
#include "snapshot.h"

#define TERM_FLAGS (HWCNT_VALUE_APPROXIMATE | HWCNT_VALUE_SATURATED | HWCNT_VALUE_RESET)

/* Names that count the same events as others do, or what follows from those. */
static const struct repetition {
	const char *name;
	const char *originals; /* a glob */
} repetitions[] = {
	{ "cnp_sent", "ecn_marked" },
	{ "cnp_handled", "cnp_received" },
	{ "cnp_ignored", "cnp_received" },
	/* A link uses one kind of pause or the other, but a card may count PFC frames as both. */
	{ "tx_pause", "tx_pfc_prio?" },
	{ "rx_pause", "rx_pfc_prio?" },
	{ "retransmitted_packets", "@(ack_timeouts|@(seq|rnr)_nak_received|implied_nak)" },
};

static bool is_term(const struct hwcnt_value *value, enum hwcnt_sum_type type)
{
	const struct hwcnt_definition *definition = hwcnt_definition_find(value->name);

	if (!definition || value->unavailable)
		return false;
	if (type == HWCNT_SUM_ERRORS)
		return definition->group == HWCNT_GROUP_TRANSPORT_ERRORS ||
		       definition->group == HWCNT_GROUP_LINK_ERRORS;
	/* Ticks of waiting are no events, and would drown those that are. */
	return definition->group == HWCNT_GROUP_CONGESTION &&
	       strcmp(definition->unit, "ticks") != 0;
}

static bool has_counted(const struct hwcnt_values *values, const char *glob)
{
	FOR_EACH_COMMON(value, values)
		if (value->value && extended_glob_matches(glob, value->name))
			return true;
	return false;
}

/*
 * A repetition is added while its originals have counted nothing, since not every card fills those.
 */
static bool is_repetition(const struct hwcnt_values *values, const struct hwcnt_value *value)
{
	if (value->part_of && has_counted(values, value->part_of))
		return true;
	FOR_EACH(repetition, repetitions, ARRAY_SIZE(repetitions))
		if (!strcmp(value->name, repetition->name))
			return has_counted(values, repetition->originals);
	return false;
}

static uint32_t find_omissions(const struct hwcnt_values *values)
{
	uint32_t flags = 0;

	FOR_EACH_RAW(value, values) {
		flags |= value->flags & HWCNT_VALUE_UNKNOWN;
		if (value->value)
			flags |= value->flags & HWCNT_VALUE_OTHER_ERROR;
	}
	return flags;
}

/*
 * A link's errors are nobody's, but one of the transport that is not shared out may be anybody's.
 */
static bool may_have_more_errors(const struct hwcnt_port *port, const struct hwcnt_values *shares)
{
	FOR_EACH_COMMON(value, &port->values) {
		const struct hwcnt_definition *definition = hwcnt_definition_find(value->name);
		const struct hwcnt_value *share = hwcnt_values_find(shares, value->name);

		if (value->value && definition &&
		    definition->group == HWCNT_GROUP_TRANSPORT_ERRORS &&
		    (!share || share->unavailable))
			return true;
	}
	return false;
}

bool hwcnt_port_sum(const struct hwcnt_port *port, const struct hwcnt_workload *workload,
		    enum hwcnt_sum_type type, struct hwcnt_sum *sum)
{
	const struct hwcnt_values *values = workload ? workload->values : &port->values;
	bool has_terms = false;

	*sum = (struct hwcnt_sum){};
	if (type == HWCNT_SUM_ERRORS) {
		sum->flags = find_omissions(&port->values) | find_omissions(&port->device->values);
		if (workload && may_have_more_errors(port, values))
			sum->flags |= HWCNT_VALUE_OTHER_ERROR;
	}
	FOR_EACH_COMMON(value, values) {
		if (!is_term(value, type) || is_repetition(values, value))
			continue;
		sum->flags |= value->flags & TERM_FLAGS;
		sum->rate += value->rate;
		if (__builtin_add_overflow(sum->value, value->value, &sum->value)) {
			sum->value = UINT64_MAX;
			sum->flags |= HWCNT_VALUE_SATURATED;
		}
		has_terms = true;
	}
	return has_terms;
}
