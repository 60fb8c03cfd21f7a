// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "links.h"

static const struct diagnosis no_link = {
	KIND_port_down, "cable",
	"Check the cable, and that the switch's port and the interface are enabled. "
	"If the port is meant to be down, say 'expect = unused' in hwcnt.conf."
};
static const struct diagnosis no_manager = {
	KIND_port_down, "switch",
	"The cable works. Check that a subnet manager runs, and can reach this port."
};
static const struct diagnosis narrow = { KIND_link_narrow, "cable",
					 "A lane has failed. Reseat the cable, or replace it." };
static const struct diagnosis slow = {
	KIND_link_slow, "cable",
	"Reseat or replace the cable, and check the speed that the switch's port is set to. "
	"If it is meant to be slower, set expect_rate in hwcnt.conf."
};
static const struct diagnosis degraded_pcie = {
	KIND_pcie_degraded, "host",
	"Reseat the card and its riser, and check the slot's settings in the firmware."
};
static const struct diagnosis lesser_slot = {
	KIND_pcie_degraded, "host",
	"Move the card to a better slot, or set expect_pcie_width and expect_pcie_speed in hwcnt.conf."
};

static bool has_counted(const struct hwcnt_port *port, const char *name)
{
	const struct hwcnt_value *value = hwcnt_values_find(&port->values, name);

	return value && !value->unavailable && value->value;
}

static bool is_infiniband(const struct hwcnt_port *port)
{
	return port->link_layer && !strcmp(port->link_layer, "InfiniBand");
}

/* An Ethernet driver may count a loss of carrier when it starts with no cable. */
static bool was_used(const struct hwcnt_port *port)
{
	return has_counted(port, "rx_packets") || has_counted(port, "rx_bytes") ||
	       (is_infiniband(port) && has_counted(port, "link_downs"));
}

static bool has_active_port(const struct hwcnt_snapshot *snapshot)
{
	FOR_EACH_PORT(port, snapshot)
		if (port_is_active(port))
			return true;
	return false;
}

/* Or NULL. */
static const char *why_it_should_be_up(const struct subject *subject, const struct hwcnt_port *port,
				       const struct past *past)
{
	if (subject->terms.values[EXPECT_USE] == USE_UP)
		return "it is expected to be up";
	if (port_is_virtual(port))
		return NULL;
	if (subject->terms.values[EXPECT_RATE] || subject->terms.values[EXPECT_WIDTH])
		return "it is expected to be up";
	if (past->was_active)
		return "it was active before";
	if (strcmp(port->state, "DOWN") != 0)
		return "it has a link";
	if (was_used(port))
		return "it has been in use";
	if (has_unread_ports(port->device->snapshot))
		return NULL;
	if (!has_active_port(port->device->snapshot))
		return "no other port is active";
	return card_lacks_ports(port) ? "most cards like it have more ports active" : NULL;
}

bool judge_inactive(const struct subject *subject, const struct hwcnt_port *port,
		    const struct past *past)
{
	const char *reason = why_it_should_be_up(subject, port, past);
	const char *physical = port->physical_state;

	if (reason)
		report(subject, HWCNT_CRITICAL,
		       strcmp(port->state, "DOWN") ? &no_manager : &no_link,
		       "the port is %s%s%s%s, and %s", port->state, physical ? " (" : "",
		       physical ?: "", physical ? ")" : "", reason);
	return reason;
}

struct standard {
	double value;
	const char *whose;
	enum hwcnt_severity severity;
};

/* What the user has stated stands in place of the past and of the twins. */
static struct standard choose_standard(double actual, double expected, double earlier, double usual)
{
	if (expected)
		return (struct standard){ expected, "is expected to have", HWCNT_CRITICAL };
	if (earlier > actual)
		return (struct standard){ earlier, "had", HWCNT_WARNING };
	return (struct standard){ usual, "its twins have", HWCNT_WARNING };
}

void judge_rate(const struct subject *subject, const struct hwcnt_port *port,
		const struct past *past, const struct norm *norm)
{
	const double *terms = subject->terms.values;
	double rate = (double)port->rate_bps;
	bool has_twins = !port_is_virtual(port);
	/* The kernel makes an Ethernet port's width up from its rate. */
	bool has_lanes = port->lanes && (is_infiniband(port) || terms[EXPECT_WIDTH]);
	struct standard width = choose_standard(port->lanes, terms[EXPECT_WIDTH],
						terms[EXPECT_RATE] ? 0 : past->width,
						has_twins && !terms[EXPECT_RATE] ? norm->width : 0);
	struct standard speed = choose_standard(rate, terms[EXPECT_RATE], (double)past->rate_bps,
						has_twins ? (double)norm->rate_bps : 0);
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
}

static bool is_below(uint32_t actual, uint32_t standard)
{
	return actual && actual < standard;
}

/* What the slot offers, if that is known and less. */
static uint32_t attainable(uint32_t card, uint32_t slot)
{
	return slot && slot < card ? slot : card;
}

static bool can_carry_its_ports(const struct hwcnt_device *device)
{
	const struct hwcnt_hardware *link = &device->hardware;
	/* Up to 5 GT/s, a byte takes ten bits. */
	double capacity = 1e6 * link->pcie_speed * link->pcie_width *
			  (link->pcie_speed > 5000 ? 128.0 / 130 : 0.8);

	FOR_EACH_PORT(port, device->snapshot)
		if (port_is_active(port) && !port_is_virtual(port) &&
		    are_on_one_card(device, port->device))
			capacity -= (double)port->rate_bps;
	return capacity >= 0;
}

void judge_pcie(const struct subject *subject, const struct hwcnt_device *device)
{
	const struct hwcnt_hardware *link = &device->hardware;
	uint32_t stated_width = (uint32_t)subject->terms.values[EXPECT_PCIE_WIDTH];
	uint32_t stated_speed = (uint32_t)subject->terms.values[EXPECT_PCIE_SPEED];
	uint32_t width = stated_width ?: link->max_pcie_width;
	uint32_t speed = stated_speed ?: link->max_pcie_speed;
	enum hwcnt_severity severity = HWCNT_WARNING;
	bool is_slots_doing = false;

	if (!is_below(link->pcie_width, width) && !is_below(link->pcie_speed, speed))
		return;
	if (is_below(link->pcie_width, stated_width) || is_below(link->pcie_speed, stated_speed))
		severity = HWCNT_CRITICAL;
	else
		is_slots_doing = !is_below(link->pcie_width, attainable(width, link->slot_width)) &&
				 !is_below(link->pcie_speed, attainable(speed, link->slot_speed));
	if (is_slots_doing && can_carry_its_ports(device))
		severity = HWCNT_NOTE;
	report(subject, severity, is_slots_doing ? &lesser_slot : &degraded_pcie,
	       "the PCIe link is x%u at %g GT/s%s, and %s x%u at %g GT/s", link->pcie_width,
	       link->pcie_speed / 1e3, is_slots_doing ? ", which is all that the slot offers" : "",
	       severity == HWCNT_CRITICAL ? "is expected to be" : "the card can do", width,
	       speed / 1e3);
}
