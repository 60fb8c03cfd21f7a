/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the JSON of a host and that of a sweep share. */
#ifndef HWCNT_JSON_SAVE_PORT_H
#define HWCNT_JSON_SAVE_PORT_H

#include "model/snapshot.h"
#include "base/json_writer.h"

void add_speed(struct writer *writer, json_object *object, const struct hwcnt_port *port);
void add_port(struct writer *writer, json_object *object, const struct hwcnt_port *port);
void add_hardware(struct writer *writer, json_object *object,
		  const struct hwcnt_hardware *hardware);
void add_raw(struct writer *writer, json_object *parent, const struct hwcnt_values *values);
void drop_if_empty(json_object *parent, const char *key);

#endif
