// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <inttypes.h>

#include "fec.h"
#include "model/identity.h"
#include "module_text.h"

/* Some cards refresh their counts once a second, so that a shorter time overstates the ratio. */
#define SHORTEST_INTERVAL_NS (900 * NS_PER_MS)
/* The weaker of the Reed-Solomon codes mends so many symbols of a codeword. */
#define FEWEST_MENDED 7

static const struct diagnosis little_margin = {
	KIND_fec_errors, "cable",
	"The link has little margin left. Clean and reseat the cable at both ends, and replace it "
	"if that does not help."
};

/* One interface's link, over a time in which it stayed up. */
struct period {
	const struct subject *subject;
	const char *interface;
	const struct hwcnt_port *now, *start;
	unsigned int row, start_row;
	uint64_t interval_ns;
};

static double limit_of(const struct subject *subject)
{
	return subject->terms.values[KIND_fec_errors] / 1e6;
}

static uint64_t rate_of(const struct hwcnt_port *port, const char *interface)
{
	if (!port->bond_members)
		return port->rate_bps;
	FOR_EACH(member, port->interfaces, port->interface_count)
		if (!strcmp(member->name, interface))
			return member->rate_bps;
	return 0;
}

/* Returns -1 if that is unknown. */
static double growth_of(const struct period *period, enum attribute attribute)
{
	const struct attribute_value *now = setup_find(&period->now->setup, attribute, period->row);
	const struct attribute_value *start =
		setup_find(&period->start->setup, attribute, period->start_row);

	if (!now || !start || now->count < start->count)
		return -1;
	return (double)(now->count - start->count);
}

/* A link sends idle symbols when it has no frames, so its bits depend on the time alone. */
static bool judge_ratio(const struct period *period)
{
	double bits = (double)rate_of(period->now, period->interface) *
		      (double)period->interval_ns / NS_PER_S;
	double corrected = growth_of(period, ATTRIBUTE_link_corrected_bits);

	if (period->interval_ns < SHORTEST_INTERVAL_NS || bits <= 0 || corrected <= 0 ||
	    corrected / bits < limit_of(period->subject))
		return false;
	report(period->subject, HWCNT_WARNING, &little_margin,
	       "%s had a bit error ratio of %.1e before FEC %s", period->interface,
	       corrected / bits, describe_interval(period->subject, period->interval_ns).text);
	return true;
}

#define FOR_EACH_BIN(row, setup, interface)                                                      \
	for (unsigned int(row) =                                                                 \
		     find_interface_row(setup, ATTRIBUTE_fec_histogram_interface, interface, 0); \
	     (row) < MAX_ROWS;                                                                   \
	     (row) = find_interface_row(setup, ATTRIBUTE_fec_histogram_interface, interface,     \
					(row) + 1))

/* The most bad symbols that the code mends, or 0 if there is no histogram. */
static double strength_of(const struct setup *setup, const char *interface)
{
	double most = 0;

	FOR_EACH_BIN(row, setup, interface)
		most = fmax(most, setup_number(setup, ATTRIBUTE_fec_histogram_max_errors, row));
	return most;
}

static uint64_t codewords_from(const struct setup *setup, const char *interface, double errors)
{
	uint64_t sum = 0;

	FOR_EACH_BIN(row, setup, interface) {
		const struct attribute_value *count =
			setup_find(setup, ATTRIBUTE_fec_histogram_codewords, row);

		if (count && setup_number(setup, ATTRIBUTE_fec_histogram_min_errors, row) >= errors)
			sum += count->count;
	}
	return sum;
}

/* Sound links reach the middle bins now and then, so only the last third counts. */
static bool judge_histogram(const struct period *period)
{
	const struct setup *now = &period->now->setup, *start = &period->start->setup;
	double strength = strength_of(now, period->interface), errors = ceil(strength * 2 / 3);
	uint64_t count = codewords_from(now, period->interface, errors);
	uint64_t earlier = codewords_from(start, period->interface, errors);

	if (strength < FEWEST_MENDED || strength != strength_of(start, period->interface) ||
	    count <= earlier)
		return false;
	report(period->subject, HWCNT_WARNING, &little_margin,
	       "%s had codewords with %.0f or more bad symbols, of the %.0f that FEC can mend: +%" PRIu64
	       " %s",
	       period->interface, errors, strength, count - earlier,
	       describe_interval(period->subject, period->interval_ns).text);
	return true;
}

/* A link makes many errors while it comes up. */
static bool judge_span(struct period period, const struct span *span)
{
	const struct hwcnt_snapshot *now = period.now->device->snapshot;

	if (!span->start || !span->is_of_same_host || has_rebooted(span->start, now))
		return false;
	period.start = find_same_port(span->start, period.now);
	if (!period.start)
		return false;
	period.start_row = find_interface_row(&period.start->setup, ATTRIBUTE_link_interface,
					      period.interface, 0);
	if (growth_of(&period, ATTRIBUTE_link_carrier_changes) != 0)
		return false;
	if (span->start->series == now->series && span->start->read_ns &&
	    now->read_ns > span->start->read_ns)
		period.interval_ns = now->read_ns - span->start->read_ns;
	else if (span->start->time_ns && now->time_ns > span->start->time_ns)
		period.interval_ns = now->time_ns - span->start->time_ns;
	return judge_ratio(&period) || judge_histogram(&period);
}

static void judge_link(const struct host_check *check, const struct period *period)
{
	struct transceiver module;

	for (size_t i = 0; i < SPANS; i++)
		if (judge_span(*period, &check->spans[i]))
			return;
	/* A coherent module's own FEC copes with far more, and it has one lane. */
	if (transceiver_get(&period->now->setup, period->interface, &module) &&
	    !isnan(module.values[MONITOR_RX_POWER][1]) && module.pre_fec_ber > 0 &&
	    module.pre_fec_ber >= limit_of(period->subject))
		report(period->subject, HWCNT_WARNING, &little_margin,
		       "%s reports a bit error ratio of %.1e before FEC",
		       describe_module(period->interface, &module).text, module.pre_fec_ber);
}

void judge_fec(const struct host_check *check, const struct subject *subject,
	       const struct hwcnt_port *port)
{
	for (unsigned int row = 0; row < setup_rows(&port->setup, GROUP_link); row++) {
		const struct period period = {
			.subject = subject,
			.interface = setup_text(&port->setup, ATTRIBUTE_link_interface, row),
			.now = port,
			.row = row,
		};

		if (period.interface && setup_flag(&port->setup, ATTRIBUTE_link_is_up, row))
			judge_link(check, &period);
	}
}
