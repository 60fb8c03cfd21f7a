// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "field_rule.h"
#include "core/util.h"

static fw_inline int read_match(const struct hwcnt_field_match *match, u32 layer, u32 field,
				struct hwcnt_rule *spec)
{
	const struct hwcnt_field_span *span = &hwcnt_field_spans[field];
	u8 *value = (u8 *)&spec->value.layers[layer] + span->offset;
	u8 *mask = (u8 *)&spec->mask.layers[layer] + span->offset;
	unsigned __int128 whole;

	__builtin_memcpy(value, match->value, span->size);
	__builtin_memcpy(mask, match->mask, span->size);
	__builtin_memcpy(&whole, match->mask, sizeof(whole));
	return span->size < sizeof(whole) && whole >> 8 * span->size ? -EINVAL : 0;
}

/*
 * The list is matched against the fields in their order, so no number of the caller's is an index.
 */
int fw_read_field_rule(const struct hwcnt_cmd_create_field_rule *cmd, size_t size,
		       struct hwcnt_rule *spec)
{
	const struct hwcnt_field_match *match = cmd->matches, *end;

	if (cmd->count > (size - sizeof(*cmd)) / sizeof(*match))
		return -EINVAL;
	spec->type = cmd->type;
	spec->priority = cmd->priority;
	spec->flags = cmd->flags;
	spec->set = cmd->set;
	spec->tag = cmd->tag;
	end = match + cmd->count;
	for (u32 layer = 0; layer < HWCNT_LAYERS && match < end; layer++) {
		/* So that every size is a constant. */
#pragma GCC unroll 64
		for (u32 field = 0; field < HWCNT_FIELDS; field++)
			if (match < end && match->field == field && match->layer == layer &&
			    read_match(match++, layer, field, spec))
				return -EINVAL;
	}
	if (match == end)
		return 0;
	return match->field >= HWCNT_FIELDS || match->layer >= HWCNT_LAYERS ? -EOPNOTSUPP : -EINVAL;
}
