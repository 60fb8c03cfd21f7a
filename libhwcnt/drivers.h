/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What is known of each driver: how to tell it, and how its counters misbehave. */
#ifndef HWCNT_DRIVERS_H
#define HWCNT_DRIVERS_H

#include "util.h"

/* clang-format off */
#define FOR_EACH_DRIVER(X) \
	X(mlx5) X(mlx4) X(hns) X(bnxt_re) X(irdma) X(efa) X(erdma) X(ionic) X(mana) X(hfi1) X(rxe) \
	X(hwcnt)
/* clang-format on */

#define DRIVER_ENUMERATOR(name) DRIVER_##name,
enum driver {
	DRIVER_UNKNOWN,
	FOR_EACH_DRIVER(DRIVER_ENUMERATOR) DRIVERS
};

extern const char *const driver_names[DRIVERS];

enum driver driver_by_name(const char *name);
/* @text is the name of the bus driver, or the content of hca_type or board_id. */
enum driver driver_by_hardware(const char *text);
/* @votes is how many of a device's counter names each driver's sources hold. */
enum driver driver_by_votes(const unsigned int votes[DRIVERS]);

/* Of a raw name. The sets have a bit for each driver, and DRIVER_UNKNOWN's if any other is set. */
struct traits {
	uint32_t gauge_on;
	uint32_t wraps_on; /* at 32 bits */
	uint32_t votes_for;
	uint64_t sticks_at; /* or 0 */
	bool may_be_wide; /* and so not stick */
	bool proves_wide;
};

void traits_init(struct traits *traits, const char *raw);

#endif
