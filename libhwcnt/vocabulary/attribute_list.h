/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The attributes of a host's set-up. A row is all that saving, loading, showing and comparing need.
 *
 * GROUP(name, owner, is_table) is an object in JSON, or an array of them if it is a table.
 * ATTRIBUTE(group, name, type, flags, unit, description) is a member of that. See attributes.h.
 */
#ifndef HWCNT_VOCABULARY_ATTRIBUTE_LIST_H
#define HWCNT_VOCABULARY_ATTRIBUTE_LIST_H

#include "card_attributes.h"
#include "network_attributes.h"
#include "optics_attributes.h"
#include "qos_attributes.h"

/* clang-format off */
#define ATTRIBUTE_LIST(GROUP, ATTRIBUTE) \
	NETWORK_ATTRIBUTES(GROUP, ATTRIBUTE) \
	QOS_ATTRIBUTES(GROUP, ATTRIBUTE) \
	CARD_ATTRIBUTES(GROUP, ATTRIBUTE) \
	OPTICS_ATTRIBUTES(GROUP, ATTRIBUTE) \
	GROUP(skipped, HOST, true) \
	ATTRIBUTE(skipped, what, TEXT, 0, NULL, "What was not read") \
	ATTRIBUTE(skipped, reason, TEXT, 0, NULL, "Why, such as a privilege that is missing")
/* clang-format on */

#endif
