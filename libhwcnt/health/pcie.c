// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "pcie.h"
#include "cards.h"
#include "model/identity.h"

static const struct diagnosis degraded_pcie = {
	KIND_pcie_degraded, "host",
	"Reseat the card and its riser, and check the slot's settings in the firmware."
};
static const struct diagnosis lesser_slot = {
	KIND_pcie_degraded, "host",
	"Move the card to a better slot, or set expect_pcie_width and expect_pcie_speed in hwcnt.conf."
};

/* Of one end of a link, or of the link as it was trained. Each is 0 if unknown. */
struct size {
	uint32_t width;
	uint32_t speed;
};

struct link {
	struct size actual;
	struct size maximum; /* of the lower end */
	struct size slot; /* the maximum of the upper end */
};

static bool is_below(struct size actual, struct size standard)
{
	return (actual.width && actual.width < standard.width) ||
	       (actual.speed && actual.speed < standard.speed);
}

/* Whether the link is all that both ends offer. */
static bool is_limited_by_slot(const struct link *link)
{
	struct size attainable = link->maximum;

	if (link->slot.width && link->slot.width < attainable.width)
		attainable.width = link->slot.width;
	if (link->slot.speed && link->slot.speed < attainable.speed)
		attainable.speed = link->slot.speed;
	return !is_below(link->actual, attainable);
}

/* Up to 5 GT/s, a byte takes ten bits. */
static double capacity_bps(struct size size)
{
	return 1e6 * size.speed * size.width * (size.speed > 5000 ? 128.0 / 130 : 0.8);
}

/* A Socket Direct card has a link to each of two CPUs, and shows the same ports behind both. */
static double capacity_of_other_link(const struct hwcnt_device *device)
{
	const struct hwcnt_device *found = NULL;

	FOR_EACH(other, device->snapshot->devices, device->snapshot->device_count) {
		if (other->hardware.is_virtual || !have_one_system_guid(device, other) ||
		    are_on_one_card(device, other))
			continue;
		/* Then the GUID is that of a whole machine. */
		if (found && !are_on_one_card(found, other))
			return 0;
		found = other;
	}
	if (!found)
		return 0;
	return capacity_bps(
		(struct size){ found->hardware.pcie_width, found->hardware.pcie_speed });
}

static bool can_carry_ports(const struct hwcnt_device *device, struct size size)
{
	double left = capacity_bps(size) + capacity_of_other_link(device);

	FOR_EACH_PORT(port, device->snapshot)
		if (port_is_active(port) && !port_is_virtual(port) &&
		    are_on_one_card(device, port->device))
			left -= (double)port->rate_bps;
	return left >= 0;
}

/* A card that is too slow for its ports drops packets, or pauses its switch. */
static void report_link(const struct subject *subject, const struct hwcnt_device *device,
			const struct link *link, enum hwcnt_severity severity, const char *name,
			const char *standard)
{
	bool is_slots_doing = severity != HWCNT_CRITICAL && is_limited_by_slot(link);
	bool is_enough = can_carry_ports(device, link->actual);
	kind_set consequences = KIND_BIT(pause_storm) | KIND_BIT(discards) | KIND_BIT(congestion);

	if (is_slots_doing && is_enough)
		severity = HWCNT_NOTE;
	report_explaining(subject, severity, is_slots_doing ? &lesser_slot : &degraded_pcie,
			  is_enough ? 0 : consequences,
			  "%s is x%u at %g GT/s%s, and %s x%u at %g GT/s", name, link->actual.width,
			  link->actual.speed / 1e3,
			  is_slots_doing ? ", which is all that the slot offers" : "", standard,
			  link->maximum.width, link->maximum.speed / 1e3);
}

/* A link further up matters only if it is narrower than the card's own. */
static void judge_bridge(const struct subject *subject, const struct hwcnt_device *device,
			 struct size own, struct size stated)
{
	const struct hwcnt_hardware *hardware = &device->hardware;
	const struct link link = { { hardware->bridge_width, hardware->bridge_speed },
				   { hardware->max_bridge_width, hardware->max_bridge_speed },
				   { hardware->bridge_slot_width, hardware->bridge_slot_speed } };
	char name[96];

	if (!hardware->bridge_address || !is_below(link.actual, link.maximum) ||
	    capacity_bps(link.actual) >= capacity_bps(own))
		return;
	if ((stated.width || stated.speed) && !is_below(link.actual, stated))
		return;
	snprintf(name, sizeof(name), "the PCIe link above the card's switch %.32s",
		 hardware->bridge_address);
	report_link(subject, device, &link,
		    is_below(link.actual, stated) ? HWCNT_CRITICAL : HWCNT_WARNING, name,
		    "the switch can do");
}

void judge_pcie(const struct subject *subject, const struct hwcnt_device *device)
{
	const struct hwcnt_hardware *hardware = &device->hardware;
	const struct size stated = { (uint32_t)subject->terms.values[EXPECT_PCIE_WIDTH],
				     (uint32_t)subject->terms.values[EXPECT_PCIE_SPEED] };
	struct link link = { { hardware->pcie_width, hardware->pcie_speed },
			     { hardware->max_pcie_width, hardware->max_pcie_speed },
			     { hardware->slot_width, hardware->slot_speed } };

	if (stated.width)
		link.maximum.width = stated.width;
	if (stated.speed)
		link.maximum.speed = stated.speed;
	if (is_below(link.actual, stated))
		report_link(subject, device, &link, HWCNT_CRITICAL, "the PCIe link",
			    "is expected to be");
	else if (is_below(link.actual, link.maximum))
		report_link(subject, device, &link, HWCNT_WARNING, "the PCIe link",
			    "the card can do");
	judge_bridge(subject, device, link.actual, stated);
}
