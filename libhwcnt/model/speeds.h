/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* InfiniBand's widths and speeds. */
#ifndef HWCNT_MODEL_SPEEDS_H
#define HWCNT_MODEL_SPEEDS_H

#include "base/util.h"

/* From the slowest up. */
enum speed {
	SPEED_NOT_KNOWN,
	SPEED_SDR,
	SPEED_DDR,
	SPEED_QDR,
	SPEED_FDR10,
	SPEED_FDR,
	SPEED_EDR,
	SPEED_HDR,
	SPEED_NDR,
	SPEED_XDR,
	SPEEDS,
};

/* Of one lane. */
extern const struct lane_speed {
	const char *name;
	uint64_t nominal_bps; /* the round figure that the kernel gives for a host's port */
	uint64_t signal_bps;
	uint64_t data_bps;
} lane_speeds[SPEEDS];

/* A set of widths and speeds, such as those that a port supports. */
#define MODE_OF_WIDTH(lanes) BIT(lanes)
#define MODE_OF_SPEED(speed) BIT(16 + (speed))
#define MAX_LANES 12
#define MODES_TEXT_SIZE 128

/* QDR and FDR10 have the same figure, which gives QDR. */
enum speed speed_of_nominal(uint64_t lane_bps);
enum speed speed_of_name(const char *name);
enum speed fastest_of(uint32_t modes);
/* Returns 0 if @modes has no width up to @limit. */
uint32_t widest_of(uint32_t modes, uint32_t limit);
/* As in "1X 4X SDR DDR". */
void modes_to_text(uint32_t modes, char text[MODES_TEXT_SIZE]);
/* Passes over words that it does not know. */
uint32_t modes_from_text(const char *text);

#endif
