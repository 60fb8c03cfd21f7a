// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "states.h"
#include "cards.h"
#include "module_text.h"

#define IF_UNUSED "If the port is meant to be down, say 'expect = unused' in hwcnt.conf."
#define CHECK_CABLE \
	"Check the cable, and that the switch's port is enabled and has power. " IF_UNUSED

static const struct diagnosis no_link = { KIND_port_down, "cable", CHECK_CABLE };
static const struct diagnosis interface_disabled = {
	KIND_port_down, "host",
	"Someone has set its interface down; 'ip link set NAME up' undoes that. " IF_UNUSED
};
static const struct diagnosis port_disabled = {
	KIND_port_down, "host",
	"A command has disabled the port, or the card finds no transceiver that it accepts. Check that "
	"the cable is seated, look in the kernel's log, and try 'ip link' or 'ibportstate'. " IF_UNUSED
};
static const struct diagnosis no_manager = {
	KIND_port_down, "switch",
	"The cable works. Check that a subnet manager runs, and can reach this port."
};
static const struct diagnosis follows_other = {
	KIND_port_down, "unknown",
	"The port follows a physical one that cannot be seen from here. Ask whoever runs the "
	"hypervisor to check that, and the GUID and link state that it gives this function."
};
static const struct diagnosis of_run = {
	KIND_port_down, "unknown",
	"This is the device of 'hwcnt run'. Its port is down under --fault port-down or device-fatal, "
	"once its recording has failed, and while its interface is down."
};
static const struct diagnosis not_activated = {
	KIND_port_down, "host", "The link is up. Look for the driver's errors in the kernel's log."
};
static const struct diagnosis selected_down = {
	KIND_port_down, "unknown",
	"Nothing shows that it was ever in use. If it should be, check its cable."
};
static const struct diagnosis never_used = {
	KIND_port_down, "unknown",
	"Say which it is, with 'expect = up' or 'expect = unused' in hwcnt.conf."
};
static const struct diagnosis by_culprit[] = {
	[CULPRIT_CABLE_OR_PEER] = { KIND_port_down, "cable", CHECK_CABLE },
	[CULPRIT_SETTINGS] = { KIND_port_down, "unknown",
			       "Check that both ends have the same speed and FEC, and then the cable." },
	[CULPRIT_MODULE] = { KIND_port_down, "cable",
			     "Reseat the module at this end, or replace it. " IF_UNUSED },
	[CULPRIT_HOST] = { KIND_port_down, "host",
			   "Check that the card gets the power and the airflow that the module needs." },
};
static const struct diagnosis member_without_link = {
	KIND_bond_degraded, "cable", "Check that member's cable, and its port on the switch."
};
static const struct diagnosis member_disabled = {
	KIND_bond_degraded, "host", "'ip link' shows the members. Set it up, in its bond."
};
static const struct diagnosis slow_member = {
	KIND_link_slow, "cable",
	"Reseat or replace that member's cable, and check the speed that the switch's port is set to."
};

static bool has_counted(const struct hwcnt_port *port, const char *name)
{
	const struct hwcnt_value *value = hwcnt_values_find(&port->values, name);

	return value && !value->unavailable && value->value;
}

/* An Ethernet driver may count a loss of carrier when it starts with no cable. */
static bool was_used(const struct hwcnt_port *port)
{
	return has_counted(port, "rx_packets") || has_counted(port, "rx_bytes") ||
	       (port_is_infiniband(port) && has_counted(port, "link_downs"));
}

static bool is_down(const struct hwcnt_port *port)
{
	return !strcmp(port->state, "DOWN");
}

static bool has_physical_state(const struct hwcnt_port *port, const char *glob)
{
	return port->physical_state && extended_glob_matches(glob, port->physical_state);
}

const char *why_it_should_be_up(const struct terms *terms, const struct hwcnt_port *port,
				bool was_active)
{
	if (terms->values[EXPECT_USE] == USE_UP)
		return "it is expected to be up";
	if (port_is_virtual(port))
		return NULL;
	if (terms->values[EXPECT_RATE] || terms->values[EXPECT_WIDTH])
		return "it is expected to be up";
	if (was_active)
		return "it was active before";
	if (!is_down(port))
		return "it has a link";
	if (was_used(port))
		return "it has been in use";
	/* A port with no cable stays in Polling, Sleep or Disabled. */
	if (has_physical_state(port, "@(PortConfigurationTraining|LinkErrorRecovery)"))
		return "it has a cable";
	if (port->bond_members)
		return "it has a bond";
	if (!has_unread_ports(port->device->snapshot) && card_lacks_ports(port))
		return "most cards like it have more ports active";
	return NULL;
}

static size_t count_interfaces(const struct hwcnt_port *port, enum interface_state state)
{
	size_t count = 0;

	FOR_EACH(interface, port->interfaces, port->interface_count)
		count += interface->state == state;
	return count;
}

/* On Ethernet most drivers say Disabled whenever there is no link, so the interface decides. */
static const struct diagnosis *diagnose_down(const struct subject *subject,
					     const struct hwcnt_port *port)
{
	if (port->device->driver == DRIVER_hwcnt_embedded)
		return &of_run;
	if (port->interface_count &&
	    count_interfaces(port, INTERFACE_DISABLED) == port->interface_count)
		return &interface_disabled;
	if (!is_down(port) && port_is_infiniband(port) && !port_is_virtual(port))
		return &no_manager;
	if (port_is_virtual(port) || subject->network == NETWORK_CLOUD)
		return &follows_other;
	if (!is_down(port) || count_interfaces(port, INTERFACE_UP))
		return &not_activated;
	if (!count_interfaces(port, INTERFACE_NO_LINK) && has_physical_state(port, "Disabled"))
		return &port_disabled;
	return &no_link;
}

void report_down(const struct subject *subject, const struct hwcnt_port *port, const char *reason)
{
	const struct diagnosis *diagnosis = diagnose_down(subject, port);
	struct outage outage = {};

	if (diagnosis == &no_link)
		outage = describe_outage(port, NULL);
	if (outage.reason)
		diagnosis = &by_culprit[outage.reason->culprit];
	if (port->physical_state)
		report(subject, HWCNT_CRITICAL, diagnosis, "the port is %s (%s), and %s%s",
		       port->state, port->physical_state, reason, outage.text);
	else
		report(subject, HWCNT_CRITICAL, diagnosis, "the port is %s, and %s%s", port->state,
		       reason, outage.text);
}

void report_selected_down(const struct subject *subject, const struct hwcnt_port *port)
{
	report(subject, HWCNT_CRITICAL, &selected_down,
	       "the port is %s, and no other port that was selected is active", port->state);
}

/* A card's spare port is too common to mention, but a whole card that is unused is rare. */
void note_unused(const struct subject *subject, const struct hwcnt_port *port)
{
	if (!port_is_virtual(port) && !device_is_software(port->device) &&
	    !card_has_active_port(port->device))
		report(subject, HWCNT_NOTE, &never_used,
		       "no port of the card has been up since the boot, and hwcnt cannot tell whether it is unused or its cable is dead");
}

static bool has_member(const struct hwcnt_port *port, const char *name)
{
	FOR_EACH(interface, port->interfaces, port->interface_count)
		if (!strcmp(interface->name, name))
			return true;
	return false;
}

void judge_bond(const struct subject *subject, const struct hwcnt_port *port,
		const struct hwcnt_port *earlier)
{
	size_t up = count_interfaces(port, INTERFACE_UP);
	uint64_t fastest = 0;

	if (!port->bond_members)
		return;
	FOR_EACH(member, port->interfaces, port->interface_count)
		if (member->rate_bps > fastest)
			fastest = member->rate_bps;
	FOR_EACH(member, port->interfaces, port->interface_count) {
		if (member->state == INTERFACE_NO_LINK)
			report(subject, HWCNT_WARNING, &member_without_link,
			       "the bond's member %s has no link, which leaves %zu of %zu%s",
			       member->name, up, port->interface_count,
			       describe_outage(port, member->name).text);
		else if (member->state == INTERFACE_DISABLED)
			report(subject, HWCNT_WARNING, &member_disabled,
			       "the bond's member %s is set down, which leaves %zu of %zu",
			       member->name, up, port->interface_count);
		else if (member->rate_bps && member->rate_bps < fastest &&
			 subject->network != NETWORK_SOFTWARE)
			report(subject, HWCNT_WARNING, &slow_member,
			       "the bond's member %s runs at %g Gb/s, and another at %g Gb/s",
			       member->name, (double)member->rate_bps / 1e9, (double)fastest / 1e9);
	}
	if (!earlier || !port->interface_count || earlier->interface_count <= port->interface_count)
		return;
	FOR_EACH(member, earlier->interfaces, earlier->interface_count)
		if (!has_member(port, member->name))
			report(subject, HWCNT_WARNING, &member_disabled,
			       "%s was a member of the bond, and has left it", member->name);
}
