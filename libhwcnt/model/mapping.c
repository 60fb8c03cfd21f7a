// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <pthread.h>

#include "mapping.h"
#include "vendors/lookup.h"
#include "vocabulary/pma.h"

/* The sources are chained where they are, since the calls that need them cannot fail. */
static struct source *first_sources[DEFINITIONS];
static struct source *first_physical;
static pthread_once_t chained = PTHREAD_ONCE_INIT;

static unsigned int position(const struct source *source)
{
	return source->rank ? source->rank : RANK_NONE;
}

static void chain(struct source *sources, enum driver_id driver)
{
	for (struct source *source = sources; source->public.raw; source++) {
		struct source **link = &first_sources[source->definition];

		if (!source->is_for_any_driver) {
			source->driver = driver;
			source->public.driver = drivers[driver]->name;
		}
		while (*link && position(*link) <= position(source))
			link = &(*link)->next;
		source->next = *link;
		*link = source;
		if (source->rank == RANK_PHYSICAL) {
			source->next_physical = first_physical;
			first_physical = source;
		}
	}
}

static void chain_all(void)
{
	FOR_EACH_DRIVER(id)
		chain(drivers[id]->sources, id);
	chain(pma_sources, DRIVER_UNKNOWN);
}

const struct source *mapping_sources(const struct hwcnt_definition *definition)
{
	pthread_once(&chained, chain_all);
	return first_sources[definition_id(definition)];
}

definition_set mapping_definitions_using(const char *raw)
{
	definition_set users = 0;

	FOR_EACH(definition, definitions, DEFINITIONS)
		for (const struct source *source = mapping_sources(definition); source;
		     source = source->next)
			if (source_uses(source, raw) ||
			    (source->doubted_by && !strcmp(source->doubted_by, raw)))
				users |= definition_bit(definition);
	return users;
}

/* An unknown driver may be any of them, but then only an exact match is worth showing. */
bool source_applies(const struct source *source, enum driver_id driver)
{
	if (source->is_for_any_driver || source->driver == driver)
		return true;
	return driver == DRIVER_UNKNOWN && !source->public.is_approximate &&
	       !source->needs_its_driver;
}

driver_set mapping_drivers_using(const char *raw)
{
	driver_set users = 0;

	FOR_EACH(definition, definitions, DEFINITIONS) {
		for (const struct source *source = mapping_sources(definition); source;
		     source = source->next) {
			if (!source_uses(source, raw))
				continue;
			for (enum driver_id id = 0; id < DRIVERS; id++)
				users |= source_applies(source, id) ? BIT(id) : 0;
		}
	}
	return users;
}

bool mapping_has_physical(const char *statistic)
{
	pthread_once(&chained, chain_all);
	for (const struct source *source = first_physical; source; source = source->next_physical)
		if (!strcmp(source->public.raw + strlen(ETHTOOL_COUNTERS "/"), statistic))
			return true;
	return false;
}

const struct hwcnt_source *hwcnt_definition_get_source(const struct hwcnt_definition *definition,
						       size_t index)
{
	const struct source *source = mapping_sources(definition);

	for (; source && index; index--)
		source = source->next;
	return source ? &source->public : NULL;
}
