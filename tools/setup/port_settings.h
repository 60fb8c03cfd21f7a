/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Gives a port the optional counters and congestion parameters of a section. */
#ifndef HWCNT_PORT_SETTINGS_H
#define HWCNT_PORT_SETTINGS_H

#include "config/config.h"
#include "reading/scope.h"

/* Each reports a fault with its line in @path, and returns false. The first changes nothing. */
bool port_settings_check(const char *path, const struct section *section,
			 const struct scope *scope);
bool port_settings_apply(const char *path, const struct section *section,
			 const struct scope *scope);

#endif
