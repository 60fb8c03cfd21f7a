/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What most of a port's twins have for an attribute of their set-up. */
#ifndef HWCNT_HEALTH_TWINS_H
#define HWCNT_HEALTH_TWINS_H

#include "cards.h"
#include "layout.h"

struct majority {
	const struct attribute_value *value; /* NULL unless more than half of @voters have it */
	const struct hwcnt_port *example; /* the first that has @value */
	bool is_outvoted; /* there is a majority, and the port has another value */
	size_t agreeing;
	size_t voters; /* the port itself among them */
	/* The first voter whose value is not the port's, with a majority or without. Or NULL. */
	const struct hwcnt_port *dissenter;
	struct layout layout; /* against the twins that it differs from */
};

/* Narrows the twins of @port, as to those that are in use. It is also asked of @port itself. */
typedef bool twin_filter(const struct hwcnt_port *port, const struct hwcnt_port *twin);
/* NULL if @port has no such value. */
typedef const struct attribute_value *twin_reader(const struct hwcnt_port *port);

/* Of the port or of its device, whichever owns @attribute. NULL if it is absent. */
const struct attribute_value *port_attribute(const struct hwcnt_port *port,
					     enum attribute attribute);
/*
 * The voters are the active twins that have @attribute, pass @filter, which may be NULL, and are
 * the same port of their cards as @port is. @attribute is not of a table.
 */
struct majority find_majority(const struct hwcnt_port *port, enum attribute attribute,
			      twin_filter *filter);
/* The same for a value that is not the same attribute on each port. */
struct majority find_majority_by(const struct hwcnt_port *port, twin_reader *read,
				 twin_filter *filter);

#endif
