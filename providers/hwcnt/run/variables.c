// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The variables that a preload library needs at any time. A program may clear its environment,
 * overwrite it with its title, or change it while another thread is in getenv().
 */
#include <stdlib.h>
#include <string.h>

#include "hwcnt_run_file.h"

#define MOST_KEPT 2

static struct {
	const char *name;
	const char *value;
} kept[MOST_KEPT];
static _Atomic size_t kept_count;

void run_keep_variable(const char *name)
{
	const char *value = getenv(name);

	if (kept_count == MOST_KEPT)
		return;
	kept[kept_count].name = name;
	if (value)
		kept[kept_count].value = strdup(value) ?: value;
	kept_count++;
}

const char *run_variable(const char *name)
{
	for (size_t i = 0; i < kept_count; i++)
		if (!strcmp(kept[i].name, name))
			return kept[i].value;
	return getenv(name);
}
