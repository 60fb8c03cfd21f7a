// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "definitions.h"

#define COUNTER_IS_GAUGE false
#define GAUGE_IS_GAUGE true
#define DEFINITION(name, unit, group, kind, description) \
	{ #name, unit, description, HWCNT_GROUP_##group, kind##_IS_GAUGE },
const struct hwcnt_definition definitions[DEFINITIONS] = { DEFINITION_LIST(DEFINITION) };

const struct hwcnt_definition *hwcnt_definition_get(size_t index)
{
	return index < DEFINITIONS ? &definitions[index] : NULL;
}

const struct hwcnt_definition *hwcnt_definition_find(const char *name)
{
	/* Most callers pass the name of a value, which is the definition's own string. */
	FOR_EACH(definition, definitions, DEFINITIONS)
		if (definition->name == name)
			return definition;
	FOR_EACH(definition, definitions, DEFINITIONS)
		if (!strcmp(definition->name, name))
			return definition;
	return NULL;
}
