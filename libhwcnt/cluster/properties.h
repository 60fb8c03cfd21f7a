/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What is meant to be alike on hosts with the same cards. */
#ifndef HWCNT_CLUSTER_PROPERTIES_H
#define HWCNT_CLUSTER_PROPERTIES_H

#include "findings/policy.h"
#include "model/snapshot.h"

/* A host, one of its cards, or a port of that. */
struct site {
	const struct hwcnt_snapshot *host;
	const struct hwcnt_device *device; /* or NULL */
	const struct hwcnt_port *port; /* or NULL */
};

struct property_value {
	struct attribute_text text;
	double rank; /* higher is better, or 0 if neither is */
};

struct property {
	const char *name;
	enum attribute_owner owner;
	/* Returns false if it is unknown, or if @terms say what is expected. */
	bool (*read)(const struct property *property, const struct site *site,
		     const struct terms *terms, struct property_value *value);
	kind_set told_by; /* a host's own findings that make the difference no news */
	bool cuts_off; /* QPs between hosts that differ in it may fail */
	bool is_alike_in_subnet; /* so a difference there is a fault without a majority */
	enum attribute attribute;
};

/* Returns false past the last. */
bool get_property(size_t index, struct property *property);

#endif
