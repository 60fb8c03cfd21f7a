/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef HWCNT_VOCABULARY_H
#define HWCNT_VOCABULARY_H

#include "drivers.h"
#include "hwcnt.h"

/* The directories that raw names start with. */
#define HW_COUNTERS "hw_counters"
#define PMA_COUNTERS "counters"
#define LEGACY_COUNTERS "counters_ext"
#define ETHTOOL_COUNTERS "ethtool"

#define MAX_WORDS 128

struct source {
	struct hwcnt_source public;
	enum driver driver; /* DRIVER_UNKNOWN for every driver */
};

struct word {
	struct hwcnt_definition public;
	const struct source *sources; /* up to one with no raw name */
};

extern const struct word words[];
extern const size_t word_count;

/* A bit for each of MAX_WORDS. */
typedef unsigned __int128 word_set;

static inline word_set word_bit(const struct word *word)
{
	return (word_set)1 << (word - words);
}

word_set vocabulary_words_with(const char *raw);
/* A bit for each driver that has @raw among its own sources. */
uint32_t vocabulary_drivers_with(const char *raw);

#endif
