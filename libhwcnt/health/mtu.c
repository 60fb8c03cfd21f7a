// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Only the RoCE MTU matters, so interfaces of 4,200 and 9,000 bytes agree. */
#include "model/gids.h"
#include "network.h"
#include "twins.h"

static const struct diagnosis other_mtu = {
	KIND_mtu_mismatch, "host",
	"Set the MTU as on the other ports and the switch, or state expect_mtu in hwcnt.conf."
};

static double mtu_of(const struct hwcnt_port *port)
{
	return setup_number(&port->setup, ATTRIBUTE_interface_mtu, 0);
}

static double roce_mtu_of(const struct hwcnt_port *port)
{
	return setup_number(&port->setup, ATTRIBUTE_interface_roce_mtu, 0);
}

static bool may_be_set_up(const struct hwcnt_port *port, const struct hwcnt_port *twin)
{
	return port_may_be_set_up(twin);
}

static const struct hwcnt_port *find_larger_in_subnet(const struct hwcnt_port *port)
{
	const char *subnet = setup_text(&port->setup, ATTRIBUTE_gid_subnet, 0);

	if (!subnet)
		return NULL;
	FOR_EACH_PORT(other, port->device->snapshot) {
		const char *its = setup_text(&other->setup, ATTRIBUTE_gid_subnet, 0);

		if (its && !strcmp(its, subnet) && port_is_active(other) &&
		    roce_mtu_of(other) > roce_mtu_of(port))
			return other;
	}
	return NULL;
}

static void report_other(const struct subject *subject, enum hwcnt_severity severity,
			 const struct hwcnt_port *port, const struct hwcnt_port *other,
			 const char *relation)
{
	report(subject, severity, &other_mtu,
	       "the MTU is %g (%g for RoCE), but %g (%g) on %s/%u, %s", mtu_of(port),
	       roce_mtu_of(port), mtu_of(other), roce_mtu_of(other), other->device->name,
	       other->number, relation);
}

static void compare_with_others(const struct subject *subject, const struct hwcnt_port *port)
{
	const struct majority twins =
		find_majority(port, ATTRIBUTE_interface_roce_mtu, may_be_set_up);
	const struct hwcnt_port *larger = find_larger_in_subnet(port);

	if (is_outvoted(port, &twins))
		report_other(subject, HWCNT_WARNING, port, twins.example,
			     "as on most ports like it");
	else if (larger && twins.agreeing < 2)
		report_other(subject, HWCNT_WARNING, port, larger, "which is in the same subnet");
	/* Two groups of several ports may well be two networks. */
	else if (!twins.value && twins.dissenter &&
		 roce_mtu_of(twins.dissenter) > roce_mtu_of(port))
		report_other(subject, twins.voters > 3 ? HWCNT_NOTE : HWCNT_WARNING, port,
			     twins.dissenter, "which is a port like it");
}

void judge_mtu(const struct subject *subject, const struct hwcnt_port *port,
	       const struct hwcnt_port *earlier)
{
	double stated = subject->terms.values[EXPECT_MTU];

	if (mtu_of(port) < stated)
		report(subject, HWCNT_CRITICAL, &other_mtu,
		       "the MTU is %g, and is expected to be %g", mtu_of(port), stated);
	if (stated || isnan(roce_mtu_of(port)) || !may_be_set_up(port, port) ||
	    port_is_virtual(port))
		return;
	if (earlier && roce_mtu_of(port) < roce_mtu_of(earlier))
		report(subject, HWCNT_WARNING, &other_mtu,
		       "the MTU is %g (%g for RoCE), and was %g (%g) before", mtu_of(port),
		       roce_mtu_of(port), mtu_of(earlier), roce_mtu_of(earlier));
	else
		compare_with_others(subject, port);
}
