/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A source says which raw counters give a common name its value. */
#ifndef HWCNT_VOCABULARY_SOURCE_H
#define HWCNT_VOCABULARY_SOURCE_H

#include <limits.h>

#include "definitions.h"

/* The directories that raw names start with. */
#define HW_COUNTERS "hw_counters"
#define PMA_COUNTERS "counters"
#define LEGACY_COUNTERS "counters_ext"
#define ETHTOOL_COUNTERS "ethtool"
#define NET_COUNTERS "net"

#define CARRIER_DOWNS "carrier_down_count"

/* The ranks that follow those which a driver's file gives as numbers. */
enum {
	RANK_NONE = INT_MAX - 3,
	RANK_PHYSICAL,
	RANK_PMA,
	RANK_LAST,
};

struct source {
	struct hwcnt_source public;
	const char *part_of; /* for struct hwcnt_value */
	const char
		*doubted_by; /* a raw counter that makes this one approximate, once it is above 0 */
	enum definition_id definition;
	/*
	 * Orders the sources that several drivers have for one definition, from 1. Those with no
	 * rank follow, in the order of the list of drivers. That order is what "hwcnt explain"
	 * shows, and it decides on a device whose driver is unknown. A new driver needs no rank.
	 */
	unsigned int rank;
	bool is_for_any_driver;
	/* The raw name means something else on other drivers, so an unknown one cannot use this. */
	bool needs_its_driver;

	/* These and public.driver are filled in when the sources are first used. */
	unsigned int driver; /* enum driver_id; DRIVER_UNKNOWN for any driver */
	struct source *next; /* of the same definition */
	struct source *next_physical; /* of RANK_PHYSICAL */
};

static inline bool source_uses(const struct source *source, const char *raw)
{
	return !strcmp(source->public.raw, raw) ||
	       (source->public.plus && !strcmp(source->public.plus, raw));
}

/* clang-format off */
/* Each makes one entry of an array of sources. Further arguments set members, as ".rank = 2". */
#define SOURCE(name, raw, plus, scale, is_approximate, ...) \
	{ .public = { NULL, raw, plus, scale, is_approximate }, \
	  .definition = DEFINITION_##name, __VA_ARGS__ }

#define PART_OF(name) .part_of = #name

/* A file of hw_counters; one that counts something close to the definition; the sum of two. */
#define EXACTLY(name, file, ...) SOURCE(name, HW_COUNTERS "/" file, NULL, 1, false, __VA_ARGS__)
#define ROUGHLY(name, file, ...) SOURCE(name, HW_COUNTERS "/" file, NULL, 1, true, __VA_ARGS__)
#define SUM(name, file, plus, ...) \
	SOURCE(name, HW_COUNTERS "/" file, HW_COUNTERS "/" plus, 1, false, __VA_ARGS__)

/* A statistic of the port's interface. It is for any driver: Soft-RoCE runs on every card. */
#define ETHTOOL(name, statistic, ...) \
	SOURCE(name, ETHTOOL_COUNTERS "/" statistic, NULL, 1, false, .is_for_any_driver = true, \
	       __VA_ARGS__)

/* One that counts for the whole physical port, and not for RDMA alone. */
#define PHYSICAL(name, statistic) ETHTOOL(name, statistic, .rank = RANK_PHYSICAL)
/* A file of hw_counters, and such a statistic for what the port dropped before that could count. */
#define WITH_PHYSICAL(name, file, statistic) \
	SOURCE(name, HW_COUNTERS "/" file, ETHTOOL_COUNTERS "/" statistic, 1, false)
/* A file of the PMA that one driver fills in a way of its own. */
#define OWN_PMA(name, file, scale, ...) \
	SOURCE(name, PMA_COUNTERS "/" file, NULL, scale, false, .needs_its_driver = true, \
	       .rank = 1, __VA_ARGS__)

#define PFC_SOURCE(way, priority, stem, is_approximate, pfc_name, ...) \
	SOURCE(way##stem##priority, ETHTOOL_COUNTERS "/" pfc_name(#way, #priority), NULL, 1, \
	       is_approximate, .is_for_any_driver = true, __VA_ARGS__)
#define PFC_SOURCES(way, ...) \
	PFC_SOURCE(way, 0, __VA_ARGS__), PFC_SOURCE(way, 1, __VA_ARGS__), \
	PFC_SOURCE(way, 2, __VA_ARGS__), PFC_SOURCE(way, 3, __VA_ARGS__), \
	PFC_SOURCE(way, 4, __VA_ARGS__), PFC_SOURCE(way, 5, __VA_ARGS__), \
	PFC_SOURCE(way, 6, __VA_ARGS__), PFC_SOURCE(way, 7, __VA_ARGS__)
/*
 * The entries for both ways. The macros pause_name(way) and pfc_name(way, priority) give the
 * statistics' names, from "tx" or "rx" and from "0" to "7".
 */
#define LINK_PAUSES(pause_name, ...) \
	ETHTOOL(tx_pause, pause_name("tx"), __VA_ARGS__), \
	ETHTOOL(rx_pause, pause_name("rx"), __VA_ARGS__)
#define EACH_PRIORITY(...) PFC_SOURCES(tx, __VA_ARGS__), PFC_SOURCES(rx, __VA_ARGS__)
#define PAUSES(pause_name, pfc_name, ...) \
	LINK_PAUSES(pause_name, __VA_ARGS__), EACH_PRIORITY(_pfc_prio, false, pfc_name, __VA_ARGS__)
#define ROUGH_PFC(pfc_name, ...) EACH_PRIORITY(_pfc_prio, true, pfc_name, __VA_ARGS__)
/* The statistics are in microseconds. */
#define PFC_TIMES(pfc_name) EACH_PRIORITY(_pfc_time_prio, false, pfc_name)
/* clang-format on */

#endif
