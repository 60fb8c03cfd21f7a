/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A definition says what a common name means, whichever driver supplies it. */
#ifndef HWCNT_VOCABULARY_DEFINITIONS_H
#define HWCNT_VOCABULARY_DEFINITIONS_H

#include <hwcnt.h>

#include "base/util.h"
#include "list.h"

#define DEFINITION_ENUMERATOR(name, ...) DEFINITION_##name,
enum definition_id {
	DEFINITION_LIST(DEFINITION_ENUMERATOR) DEFINITIONS
};

extern const struct hwcnt_definition definitions[DEFINITIONS];

static inline enum definition_id definition_id(const struct hwcnt_definition *definition)
{
	return definition - definitions;
}

typedef unsigned __int128 definition_set;
_Static_assert(DEFINITIONS <= 8 * sizeof(definition_set), "a set has a bit for each definition");

static inline definition_set definition_bit(const struct hwcnt_definition *definition)
{
	return (definition_set)1 << definition_id(definition);
}

/* @set must not be empty. */
static inline enum definition_id first_definition(definition_set set)
{
	if ((uint64_t)set)
		return __builtin_ctzll((uint64_t)set);
	return 64 + __builtin_ctzll((uint64_t)(set >> 64));
}

#endif
