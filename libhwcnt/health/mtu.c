// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Only the RoCE MTU matters, so interfaces of 4,200 and 9,000 bytes agree. */
#include "model/gids.h"
#include "network.h"
#include "phrase.h"
#include "twins.h"

static const struct diagnosis other_mtu = {
	KIND_mtu_mismatch, "host",
	"Set the MTU as on the other ports and the switch, or state expect_mtu in hwcnt.conf."
};

struct mtu {
	double interface;
	double roce;
	const char *upper; /* the VLAN or macvlan that it is of, or NULL */
};

static struct mtu upper_mtu_of(const struct hwcnt_port *port)
{
	return (struct mtu){ setup_number(&port->setup, ATTRIBUTE_upper_mtu, 0),
			     setup_number(&port->setup, ATTRIBUTE_upper_roce_mtu, 0),
			     setup_text(&port->setup, ATTRIBUTE_upper_name, 0) };
}

static struct mtu mtu_of(const struct hwcnt_port *port)
{
	if (port_uses_upper(port))
		return upper_mtu_of(port);
	return (struct mtu){ setup_number(&port->setup, ATTRIBUTE_interface_mtu, 0),
			     setup_number(&port->setup, ATTRIBUTE_interface_roce_mtu, 0), NULL };
}

static struct phrase describe(struct mtu mtu)
{
	struct phrase phrase = {};

	phrase_add(&phrase, "the MTU%s%.32s is %g (%g for RoCE)", mtu.upper ? " of " : "",
		   mtu.upper ?: "", mtu.interface, mtu.roce);
	return phrase;
}

static bool may_be_set_up(const struct hwcnt_port *port, const struct hwcnt_port *twin)
{
	return port_may_be_set_up(twin);
}

static const struct hwcnt_port *find_larger_in_subnet(const struct hwcnt_port *port)
{
	const char *subnet = setup_text(&port->setup, ATTRIBUTE_gid_subnet, 0);
	double own = mtu_of(port).roce;

	if (!subnet)
		return NULL;
	FOR_EACH_PORT(other, port->device->snapshot) {
		const char *its = setup_text(&other->setup, ATTRIBUTE_gid_subnet, 0);

		if (its && !strcmp(its, subnet) && port_is_active(other) &&
		    mtu_of(other).roce > own)
			return other;
	}
	return NULL;
}

struct difference {
	enum hwcnt_severity severity;
	const struct hwcnt_port *other; /* NULL if there is none */
	const char *relation;
	const char *remark;
};

static struct difference differ_from_twins(const struct subject *subject,
					   const struct majority *twins, double own,
					   struct mtu (*read)(const struct hwcnt_port *))
{
	struct difference difference = { layout_severity(subject, &twins->layout),
					 .remark = layout_remark(subject, &twins->layout) };

	if (twins->is_outvoted) {
		difference.other = twins->example;
		difference.relation = "as on most ports like it";
	} else if (!twins->value && twins->dissenter && read(twins->dissenter).roce > own) {
		difference.other = twins->dissenter;
		difference.relation = "which is a port like it";
		/* Two groups of several ports may well be two networks. */
		if (twins->voters > 3)
			difference.severity = HWCNT_NOTE;
	}
	return difference;
}

static void report_difference(const struct subject *subject, const struct hwcnt_port *port,
			      const struct difference *difference,
			      struct mtu (*read)(const struct hwcnt_port *))
{
	const struct hwcnt_port *other = difference->other;

	report(subject, difference->severity, &other_mtu, "%s, but %g (%g) on %s/%u, %s%s",
	       describe(read(port)).text, read(other).interface, read(other).roce,
	       other->device->name, other->number, difference->relation, difference->remark);
}

/* Returns whether it made a finding. */
static bool compare_with_others(const struct subject *subject, const struct hwcnt_port *port)
{
	const struct majority twins = find_majority_by(port, port_roce_mtu, may_be_set_up);
	const struct hwcnt_port *larger = find_larger_in_subnet(port);
	struct difference difference =
		differ_from_twins(subject, &twins, mtu_of(port).roce, mtu_of);
	bool is_plain = twins.is_outvoted && difference.severity != HWCNT_NOTE;

	if (larger && !is_plain && (twins.is_outvoted || twins.agreeing < 2))
		difference = (struct difference){ HWCNT_WARNING, larger,
						  "which is in the same subnet", "" };
	if (!difference.other)
		return false;
	report_difference(subject, port, &difference, mtu_of);
	return true;
}

/* A VLAN beside the port's own address may serve anything, unless its twins have one too. */
static void compare_uppers(const struct subject *subject, const struct hwcnt_port *port)
{
	const struct majority twins = find_majority(port, ATTRIBUTE_upper_roce_mtu, NULL);
	const struct difference difference =
		differ_from_twins(subject, &twins, upper_mtu_of(port).roce, upper_mtu_of);

	if (difference.other && upper_mtu_of(port).roce < upper_mtu_of(difference.other).roce)
		report_difference(subject, port, &difference, upper_mtu_of);
}

void judge_mtu(const struct subject *subject, const struct hwcnt_port *port,
	       const struct hwcnt_port *earlier)
{
	double stated = subject->terms.values[EXPECT_MTU];
	const struct mtu mtu = mtu_of(port);

	if (mtu.interface < stated)
		report(subject, HWCNT_CRITICAL, &other_mtu,
		       "the MTU%s%s is %g, and is expected to be %g", mtu.upper ? " of " : "",
		       mtu.upper ?: "", mtu.interface, stated);
	if (stated || isnan(mtu.roce) || !port_may_be_set_up(port) || port_is_virtual(port))
		return;
	if (earlier && port_may_be_set_up(earlier) && mtu.roce < mtu_of(earlier).roce)
		report(subject, HWCNT_WARNING, &other_mtu, "%s, and was %g (%g) before",
		       describe(mtu).text, mtu_of(earlier).interface, mtu_of(earlier).roce);
	else if (!compare_with_others(subject, port) && !mtu.upper)
		compare_uppers(subject, port);
}
