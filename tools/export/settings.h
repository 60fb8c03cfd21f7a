/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What both an option and [export] in hwcnt.conf can set. The option wins. */
#ifndef HWCNT_SETTINGS_H
#define HWCNT_SETTINGS_H

#include "config/config.h"

struct settings {
	const char *values[EXPORT_KEYS]; /* NULL if not given */
	struct section *sections; /* for config_free() */
};

/* Fills in what the options left open, from @path or else the host's file. Exits on a conflict. */
void settings_complete(struct settings *settings, const char *path);

#endif
