/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Merges the sources of all drivers into one order of preference for each definition. */
#ifndef HWCNT_MODEL_MAPPING_H
#define HWCNT_MODEL_MAPPING_H

#include "vendors/lookup.h"

/* The first, which leads to the others by its member next. */
const struct source *mapping_sources(const struct hwcnt_definition *definition);
/* Those that have @raw among their sources. */
definition_set mapping_definitions_using(const char *raw);
driver_set mapping_drivers_using(const char *raw);
/* Whether a statistic of an interface is a source that counts for the physical port. */
bool mapping_has_physical(const char *statistic);

bool source_applies(const struct source *source, enum driver_id driver);

#endif
