// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The variables that the port's thread needs at any time. A program may clear its environment,
 * overwrite it with its title, or change it while that thread is in getenv().
 */
#include <stdlib.h>
#include <string.h>

#include "hwcnt_run.h"

static struct {
	const char *name;
	const char *value;
} kept[] = { { HWCNT_ENV_RUN, NULL }, { HWCNT_ENV_WRITE, NULL } };
static _Atomic bool has_kept;

void run_keep_variables(void)
{
	for (size_t i = 0; i < sizeof(kept) / sizeof(*kept); i++) {
		const char *value = getenv(kept[i].name);

		if (value)
			kept[i].value = strdup(value) ?: value;
	}
	has_kept = true;
}

const char *run_variable(const char *name)
{
	for (size_t i = 0; has_kept && i < sizeof(kept) / sizeof(*kept); i++)
		if (!strcmp(kept[i].name, name))
			return kept[i].value;
	return getenv(name);
}
