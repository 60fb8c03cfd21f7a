// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "temperature.h"
#include "cards.h"

/* Most cards have only a critical limit. This many degrees below it, there is still time to act. */
#define MARGIN 5
/* For a card that states no limit. It is the margin below ConnectX's. */
#define DEFAULT_HIGH 100
/* mlx5 passes on its module's sensor, as "Module0" or by its index from 64 on. */
#define MODULE_SENSORS "@([Mm]odule*|sensor6[4-9])"

static const struct diagnosis hot_card = {
	KIND_overheating, "host", "Check the fans, the airflow over the card, and its heat sink."
};
static const struct diagnosis hot_module = {
	KIND_overheating, "module",
	"Check the airflow over the module, and replace it if that is good."
};

struct sensor {
	const char *name;
	double temperature, high, critical; /* or NaN */
};

static struct sensor sensor_in(const struct setup *setup, unsigned int row)
{
	return (struct sensor){ setup_text(setup, ATTRIBUTE_sensors_name, row) ?: "?",
				setup_number(setup, ATTRIBUTE_sensors_temperature, row),
				setup_number(setup, ATTRIBUTE_sensors_high, row),
				setup_number(setup, ATTRIBUTE_sensors_critical, row) };
}

static bool is_of_module(const struct sensor *sensor)
{
	return extended_glob_matches(MODULE_SENSORS, sensor->name);
}

static double warning_limit(const struct sensor *sensor)
{
	if (isnan(sensor->critical))
		return isnan(sensor->high) ? DEFAULT_HIGH : sensor->high;
	return sensor->high < sensor->critical ? sensor->high : sensor->critical - MARGIN;
}

/* The chip's sensor that is critical, or else furthest above its limit. False if all are cool. */
static bool find_hottest(const struct hwcnt_device *device, struct sensor *hottest)
{
	double most = -1;

	for (unsigned int row = 0; row < setup_rows(&device->setup, GROUP_sensors); row++) {
		const struct sensor sensor = sensor_in(&device->setup, row);
		double excess = sensor.temperature - warning_limit(&sensor);

		if (is_of_module(&sensor))
			continue;
		if (sensor.temperature >= sensor.critical) {
			*hottest = sensor;
			return true;
		}
		if (excess >= 0 && excess > most) {
			most = excess;
			*hottest = sensor;
		}
	}
	return most >= 0;
}

static void judge_chip(const struct subject *subject, const struct hwcnt_device *device,
		       const struct judged *earlier)
{
	struct sensor sensor = {}, other;

	if (!find_hottest(device, &sensor))
		return;
	for (size_t i = 0; i < earlier->count; i++)
		if (are_on_one_card(earlier->devices[i], device) &&
		    find_hottest(earlier->devices[i], &other))
			return;
	if (!isnan(sensor.critical))
		report(subject,
		       sensor.temperature >= sensor.critical ? HWCNT_CRITICAL : HWCNT_WARNING,
		       &hot_card, "the card is at %g C (%s), and its critical limit is %g C",
		       sensor.temperature, sensor.name, sensor.critical);
	else if (!isnan(sensor.high))
		report(subject, HWCNT_WARNING, &hot_card,
		       "the card is at %g C (%s), and its limit is %g C", sensor.temperature,
		       sensor.name, sensor.high);
	else
		report(subject, HWCNT_WARNING, &hot_card,
		       "the card is at %g C (%s), and states no limit; %d C is assumed",
		       sensor.temperature, sensor.name, DEFAULT_HIGH);
}

/* On the port, so that it is one finding with what the module's own memory says. */
static void judge_modules(const struct host_check *check, const struct hwcnt_device *device)
{
	for (unsigned int row = 0; row < setup_rows(&device->setup, GROUP_sensors); row++) {
		const struct sensor sensor = sensor_in(&device->setup, row);
		struct subject subject;

		if (!is_of_module(&sensor) || !isgreaterequal(sensor.temperature, sensor.critical))
			continue;
		subject = subject_on(check->findings, check->policy, device,
				     device->port_count == 1 ? device->ports : NULL);
		report(&subject, HWCNT_WARNING, &hot_module,
		       "the card reads %g C in its module, whose limit is %g C", sensor.temperature,
		       sensor.critical);
	}
}

void judge_temperature(const struct host_check *check, const struct subject *subject,
		       const struct hwcnt_device *device, const struct judged *earlier)
{
	judge_chip(subject, device, earlier);
	judge_modules(check, device);
}
