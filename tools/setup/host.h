/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Finds the interface that the configuration names. */
#ifndef HWCNT_HOST_H
#define HWCNT_HOST_H

#include <stdbool.h>

#include "common/text.h"

/* Also by an alternative name, or by one that differs in case alone if there is only one such. */
bool resolve_interface(const char *name, struct text *primary);

#endif
