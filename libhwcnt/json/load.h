/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef HWCNT_JSON_LOAD_H
#define HWCNT_JSON_LOAD_H

#include <hwcnt.h>

#include "document.h"

/* Returns NULL if @document has a fault, afterwards or already. */
struct hwcnt_snapshot *snapshot_of_document(struct hwcnt_reader *reader, struct document *document);

#endif
