/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What a snapshot could not read of the set-up, and so was not judged. */
#ifndef HWCNT_SKIPPED_H
#define HWCNT_SKIPPED_H

#include <hwcnt.h>

#include "common/output.h"

void print_skipped(const struct hwcnt_snapshot *snapshot);
/* Adds "skipped" to @document. */
void json_add_skipped(json_object *document, const struct hwcnt_snapshot *snapshot);

#endif
