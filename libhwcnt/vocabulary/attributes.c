// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "attributes.h"

#define DEFINE_GROUP(name, owner, is_table) { #name, OWNER_##owner, is_table },
#define DEFINE_ATTRIBUTE(group, name, type, flags, unit, description)      \
	{                                                                  \
		GROUP_##group, #name,	    HWCNT_ATTRIBUTE_##type, flags, \
		unit,	       description, #group "." #name               \
	},

const struct group_definition group_definitions[ATTRIBUTE_GROUPS] = { ATTRIBUTE_LIST(DEFINE_GROUP,
										     IGNORE_ROW) };

const struct attribute_definition attribute_definitions[ATTRIBUTES] = { ATTRIBUTE_LIST(
	IGNORE_ROW, DEFINE_ATTRIBUTE) };
