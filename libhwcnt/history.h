/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What a reader remembers of each device from one snapshot to the next. */
#ifndef HWCNT_HISTORY_H
#define HWCNT_HISTORY_H

#include "values.h"

struct past {
	uint64_t reading;
	uint64_t wrapped; /* what the value has above the reading */
	uint32_t resets;
	struct failure *failure; /* NULL if the last read went well */
};

struct failure {
	uint64_t retry_ns;
	uint64_t pause_ns;
	const char *reason;
};

/* Of a port or of the device's own level, by the number of each name. */
struct pasts {
	struct past *pasts;
	size_t count;
	uint8_t sources[MAX_WORDS]; /* for values_derive() */
};

struct history {
	UT_hash_handle hh;
	uint64_t id;
	bool is_listed;
	enum driver driver;
	struct pasts *levels; /* the device, and then its ports */
	size_t level_count;
};

#define DEVICE_LEVEL 0
#define PORT_LEVEL(number) ((size_t)(number) + 1)

/* Each makes what is not there yet, and returns NULL if memory runs out. */
struct history *history_find(struct history **table, uint64_t id);
struct past *history_past(struct history *history, size_t level, const struct name *name);
struct pasts *history_level(struct history *history, size_t level);

/* Forgets the devices that history_find() was not asked for since the last sweep. */
void history_sweep(struct history **table);

/* The reason why it is too early to read again, or NULL. */
const char *past_is_resting(const struct past *past);
bool past_fail(struct past *past, const char *reason);
void past_succeed(struct past *past);

/* Adds the wraps to the raw @values, and remembers them. */
int history_extend(struct history *history, size_t level, struct hwcnt_values *values);

#endif
