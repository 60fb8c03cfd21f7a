// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "links.h"
#include "layout.h"

#define DDR_LANE_BPS 5000000000ull

static const struct diagnosis narrow = {
	KIND_link_narrow, "cable",
	"A lane has failed, unless the cable is a split one. Reseat the cable, or replace it."
};
static const struct diagnosis slow = {
	KIND_link_slow, "cable",
	"Reseat or replace the cable, and check the speed that the switch's port is set to. "
	"If it is meant to be slower, set expect_rate in hwcnt.conf."
};

struct standard {
	double value;
	const char *whose;
	enum hwcnt_severity severity;
};

static bool is_of_slower_network(const struct subject *subject, const struct hwcnt_port *port,
				 const struct norm *norm)
{
	struct layout layout = { .port = port };

	if (port->rate_bps >= norm->rate_bps)
		return false;
	FOR_EACH_PORT(twin, port->device->snapshot)
		if (twin->rate_bps == norm->rate_bps && is_peer(norm, twin))
			layout_add(&layout, twin);
	return serves_other_network(subject, &layout);
}

/* Whether it looks like a choice that the port is slower than its twins. Nobody chooses 1X. */
static bool may_be_meant(const struct subject *subject, const struct hwcnt_port *port,
			 const struct norm *norm)
{
	if (port_is_infiniband(port) && port->lanes == 1)
		return false;
	return port->rate_bps == norm->tied_rate_bps || is_of_slower_network(subject, port, norm) ||
	       (norm->is_of_other_positions && !port_is_infiniband(port));
}

/* A link that cannot train falls back to one slow lane. */
static bool is_lone_lane(const struct subject *subject, const struct hwcnt_port *port,
			 const struct norm *norm)
{
	const double *terms = subject->terms.values;

	return port_is_infiniband(port) && port->lanes == 1 && norm->example &&
	       norm->is_of_other_positions && !terms[EXPECT_RATE] && !terms[EXPECT_WIDTH];
}

/* What the user has stated stands in place of the past and of the twins. */
static struct standard choose_standard(double actual, double expected, double earlier, double usual,
				       enum hwcnt_severity if_unusual)
{
	if (expected)
		return (struct standard){ expected, "is expected to have", HWCNT_CRITICAL };
	if (earlier > actual)
		return (struct standard){ earlier, "had", HWCNT_WARNING };
	return (struct standard){ usual, "its twins have", if_unusual };
}

void judge_rate(const struct subject *subject, const struct hwcnt_port *port,
		const struct past *past, const struct norm *norm)
{
	const double *terms = subject->terms.values;
	double rate = (double)port->rate_bps;
	enum hwcnt_severity if_unusual =
		may_be_meant(subject, port, norm) ? HWCNT_NOTE : HWCNT_WARNING;
	bool has_twins = !port_is_virtual(port);
	/* The kernel makes an Ethernet port's width up from its rate. */
	bool has_lanes = port->lanes && (port_is_infiniband(port) || terms[EXPECT_WIDTH]);
	struct standard width = choose_standard(
		port->lanes, terms[EXPECT_WIDTH], terms[EXPECT_RATE] ? 0 : past->width,
		has_twins && !terms[EXPECT_RATE] ? norm->width : 0, if_unusual);
	struct standard speed = choose_standard(rate, terms[EXPECT_RATE], (double)past->rate_bps,
						has_twins ? (double)norm->rate_bps : 0, if_unusual);
	bool is_slow = rate && rate < speed.value;

	/* Two fast lanes are as good as four slow ones, unless the user has asked for four. */
	if (has_lanes && port->lanes < width.value && (is_slow || terms[EXPECT_WIDTH]))
		report(subject,
		       is_slow && speed.severity > width.severity ? speed.severity : width.severity,
		       &narrow, "the link is %uX at %g Gb/s, and %s %.0fX", port->lanes, rate / 1e9,
		       width.whose, width.value);
	else if (is_slow)
		report(subject, speed.severity, &slow, "the link runs at %g Gb/s, and %s %g Gb/s",
		       rate / 1e9, speed.whose, speed.value / 1e9);
	else if (is_lone_lane(subject, port, norm))
		report(subject, port->rate_bps <= DDR_LANE_BPS ? HWCNT_WARNING : HWCNT_NOTE,
		       &narrow, "the link is 1X at %g Gb/s, and has no twin to compare with",
		       rate / 1e9);
}
