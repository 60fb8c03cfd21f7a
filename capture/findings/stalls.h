/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The time that a connection has lost to resends, or may have lost unseen. */
#ifndef FINDINGS_STALLS_H
#define FINDINGS_STALLS_H

#include "verdict.h"

/* Such as "packet loss". */
const char *stall_reason(enum rewind_cause cause);
/* The rewinds that RNR NAKs did not cause. */
u64 rewinds_for_loss(const struct connection_counts *counts);

/* The end of a finding's text, if its rewinds may be none. */
const char *describe_doubt(const struct verdict *verdict, const struct connection *connection);
/* Whether the rest of its last message never came. */
bool breaks_off(const struct verdict *verdict, const struct connection *connection);

void judge_end(struct verdict *verdict, const struct connection *connection);
void judge_losses(struct verdict *verdict, const struct connection *connection);
void judge_receiver(struct verdict *verdict, const struct connection *connection);

#define REORDERING_REASON "packets that came out of order"
/* Whether most of those rewinds are for packets that were not lost, but out of order. */
bool rewinds_for_reordering(const struct connection_counts *counts);

#endif
