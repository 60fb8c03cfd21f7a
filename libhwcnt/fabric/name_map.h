/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A node name map, as infiniband-diags has it: lines of 0xGUID "name". */
#ifndef HWCNT_FABRIC_NAME_MAP_H
#define HWCNT_FABRIC_NAME_MAP_H

#include "mad/transport.h"
#include "model/names.h"

struct mapped_name {
	uint64_t guid;
	size_t line;
	const char *name;
};

struct name_map {
	struct mapped_name *entries; /* owned; by GUID */
	size_t count;
};

/* The texts go to @names. After a failure @map is as it was. */
int name_map_read(struct name_map *map, struct names *names, FILE *file, char *cause);
/* Or NULL. */
const char *name_map_find(const struct name_map *map, uint64_t guid);

#endif
