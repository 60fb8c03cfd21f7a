// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <fnmatch.h>
#include <string.h>

#include "common/array_size.h"
#include "scope.h"

bool scope_advance(struct scope *scope)
{
	scope->port =
		scope->device ? hwcnt_device_get_port(scope->device, scope->next_port++) : NULL;
	if (scope->port) {
		scope->values = hwcnt_port_get_values(scope->port);
		return true;
	}
	scope->device = hwcnt_snapshot_get_device(scope->snapshot, scope->next_device++);
	scope->next_port = 0;
	if (scope->device)
		scope->values = hwcnt_device_get_values(scope->device);
	return scope->device;
}

struct scope scope_of_port(const struct hwcnt_port *port)
{
	return (struct scope){ .device = hwcnt_port_get_device(port),
			       .port = port,
			       .values = hwcnt_port_get_values(port) };
}

struct text scope_name(const struct scope *scope)
{
	const char *device = hwcnt_device_get_name(scope->device);

	if (!scope->port)
		return text_format("%s", device);
	return text_format("%s/%u", device, hwcnt_port_get_number(scope->port));
}

const struct hwcnt_value *scope_find(const struct scope *scope, const char *name)
{
	const struct hwcnt_value *value = hwcnt_values_find(scope->values, name);

	return value && !value->unavailable ? value : NULL;
}

bool name_matches(const char *glob, const char *name)
{
	const char *slash = strchr(name, '/');

	return !fnmatch(glob, name, 0) || (slash && !fnmatch(glob, slash + 1, 0));
}

bool is_unreadable_part(const struct hwcnt_value *value)
{
	return value->flags & HWCNT_VALUE_RAW && value->unavailable && !strchr(value->name, '/') &&
	       !(value->flags & HWCNT_VALUE_ABSENT);
}

const struct hwcnt_definition *definition_of(const struct hwcnt_value *value)
{
	return value->flags & HWCNT_VALUE_RAW ? NULL : hwcnt_definition_find(value->name);
}

enum symptom symptom_of(const struct hwcnt_value *value)
{
	const struct hwcnt_definition *definition = definition_of(value);

	if (!definition)
		return SYMPTOM_NONE;
	if (definition->group == HWCNT_GROUP_TRANSPORT_ERRORS ||
	    definition->group == HWCNT_GROUP_LINK_ERRORS)
		return SYMPTOM_ERROR;
	/* Ticks of waiting are no events, and would drown those that are. */
	if (definition->group == HWCNT_GROUP_CONGESTION && strcmp(definition->unit, "ticks") != 0)
		return SYMPTOM_CONGESTION;
	return SYMPTOM_NONE;
}

/* Names that count the same events as others do, or what follows from those. */
static const struct echo {
	const char *name;
	const char *originals; /* a glob */
} echoes[] = {
	{ "cnp_sent", "ecn_marked" },
	{ "cnp_handled", "cnp_received" },
	{ "cnp_ignored", "cnp_received" },
	/* A link uses one kind of pause or the other, but a card may count PFC frames as both. */
	{ "tx_pause", "tx_pfc_prio?" },
	{ "rx_pause", "rx_pfc_prio?" },
	{ "retransmitted_packets", "@(ack_timeouts|@(seq|rnr)_nak_received|implied_nak)" },
};

static bool has_counted(const struct scope *scope, const char *glob)
{
	for_each_value(value, scope->values) {
		if (value->flags & HWCNT_VALUE_RAW)
			return false;
		if (value->value && !fnmatch(glob, value->name, FNM_EXTMATCH))
			return true;
	}
	return false;
}

/* An echo stands in while its originals have counted nothing, since not every card fills those. */
static bool is_repetition(const struct scope *scope, const struct hwcnt_value *value)
{
	if (value->part_of && has_counted(scope, value->part_of))
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(echoes); i++)
		if (!strcmp(value->name, echoes[i].name))
			return has_counted(scope, echoes[i].originals);
	return false;
}

bool is_left_out(const struct hwcnt_value *value)
{
	return value->flags & HWCNT_VALUE_UNKNOWN ||
	       (value->flags & HWCNT_VALUE_OTHER_ERROR && value->value);
}

static uint32_t omissions(const struct hwcnt_values *values)
{
	uint32_t flags = 0;

	for_each_value(value, values)
		if (is_left_out(value))
			flags |= value->flags & (HWCNT_VALUE_UNKNOWN | HWCNT_VALUE_OTHER_ERROR);
	return flags;
}

bool scope_sum(const struct scope *scope, enum symptom symptom, struct hwcnt_value *sum)
{
	bool found = false;

	*sum = (struct hwcnt_value){
		.flags = omissions(scope->values) |
			 omissions(hwcnt_device_get_values(scope->device)),
	};
	for_each_value(value, scope->values) {
		if (value->unavailable || symptom_of(value) != symptom ||
		    is_repetition(scope, value))
			continue;
		sum->flags |= value->flags & (HWCNT_VALUE_APPROXIMATE | HWCNT_VALUE_SATURATED);
		sum->rate += value->rate;
		if (__builtin_add_overflow(sum->value, value->value, &sum->value)) {
			sum->value = UINT64_MAX;
			sum->flags |= HWCNT_VALUE_SATURATED;
		}
		found = true;
	}
	return found;
}
