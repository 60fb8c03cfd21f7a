/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef HWCNT_JSON_SAVE_SWEEP_H
#define HWCNT_JSON_SAVE_SWEEP_H

#include "save_port.h"

/* Writes the members of @header, and then the nodes and the links. */
int save_sweep(struct writer *writer, json_object *header, const struct hwcnt_snapshot *sweep,
	       FILE *file);

#endif
