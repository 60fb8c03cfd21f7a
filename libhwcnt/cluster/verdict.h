/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What a host has found itself, from more snapshots than it hands over. */
#ifndef HWCNT_CLUSTER_VERDICT_H
#define HWCNT_CLUSTER_VERDICT_H

#include "findings/findings.h"
#include "json/document.h"

/* @document is the JSON of "hwcnt check". Returns NULL if that fails. */
struct hwcnt_findings *findings_of_document(struct document *document);
/* An unknown name is taken for a warning. */
enum hwcnt_severity severity_by_name(const char *name);

#endif
