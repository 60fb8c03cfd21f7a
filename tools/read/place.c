// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <fnmatch.h>
#include <string.h>

#include "place.h"

bool place_advance(struct place *place)
{
	place->port =
		place->device ? hwcnt_device_get_port(place->device, place->next_port++) : NULL;
	if (place->port) {
		place->values = hwcnt_port_get_values(place->port);
		return true;
	}
	place->device = hwcnt_snapshot_get_device(place->snapshot, place->next_device++);
	place->next_port = 0;
	if (place->device)
		place->values = hwcnt_device_get_values(place->device);
	return place->device;
}

struct text place_name(const struct place *place)
{
	const char *device = hwcnt_device_get_name(place->device);

	if (!place->port)
		return text_format("%s", device);
	return text_format("%s/%u", device, hwcnt_port_get_number(place->port));
}

const struct hwcnt_value *place_find(const struct place *place, const char *name)
{
	const struct hwcnt_value *value = hwcnt_values_find(place->values, name);

	return value && !value->unavailable ? value : NULL;
}

bool name_matches(const char *glob, const char *name)
{
	const char *slash = strchr(name, '/');

	return !fnmatch(glob, name, 0) || (slash && !fnmatch(glob, slash + 1, 0));
}

bool is_loss(const struct hwcnt_value *value)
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
	const struct hwcnt_definition *word = definition_of(value);

	if (!word)
		return SYMPTOM_NONE;
	if (word->group == HWCNT_GROUP_TRANSPORT_ERRORS || word->group == HWCNT_GROUP_LINK_ERRORS)
		return SYMPTOM_ERROR;
	/* Ticks of waiting are no events, and would drown those that are. */
	if (word->group == HWCNT_GROUP_CONGESTION && strcmp(word->unit, "ticks") != 0)
		return SYMPTOM_CONGESTION;
	return SYMPTOM_NONE;
}

bool place_sum(const struct place *place, enum symptom symptom, uint64_t *sum)
{
	bool found = false;

	*sum = 0;
	for_each_value(value, place->values) {
		if (value->unavailable || symptom_of(value) != symptom)
			continue;
		if (__builtin_add_overflow(*sum, value->value, sum))
			*sum = UINT64_MAX;
		found = true;
	}
	return found;
}
