/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef HWCNT_JSON_LOAD_PORT_H
#define HWCNT_JSON_LOAD_PORT_H

#include "loader.h"

/* Adds a port to the loader's device, unless it is not selected. */
void load_port(struct loader *loader, json_object *object, size_t port_count);
void load_hardware(struct loader *loader, json_object *object, struct hwcnt_hardware *hardware);
void load_raw(struct loader *loader, json_object *object, struct hwcnt_values *values);
void load_rates(struct loader *loader, json_object *object, struct hwcnt_values *values);

#endif
