/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* One reading of a pluggable module, and how a port's attributes hold it. */
#ifndef HWCNT_MODEL_TRANSCEIVER_H
#define HWCNT_MODEL_TRANSCEIVER_H

#include "setup.h"

#define MAX_MODULE_LANES 8
#define MODULE_TEXT_LENGTH 16
/* One step of a power monitor, which modules also report for no light at all. */
#define LEAST_POWER_MW 0.0001

enum module_monitor {
	MONITOR_TEMPERATURE, /* in degrees Celsius */
	MONITOR_VOLTAGE, /* in V */
	MONITOR_RX_POWER, /* in mW. From here on, each lane has its own */
	MONITOR_TX_POWER,
	MONITOR_BIAS, /* in mA */
	MONITORS,
};

/* A number that is unknown is NaN, and a text empty. */
struct transceiver {
	char standard[MODULE_TEXT_LENGTH + 1];
	char vendor[MODULE_TEXT_LENGTH + 1];
	char part[MODULE_TEXT_LENGTH + 1];
	char serial[MODULE_TEXT_LENGTH + 1];
	double values[MONITORS][MAX_MODULE_LANES]; /* the whole module's are at lane 0 */
	double limits[MONITORS][MODULE_LIMITS];
	double pre_fec_ber;
	double age_s; /* NaN if it was read for this snapshot */
};

void transceiver_clear(struct transceiver *module);
/* Returns false if @setup has no module of @interface. */
bool transceiver_get(const struct setup *setup, const char *interface, struct transceiver *module);
/* Keeps the texts in @names. Returns false if memory runs out. */
bool transceiver_put(struct setup *setup, struct names *names, const char *interface,
		     const struct transceiver *module);

/* Whether it reports no more than a receiver's noise. */
bool lane_is_dark(const struct transceiver *module, unsigned int lane);

/* The first row from @row on whose @attribute is @interface, or MAX_ROWS. */
unsigned int find_interface_row(const struct setup *setup, enum attribute attribute,
				const char *interface, unsigned int row);

#endif
