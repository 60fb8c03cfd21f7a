/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The command's side of the shared records. Its memory does not grow with the length of a run. */
#ifndef HWCNT_COLLECTOR_COLLECTOR_H
#define HWCNT_COLLECTOR_COLLECTOR_H

#include "report/report.h"

struct collector;

/* Makes the area, and names it in the environment. Returns NULL with errno set. */
struct collector *collector_new(void);
void collector_free(struct collector *collector);

#define HARVEST_INTERVAL_NS 50000000

/* Takes over the records of what has ended, and notes what has changed for the others. */
void collector_harvest(struct collector *collector);

/* Returns NULL if memory runs out. */
struct verbs_report *collector_report(struct collector *collector);
void collector_free_report(struct verbs_report *report);

#endif
