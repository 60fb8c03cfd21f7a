/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the JSON of a host and that of a sweep share. */
#ifndef HWCNT_JSON_SAVE_H
#define HWCNT_JSON_SAVE_H

#include "model/snapshot.h"
#include "base/json_writer.h"

void add_speed(struct writer *writer, json_object *object, const struct hwcnt_port *port);
void add_port(struct writer *writer, json_object *object, const struct hwcnt_port *port);
void add_hardware(struct writer *writer, json_object *object,
		  const struct hwcnt_hardware *hardware);

/* Writes the members of @header, and then the nodes and the links. */
int save_sweep(struct writer *writer, json_object *header, const struct hwcnt_snapshot *sweep,
	       FILE *file);

#endif
