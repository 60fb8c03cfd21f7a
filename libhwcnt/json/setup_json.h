/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The member "setup" of a host, a device or a port. */
#ifndef HWCNT_JSON_SETUP_JSON_H
#define HWCNT_JSON_SETUP_JSON_H

#include "base/json_writer.h"
#include "loader.h"

void add_setup(struct writer *writer, json_object *parent, const struct setup *setup);
void load_setup(struct loader *loader, json_object *parent, enum attribute_owner owner,
		struct setup *setup);

#endif
