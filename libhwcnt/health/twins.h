/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What most of a port's twins have for an attribute of their set-up. */
#ifndef HWCNT_HEALTH_TWINS_H
#define HWCNT_HEALTH_TWINS_H

#include "cards.h"

struct majority {
	const struct attribute_value *value; /* NULL unless more than half of @voters have it */
	const struct hwcnt_port *example; /* the first that has @value */
	size_t agreeing;
	size_t voters; /* the port itself among them */
	/* The first voter whose value is not the port's, with a majority or without. Or NULL. */
	const struct hwcnt_port *dissenter;
};

/* Narrows the twins of @port, as to those that are in use. It is also asked of @port itself. */
typedef bool twin_filter(const struct hwcnt_port *port, const struct hwcnt_port *twin);

/* Of the port or of its device, whichever owns @attribute. NULL if it is absent. */
const struct attribute_value *port_attribute(const struct hwcnt_port *port,
					     enum attribute attribute);
/*
 * The voters are the active twins that have @attribute, pass @filter, which may be NULL, and are
 * the same port of their cards as @port is. @attribute is not of a table.
 */
struct majority find_majority(const struct hwcnt_port *port, enum attribute attribute,
			      twin_filter *filter);
/* Whether there is a majority, and @port has another value. */
bool is_outvoted(const struct hwcnt_port *port, const struct majority *majority);

#endif
