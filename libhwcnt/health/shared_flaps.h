/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Cables of one switch or one host that flap alike. They are one finding, which blames no cable. */
#ifndef HWCNT_HEALTH_SHARED_FLAPS_H
#define HWCNT_HEALTH_SHARED_FLAPS_H

#include "review.h"

/* The downs that both ends of a cable have counted. */
typedef uint64_t count_flaps(const struct review *review, const struct hwcnt_port *end);

struct shared_flaps;

/* Returns NULL if memory runs out. */
struct shared_flaps *shared_flaps_find(const struct review *review, count_flaps *flaps_of);
/* Returns whether the cable has flapped as others of @end's switch or host have. */
bool shared_flaps_take(struct shared_flaps *shared, const struct hwcnt_port *end);
/* Of the cables that were taken. */
void shared_flaps_report(const struct shared_flaps *shared);
void shared_flaps_free(struct shared_flaps *shared);

#endif
