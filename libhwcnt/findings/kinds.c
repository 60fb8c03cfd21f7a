// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <strings.h>

#include "kinds.h"

#define KIND_ENTRY(name, limit, unit, seconds, description) \
	{ #name, description, limit, unit, seconds },
const struct hwcnt_kind kinds[KINDS] = { KIND_LIST(KIND_ENTRY) };

const struct hwcnt_kind *hwcnt_kind_get(size_t index)
{
	return index < KINDS ? &kinds[index] : NULL;
}

enum kind kind_by_name(const char *name)
{
	enum kind kind = 0;

	while (kind < KINDS && strcasecmp(name, kinds[kind].name) != 0)
		kind++;
	return kind;
}
