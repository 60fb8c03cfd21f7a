/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The probes that one port has received in a round, each counted once. */
#ifndef HWCNT_PROBER_TALLY_H
#define HWCNT_PROBER_TALLY_H

#include "packet.h"

struct tally {
	struct tally_entry *entries;
};

/* False if memory runs out. */
bool tally_add(struct tally *tally, const struct packet *packet, uint8_t hops);
/* Appends to an array of util/array.h. False if memory runs out. */
bool tally_list(const struct tally *tally, struct prober_count **counts, size_t *count);
void tally_clear(struct tally *tally);

#endif
