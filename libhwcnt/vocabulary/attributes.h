/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What attribute_list.h says of each attribute. */
#ifndef HWCNT_VOCABULARY_ATTRIBUTES_H
#define HWCNT_VOCABULARY_ATTRIBUTES_H

#include <hwcnt.h>

#include "attribute_list.h"

#define IGNORE_ROW(...)
#define GROUP_ENUMERATOR(name, ...) GROUP_##name,
#define ATTRIBUTE_ENUMERATOR(group, name, ...) ATTRIBUTE_##group##_##name,

enum attribute_group {
	ATTRIBUTE_LIST(GROUP_ENUMERATOR, IGNORE_ROW) ATTRIBUTE_GROUPS
};

enum attribute {
	ATTRIBUTE_LIST(IGNORE_ROW, ATTRIBUTE_ENUMERATOR) ATTRIBUTES
};

enum attribute_owner {
	OWNER_HOST,
	OWNER_DEVICE,
	OWNER_PORT,
};

/* Neither applies in a table, whose rows have no identity. */
enum attribute_flags {
	IS_STEADY = 1 << 0, /* so a difference of two snapshots lists its change */
	IS_ALIKE = 1 << 1, /* on hosts with the same cards, so one that differs is found */
};

struct group_definition {
	const char *name;
	enum attribute_owner owner;
	bool is_table;
};

struct attribute_definition {
	enum attribute_group group;
	const char *name;
	enum hwcnt_attribute_type type;
	unsigned int flags;
	const char *unit; /* or NULL */
	const char *description;
	const char *full_name; /* such as "interface.mtu" */
};

extern const struct group_definition group_definitions[ATTRIBUTE_GROUPS];
extern const struct attribute_definition attribute_definitions[ATTRIBUTES];

#endif
