// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "model/gids.h"
#include "model/identity.h"
#include "network.h"
#include "twins.h"

static const struct diagnosis no_address = {
	KIND_address_missing, "host",
	"Give the interface its address, or set 'expect = unused' for the port in hwcnt.conf."
};
static const struct diagnosis other_index = {
	KIND_address_missing, "host",
	"A job with a fixed GID index gets the wrong GID here. Unset NCCL_IB_GID_INDEX and the like, or stop the port's jobs and add its addresses again."
};

static const char *main_text(const struct hwcnt_port *port, enum attribute attribute)
{
	return setup_text(&port->setup, attribute, 0);
}

static bool has_address(const struct hwcnt_port *port, const struct hwcnt_port *twin)
{
	return port_address_rank(twin);
}

/* Whether the host has a better port for RDMA, so that @port may be cabled for something else. */
static bool has_working_equal(const struct hwcnt_port *port)
{
	FOR_EACH_PORT(other, port->device->snapshot) {
		bool is_without =
			main_text(other, ATTRIBUTE_gid_family) && !port_address_rank(other);

		if (port_is_active(other) && !is_without && other->rate_bps >= port->rate_bps &&
		    !device_is_software(other->device))
			return true;
	}
	return false;
}

static void report_no_address(const struct subject *subject, const struct hwcnt_port *port,
			      enum hwcnt_severity severity, const char *reason)
{
	report(subject, severity, &no_address,
	       "%s has no IP address, so the port has only link-local GIDs%s",
	       port->netdev ?: "its interface", reason);
}

static void judge_no_address(const struct subject *subject, const struct hwcnt_port *port,
			     const struct hwcnt_port *earlier)
{
	const struct majority all = find_majority(port, ATTRIBUTE_gid_family, NULL);
	const struct majority addressed = find_majority(port, ATTRIBUTE_gid_family, has_address);
	bool serves_functions = device_is_switch(port->device) ||
				setup_flag(&port->setup, ATTRIBUTE_interface_has_functions, 0);

	/* Only the active member of a bond has its GIDs. */
	if (port_is_virtual(port) || main_text(port, ATTRIBUTE_interface_master))
		return;
	if (earlier && port_has_own_address(earlier))
		report_no_address(subject, port, HWCNT_WARNING, "; it had one before");
	else if (serves_functions && !all.is_outvoted)
		return;
	else if (addressed.voters &&
		 (!addressed.example || port_has_own_address(addressed.example) || all.is_outvoted))
		report_no_address(subject, port, layout_severity(subject, &all.layout),
				  "; other ports like it have an address");
	else if (!device_is_software(port->device))
		report_no_address(subject, port,
				  has_working_equal(port) ? HWCNT_NOTE : HWCNT_WARNING, "");
}

/* @family may be NULL for any, and @index below 0 for any. */
static bool has_gid(const struct hwcnt_port *port, const char *family, double index)
{
	struct roce_gid gid;

	for (unsigned int row = 0; port_next_roce_gid(port, &row, &gid);)
		if ((!family || !strcmp(gid.family, family)) && (index < 0 || gid.index == index))
			return true;
	return false;
}

/* Returns whether it made a finding. */
static bool judge_family(const struct subject *subject, const struct hwcnt_port *port,
			 const struct hwcnt_port *earlier)
{
	const struct majority twins = find_majority(port, ATTRIBUTE_gid_family, has_address);
	const char *wanted = GID_FAMILY_IPV4, *reason = "other ports like it have one";
	bool had_more = earlier && port_has_own_address(earlier) &&
			port_address_rank(earlier) > port_address_rank(port);

	if (had_more)
		reason = "it had one before";
	else if (twins.value)
		wanted = twins.value->text;
	else if (!twins.dissenter)
		return false;
	if (has_gid(port, wanted, -1))
		return false;
	report(subject, had_more ? HWCNT_WARNING : layout_severity(subject, &twins.layout),
	       &no_address, "the port has no RoCE v2 GID for %s, only for %s; %s%s", wanted,
	       main_text(port, ATTRIBUTE_gid_family), reason,
	       layout_remark(subject, &twins.layout));
	return true;
}

static bool has_given_address(const struct hwcnt_port *port, const struct hwcnt_port *twin)
{
	return port_address_rank(twin) && !port_has_fallback_address(twin);
}

/* Some sites use only such addresses. Returns whether it made a finding. */
static bool judge_fallback(const struct subject *subject, const struct hwcnt_port *port)
{
	struct roce_gid gid;

	if (!port_has_fallback_address(port) ||
	    !find_majority(port, ATTRIBUTE_gid_family, has_given_address).voters)
		return false;
	for (unsigned int row = 0; port_next_roce_gid(port, &row, &gid);)
		if (!is_fallback_address(gid.address))
			return false;
	report(subject, HWCNT_WARNING, &no_address,
	       "the port has only the link-local address %s, as when DHCP does not answer; other ports like it have another",
	       main_text(port, ATTRIBUTE_gid_address));
	return true;
}

/* Returns whether it made a finding. */
static bool judge_move(const struct subject *subject, const struct hwcnt_port *port,
		       const struct hwcnt_port *earlier)
{
	const char *address = main_text(earlier, ATTRIBUTE_gid_address);
	double old_index = setup_number(&earlier->setup, ATTRIBUTE_gid_index, 0);
	struct roce_gid gid, moved = {};

	if (!address || isnan(old_index) ||
	    has_rebooted(earlier->device->snapshot, port->device->snapshot))
		return false;
	for (unsigned int row = 0; port_next_roce_gid(port, &row, &gid);) {
		if (strcmp(gid.address, address) != 0)
			continue;
		if (gid.index == old_index)
			return false;
		moved = gid;
	}
	if (moved.address)
		report(subject, HWCNT_WARNING, &other_index,
		       "the RoCE v2 GID of %s has moved from index %g to %u", address, old_index,
		       moved.index);
	return moved.address;
}

static bool has_same_family(const struct hwcnt_port *port, const struct hwcnt_port *twin)
{
	return port_address_rank(port) == port_address_rank(twin);
}

static void judge_index(const struct subject *subject, const struct hwcnt_port *port)
{
	const struct majority twins = find_majority(port, ATTRIBUTE_gid_index, has_same_family);
	const struct hwcnt_port *standard = twins.value ? twins.example : twins.dissenter;
	double own = setup_number(&port->setup, ATTRIBUTE_gid_index, 0), usual;
	const char *family = main_text(port, ATTRIBUTE_gid_family);

	if (!standard || isnan(own))
		return;
	usual = setup_number(&standard->setup, ATTRIBUTE_gid_index, 0);
	/* With no majority, the GID that was pushed up is the odd one. */
	if (has_gid(port, family, usual) || (!twins.value && own < usual))
		return;
	/* The indices of containers depend on the order in which they started. */
	report(subject,
	       port_has_own_address(port) && port_has_own_address(standard) ?
		       layout_severity(subject, &twins.layout) :
		       HWCNT_NOTE,
	       &other_index, "the RoCE v2 GID for %s has index %g, but %g on %s %s/%u%s", family,
	       own, usual, twins.value ? "most ports like it, such as" : "its twin",
	       standard->device->name, standard->number, layout_remark(subject, &twins.layout));
}

static void judge_stated_index(const struct subject *subject, const struct hwcnt_port *port,
			       double stated)
{
	const char *address = main_text(port, ATTRIBUTE_gid_address);

	if (!address)
		report_no_address(subject, port, HWCNT_CRITICAL, "; one is expected");
	else
		report(subject, HWCNT_CRITICAL, &other_index,
		       "the RoCE v2 GID of %s has index %g, and is expected at %g", address,
		       setup_number(&port->setup, ATTRIBUTE_gid_index, 0), stated);
}

void judge_gids(const struct subject *subject, const struct hwcnt_port *port,
		const struct hwcnt_port *earlier)
{
	double stated = subject->terms.values[EXPECT_GID_INDEX];

	if (!main_text(port, ATTRIBUTE_gid_family))
		return;
	if (stated && !has_gid(port, NULL, stated)) {
		judge_stated_index(subject, port, stated);
		return;
	}
	if (!port_address_rank(port)) {
		judge_no_address(subject, port, earlier);
		return;
	}
	if (port_is_virtual(port) || judge_fallback(subject, port) ||
	    judge_family(subject, port, earlier) || stated)
		return;
	if (!earlier || !judge_move(subject, port, earlier))
		judge_index(subject, port);
}
