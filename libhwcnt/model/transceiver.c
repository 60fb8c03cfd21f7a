// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <math.h>

#include "base/util.h"
#include "transceiver.h"

/* That is -20 dBm. Only long-reach modules work below it, and their limits say so. */
#define DARK_MW 0.01

static const struct {
	enum attribute value;
	enum attribute first_limit;
} monitors[MONITORS] = {
	{ ATTRIBUTE_module_temperature, ATTRIBUTE_module_temperature_high_alarm },
	{ ATTRIBUTE_module_voltage, ATTRIBUTE_module_voltage_high_alarm },
	{ ATTRIBUTE_module_lane_rx_power, ATTRIBUTE_module_rx_power_high_alarm },
	{ ATTRIBUTE_module_lane_tx_power, ATTRIBUTE_module_tx_power_high_alarm },
	{ ATTRIBUTE_module_lane_bias, ATTRIBUTE_module_bias_high_alarm },
};

void transceiver_clear(struct transceiver *module)
{
	*module = (struct transceiver){ .pre_fec_ber = NAN, .age_s = NAN };
	for (size_t i = 0; i < MONITORS; i++) {
		for (size_t lane = 0; lane < MAX_MODULE_LANES; lane++)
			module->values[i][lane] = NAN;
		for (size_t limit = 0; limit < MODULE_LIMITS; limit++)
			module->limits[i][limit] = NAN;
	}
}

bool lane_is_dark(const struct transceiver *module, unsigned int lane)
{
	double alarm = module->limits[MONITOR_RX_POWER][LOW_ALARM];
	double noise = alarm > LEAST_POWER_MW ? fmin(DARK_MW, alarm / 2) : DARK_MW;

	return module->values[MONITOR_RX_POWER][lane] < noise;
}

unsigned int find_interface_row(const struct setup *setup, enum attribute attribute,
				const char *interface, unsigned int row)
{
	unsigned int rows = setup_rows(setup, attribute_definitions[attribute].group);

	for (; row < rows; row++) {
		const char *name = setup_text(setup, attribute, row);

		if (name && !strcmp(name, interface))
			return row;
	}
	return MAX_ROWS;
}

static void get_text(const struct setup *setup, enum attribute attribute, unsigned int row,
		     char text[MODULE_TEXT_LENGTH + 1])
{
	snprintf(text, MODULE_TEXT_LENGTH + 1, "%s", setup_text(setup, attribute, row) ?: "");
}

static void get_lanes(const struct setup *setup, const char *interface, struct transceiver *module)
{
	const enum attribute key = ATTRIBUTE_module_lane_interface;

	for (unsigned int row = find_interface_row(setup, key, interface, 0); row < MAX_ROWS;
	     row = find_interface_row(setup, key, interface, row + 1)) {
		double lane = setup_number(setup, ATTRIBUTE_module_lane_lane, row);

		if (isnan(lane) || lane < 1 || lane > MAX_MODULE_LANES)
			continue;
		for (size_t i = MONITOR_RX_POWER; i < MONITORS; i++)
			module->values[i][(size_t)lane - 1] =
				setup_number(setup, monitors[i].value, row);
	}
}

bool transceiver_get(const struct setup *setup, const char *interface, struct transceiver *module)
{
	unsigned int row = find_interface_row(setup, ATTRIBUTE_module_interface, interface, 0);

	if (row == MAX_ROWS)
		return false;
	transceiver_clear(module);
	get_text(setup, ATTRIBUTE_module_standard, row, module->standard);
	get_text(setup, ATTRIBUTE_module_vendor, row, module->vendor);
	get_text(setup, ATTRIBUTE_module_part, row, module->part);
	get_text(setup, ATTRIBUTE_module_serial, row, module->serial);
	module->age_s = setup_number(setup, ATTRIBUTE_module_age, row);
	module->pre_fec_ber = setup_number(setup, ATTRIBUTE_module_pre_fec_ber, row);
	for (size_t i = 0; i < MONITOR_RX_POWER; i++)
		module->values[i][0] = setup_number(setup, monitors[i].value, row);
	for (size_t i = 0; i < MONITORS; i++)
		for (size_t limit = 0; limit < MODULE_LIMITS; limit++)
			module->limits[i][limit] =
				setup_number(setup, monitors[i].first_limit + limit, row);
	get_lanes(setup, interface, module);
	return true;
}

struct row_writer {
	struct setup *setup;
	struct names *names;
	unsigned int row;
	bool has_failed;
};

static void put(struct row_writer *writer, enum attribute attribute, struct attribute_value value)
{
	value.attribute = attribute;
	value.row = writer->row;
	if (writer->row < MAX_ROWS && !setup_put(writer->setup, value))
		writer->has_failed = true;
}

static void put_number(struct row_writer *writer, enum attribute attribute, double number)
{
	if (isfinite(number))
		put(writer, attribute, (struct attribute_value){ .number = number });
}

static void put_text(struct row_writer *writer, enum attribute attribute, const char *text)
{
	if (!*text)
		return;
	text = names_add_text(writer->names, text);
	if (text)
		put(writer, attribute, (struct attribute_value){ .text = text });
	else
		writer->has_failed = true;
}

static void put_lane(struct row_writer *writer, const char *interface,
		     const struct transceiver *module, unsigned int lane)
{
	writer->row = setup_rows(writer->setup, GROUP_module_lane);
	for (size_t i = MONITOR_RX_POWER; i < MONITORS; i++)
		put_number(writer, monitors[i].value, module->values[i][lane]);
	if (setup_rows(writer->setup, GROUP_module_lane) == writer->row)
		return;
	put_text(writer, ATTRIBUTE_module_lane_interface, interface);
	put_number(writer, ATTRIBUTE_module_lane_lane, lane + 1);
}

bool transceiver_put(struct setup *setup, struct names *names, const char *interface,
		     const struct transceiver *module)
{
	struct row_writer writer = { setup, names, setup_rows(setup, GROUP_module), false };

	put_text(&writer, ATTRIBUTE_module_interface, interface);
	put_text(&writer, ATTRIBUTE_module_standard, module->standard);
	put_text(&writer, ATTRIBUTE_module_vendor, module->vendor);
	put_text(&writer, ATTRIBUTE_module_part, module->part);
	put_text(&writer, ATTRIBUTE_module_serial, module->serial);
	put_number(&writer, ATTRIBUTE_module_age, module->age_s);
	put_number(&writer, ATTRIBUTE_module_pre_fec_ber, module->pre_fec_ber);
	for (size_t i = 0; i < MONITOR_RX_POWER; i++)
		put_number(&writer, monitors[i].value, module->values[i][0]);
	for (size_t i = 0; i < MONITORS; i++)
		for (size_t limit = 0; limit < MODULE_LIMITS; limit++)
			put_number(&writer, monitors[i].first_limit + limit,
				   module->limits[i][limit]);
	for (unsigned int lane = 0; lane < MAX_MODULE_LANES; lane++)
		put_lane(&writer, interface, module, lane);
	return !writer.has_failed;
}
