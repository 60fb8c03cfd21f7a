// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "optics.h"
#include "model/identity.h"
#include "module_text.h"

/* IEEE 802.3 lets the lanes of a sound link differ by about 4 dB. */
#define WEAK_LANE_DB 5
#define FALL_DB 3
/* Bias also follows the temperature, so only a large difference tells of a worn laser. */
#define BIAS_OVER_LANES 2
#define BIAS_OVER_PAST 1.5

static const struct diagnosis too_hot = {
	KIND_overheating, "module",
	"Check the fans, and the airflow past the card. If other modules stay cool, replace this one."
};
static const struct diagnosis bad_surroundings = {
	KIND_optics_degraded, "unknown",
	"Compare it with the host's other modules, in 'hwcnt show --setup'. If they agree, check the "
	"host's power and its inlet air. If not, replace this one."
};
static const struct diagnosis bad_light = {
	KIND_optics_degraded, "cable",
	"Clean and reseat the fibre at both ends. If that does not help, check what the module at "
	"the far end sends."
};
static const struct diagnosis bad_laser = { KIND_optics_degraded, "module",
					    "The module's laser is failing. Replace the module." };

static const struct {
	const char *name;
	const struct diagnosis *diagnosis;
} monitors[MONITORS] = {
	[MONITOR_TEMPERATURE] = { "temperature", &bad_surroundings },
	[MONITOR_VOLTAGE] = { "supply", &bad_surroundings },
	[MONITOR_RX_POWER] = { "received power", &bad_light },
	[MONITOR_TX_POWER] = { "transmitted power", &bad_laser },
	[MONITOR_BIAS] = { "laser bias", &bad_laser },
};

struct inspection {
	const struct host_check *check;
	const struct subject *subject;
	const struct hwcnt_port *port;
	const char *interface;
	struct transceiver module;
};

struct flaw {
	enum hwcnt_severity severity;
	bool is_high;
	struct phrase text; /* empty if there is none */
};

static struct phrase format(enum module_monitor monitor, double value)
{
	struct phrase text = {};

	if (monitor == MONITOR_TEMPERATURE)
		phrase_add(&text, "%.1f C", value);
	else if (monitor == MONITOR_VOLTAGE)
		phrase_add(&text, "%.2f V", value);
	else if (monitor == MONITOR_BIAS)
		phrase_add(&text, "%.1f mA", value);
	else
		phrase_add(&text, "%.1f dBm", 10 * log10(fmax(value, LEAST_POWER_MW)));
	return text;
}

/* A pair of limits that is not in order was never filled in. */
static bool is_beyond(struct flaw *flaw, const struct transceiver *module,
		      enum module_monitor monitor, double value, enum hwcnt_severity severity)
{
	const double *limits = module->limits[monitor];
	bool is_alarm = severity == HWCNT_CRITICAL;
	double high = limits[is_alarm ? HIGH_ALARM : HIGH_WARNING];
	double low = limits[is_alarm ? LOW_ALARM : LOW_WARNING];

	if (!isgreater(high, low) || !(value > high || value < low))
		return false;
	flaw->severity = severity;
	flaw->is_high = value > high;
	phrase_add(&flaw->text, "%s its %s limit of %s", flaw->is_high ? "above" : "below",
		   is_alarm ? "alarm" : "warning",
		   format(monitor, flaw->is_high ? high : low).text);
	return true;
}

/*
 * A link needs all of its lanes, so one that is dark while the link is up is not part of it. A
 * laser that read 0 would have ended the link too, so that is a monitor which the module lacks.
 */
static bool is_measured(const struct transceiver *module, enum module_monitor monitor,
			unsigned int lane)
{
	double value = module->values[monitor][lane];

	if (monitor < MONITOR_RX_POWER)
		return !isnan(value);
	return value > LEAST_POWER_MW && !lane_is_dark(module, lane);
}

static int compare_values(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

/* Their median, or NaN if they are too few to tell which lane is the odd one. */
static double of_other_lanes(const struct transceiver *module, enum module_monitor monitor,
			     unsigned int lane)
{
	double values[MAX_MODULE_LANES];
	size_t count = 0;

	for (unsigned int other = 0; other < MAX_MODULE_LANES; other++)
		if (other != lane && is_measured(module, monitor, other))
			values[count++] = module->values[monitor][other];
	if (count < 2)
		return NAN;
	qsort(values, count, sizeof(*values), compare_values);
	return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

/* NaN unless @snapshot, which may be NULL, has this very module with a link. */
static double in_past(const struct inspection *inspection, const struct hwcnt_snapshot *snapshot,
		      enum module_monitor monitor, unsigned int lane)
{
	const struct hwcnt_port *port = find_same_port(snapshot, inspection->port);
	struct transceiver old;
	unsigned int row;

	if (!port || !transceiver_get(&port->setup, inspection->interface, &old) || !*old.serial ||
	    strcmp(old.serial, inspection->module.serial) != 0 || !is_measured(&old, monitor, lane))
		return NAN;
	row = find_interface_row(&port->setup, ATTRIBUTE_link_interface, inspection->interface, 0);
	return setup_flag(&port->setup, ATTRIBUTE_link_is_up, row) ? old.values[monitor][lane] :
								     NAN;
}

/* The most power, or the least bias. */
static double at_best(const struct inspection *inspection, enum module_monitor monitor,
		      unsigned int lane)
{
	const struct host_check *check = inspection->check;
	double best = in_past(inspection, check->baseline, monitor, lane);

	for (size_t i = 0; i < SPANS; i++) {
		double value = in_past(inspection, check->spans[i].start, monitor, lane);

		best = monitor == MONITOR_BIAS ? fmin(best, value) : fmax(best, value);
	}
	return best;
}

static struct flaw find_flaw(const struct inspection *inspection, enum module_monitor monitor,
			     unsigned int lane)
{
	const struct transceiver *module = &inspection->module;
	double value = module->values[monitor][lane], others, past;
	struct flaw flaw = { .severity = HWCNT_WARNING };
	bool is_odd, has_worsened;

	if (is_beyond(&flaw, module, monitor, value, HWCNT_CRITICAL) ||
	    is_beyond(&flaw, module, monitor, value, HWCNT_WARNING) || monitor < MONITOR_RX_POWER)
		return flaw;
	others = of_other_lanes(module, monitor, lane);
	past = at_best(inspection, monitor, lane);
	if (monitor == MONITOR_BIAS) {
		is_odd = value >= others * BIAS_OVER_LANES;
		has_worsened = value >= past * BIAS_OVER_PAST;
	} else {
		is_odd = 10 * log10(others / value) >= WEAK_LANE_DB;
		has_worsened = 10 * log10(past / value) >= FALL_DB;
	}
	if (is_odd)
		phrase_add(&flaw.text, "against %s on its other lanes",
			   format(monitor, others).text);
	else if (has_worsened)
		phrase_add(&flaw.text, "against %s before", format(monitor, past).text);
	return flaw;
}

static void judge_whole(const struct inspection *inspection, enum module_monitor monitor)
{
	const struct transceiver *module = &inspection->module;
	const struct flaw flaw = find_flaw(inspection, monitor, 0);
	bool is_hot = monitor == MONITOR_TEMPERATURE && flaw.is_high;

	if (flaw.text.length)
		report(inspection->subject, flaw.severity,
		       is_hot ? &too_hot : monitors[monitor].diagnosis, "%s has a %s of %s, %s",
		       describe_module(inspection->interface, module).text, monitors[monitor].name,
		       format(monitor, module->values[monitor][0]).text, flaw.text.text);
}

/* Gives the figures of the first lane among the worst. */
static void judge_lanes(const struct inspection *inspection, enum module_monitor monitor)
{
	const struct transceiver *module = &inspection->module;
	struct phrase lanes = {}, others = {};
	struct flaw worst = {};
	unsigned int worst_lane = 0, count = 0;

	for (unsigned int lane = 0; lane < MAX_MODULE_LANES; lane++) {
		struct flaw flaw;

		if (!is_measured(module, monitor, lane))
			continue;
		flaw = find_flaw(inspection, monitor, lane);
		if (!flaw.text.length)
			continue;
		phrase_add(&lanes, "%u", lane + 1);
		if (!count++ || flaw.severity > worst.severity) {
			worst = flaw;
			worst_lane = lane;
		}
	}
	if (count > 1)
		phrase_add(&others, " (lanes %s are affected)", lanes.text);
	if (count)
		report(inspection->subject, worst.severity, monitors[monitor].diagnosis,
		       "%s has a %s of %s on lane %u, %s%s",
		       describe_module(inspection->interface, module).text, monitors[monitor].name,
		       format(monitor, module->values[monitor][worst_lane]).text, worst_lane + 1,
		       worst.text.text, others.text);
}

void judge_optics(const struct host_check *check, const struct subject *subject,
		  const struct hwcnt_port *port)
{
	struct inspection inspection = { .check = check, .subject = subject, .port = port };

	for (unsigned int row = 0; row < setup_rows(&port->setup, GROUP_link); row++) {
		inspection.interface = setup_text(&port->setup, ATTRIBUTE_link_interface, row);
		if (!inspection.interface ||
		    !transceiver_get(&port->setup, inspection.interface, &inspection.module))
			continue;
		judge_whole(&inspection, MONITOR_TEMPERATURE);
		judge_whole(&inspection, MONITOR_VOLTAGE);
		/* Without a link the lasers may be off on purpose. */
		if (!setup_flag(&port->setup, ATTRIBUTE_link_is_up, row))
			continue;
		for (enum module_monitor each = MONITOR_RX_POWER; each < MONITORS; each++)
			judge_lanes(&inspection, each);
	}
}
