// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "missing.h"
#include "cards.h"
#include "model/identity.h"

static const struct diagnosis missing = {
	KIND_device_missing, "host",
	"Look for the card with lspci, and for its driver's errors in the kernel's log."
};
static const struct diagnosis too_few = {
	KIND_port_down, "unknown",
	"'hwcnt' lists the ports. Check those that are down, and their cables."
};
static const struct diagnosis not_started = {
	KIND_device_missing, "host",
	"Look for that address in the kernel's log, and switch the host off and on. If the card is not "
	"meant for RDMA, say 'expect = unused' under [device ADDRESS] in hwcnt.conf."
};

static bool has_bond(const struct hwcnt_device *device)
{
	FOR_EACH(port, device->ports, device->port_count)
		if (port->bond_members)
			return true;
	return false;
}

/* A new card takes the old one's address or name, and a bond leaves one device to a card. */
static bool has_successor(const struct hwcnt_snapshot *now, const struct hwcnt_device *device)
{
	const struct hwcnt_device *namesake = hwcnt_snapshot_find_device(now, device->name);
	const char *address = device->hardware.pci_address;

	if (namesake && !find_same_device(device->snapshot, namesake))
		return true;
	FOR_EACH(other, now->devices, now->device_count) {
		if (other->hardware.is_virtual || !are_on_one_card(device, other))
			continue;
		if (has_bond(other) || (address && other->hardware.pci_address &&
					!strcmp(address, other->hardware.pci_address)))
			return true;
	}
	return false;
}

static bool is_gone(const struct host_check *check, const struct hwcnt_device *device)
{
	/* Virtual functions come and go with their guests. */
	return !device->hardware.is_virtual && !find_same_device(check->now, device) &&
	       !has_successor(check->now, device);
}

static bool is_unused(const struct host_check *check, const char *device, uint32_t port)
{
	return policy_terms(check->policy, device, port).values[EXPECT_USE] == USE_UNUSED;
}

static void report_gone_device(const struct host_check *check, const struct hwcnt_device *device)
{
	const struct subject subject = subject_on(check->findings, check->policy, device, NULL);

	if (subject.terms.values[EXPECT_USE] == USE_UNUSED)
		return;
	if (device->hardware.pci_address)
		report(&subject, HWCNT_CRITICAL, &missing,
		       "the device was there before, at %s, and has vanished",
		       device->hardware.pci_address);
	else
		report(&subject, HWCNT_CRITICAL, &missing,
		       "the device was there before, and has vanished");
}

static void find_vanished_ports(const struct host_check *check, const struct hwcnt_device *earlier)
{
	const struct hwcnt_device *later = find_same_device(check->now, earlier);

	/* With no port at all it could not be read, which is reported as such. */
	if (!later || !later->port_count)
		return;
	FOR_EACH(port, earlier->ports, earlier->port_count) {
		const struct subject subject =
			subject_of(check->findings, check->policy, later->name, port->number);

		if (!hwcnt_device_find_port(later, port->number) && !port_is_virtual(port) &&
		    subject.terms.values[EXPECT_USE] != USE_UNUSED)
			report(&subject, HWCNT_CRITICAL, &missing,
			       "the port was there before, and has vanished");
	}
}

/* What @reported has too is passed over. */
static void find_vanished(const struct host_check *check, const struct hwcnt_snapshot *earlier,
			  const struct hwcnt_snapshot *reported)
{
	if (!earlier)
		return;
	FOR_EACH(device, earlier->devices, earlier->device_count) {
		if (reported && find_same_device(reported, device))
			continue;
		if (is_gone(check, device))
			report_gone_device(check, device);
		else
			find_vanished_ports(check, device);
	}
}

static bool had_device(const struct host_check *check, const struct hwcnt_snapshot *earlier,
		       const struct idle_function *function)
{
	if (!earlier)
		return false;
	FOR_EACH(device, earlier->devices, earlier->device_count)
		if (are_one_pci_device(device->hardware.pci_address, function->pci_address) &&
		    is_gone(check, device))
			return true;
	return false;
}

static enum hwcnt_severity idle_severity(const struct host_check *check,
					 const struct idle_function *function)
{
	/* On an Ethernet card, RDMA may be switched off on purpose. */
	if (function->driver && !function->is_infiniband)
		return HWCNT_NOTE;
	if (function->has_working_sibling)
		return HWCNT_WARNING;
	if (function->has_working_twin || (!check->now->device_count && !check->is_selection))
		return HWCNT_CRITICAL;
	return HWCNT_WARNING;
}

/* The functions are in the order of their addresses, and a card is reported by its first. */
static void find_idle_cards(const struct host_check *check)
{
	const char *previous = NULL;

	FOR_EACH(function, check->now->idle_functions, check->now->idle_count) {
		const struct subject subject = subject_of(check->findings, check->policy,
							  function->pci_address, HWCNT_NO_PORT);
		bool is_same_card = are_one_pci_device(previous, function->pci_address);

		previous = function->pci_address;
		if (is_same_card || is_unused(check, function->pci_address, HWCNT_NO_PORT) ||
		    had_device(check, check->baseline, function) ||
		    had_device(check, check->before, function))
			continue;
		report(&subject, idle_severity(check, function), &not_started,
		       "the PCI function %s (%s) has %s%s", function->pci_address, function->pci_id,
		       function->driver ? "a driver but no RDMA device" :
					  "no driver and no RDMA device",
		       function->has_working_twin ? ", though others of its model have" : "");
	}
}

/* A card that has no device has no name either, so it may be any of those that are expected. */
static bool is_explained(const struct host_check *check, const struct policy_entry *entry,
			 enum kind kind)
{
	FOR_EACH(each, check->findings->findings, check->findings->count) {
		const struct hwcnt_finding *finding = &each->public;

		if (each->kind != kind || finding->severity != HWCNT_CRITICAL || !finding->device)
			continue;
		if (!strcmp(finding->device, entry->glob) ||
		    !strcmp(finding->advice, not_started.advice) ||
		    policy_entry_matches(entry, finding->device, finding->port))
			return true;
	}
	return false;
}

static void find_expected(const struct host_check *check, const struct policy_entry *entry)
{
	const struct subject subject =
		subject_of(check->findings, check->policy, entry->glob, HWCNT_NO_PORT);
	size_t wanted = entry->key == EXPECT_PORTS ? (size_t)entry->value : 1;
	size_t present = 0, active = 0;

	if (entry->key != EXPECT_PORTS && (entry->key != EXPECT_USE || entry->value != USE_UP))
		return;
	FOR_EACH_PORT(port, check->now) {
		if (!policy_entry_matches(entry, port->device->name, port->number))
			continue;
		present++;
		active += port_is_active(port);
	}
	if (present < wanted && !is_explained(check, entry, KIND_device_missing))
		report(&subject, HWCNT_CRITICAL, &missing, "ports that match: %zu, of %zu expected",
		       present, wanted);
	else if (entry->key == EXPECT_PORTS && present >= wanted && active < wanted &&
		 !is_explained(check, entry, KIND_port_down))
		report(&subject, HWCNT_CRITICAL, &too_few, "active ports: %zu, of %zu expected",
		       active, wanted);
}

void judge_missing(const struct host_check *check)
{
	find_vanished(check, check->baseline, NULL);
	find_vanished(check, check->before, check->baseline);
	find_idle_cards(check);
	if (!check->is_selection && !has_unread_ports(check->now))
		FOR_EACH(entry, check->policy->entries, check->policy->count)
			find_expected(check, entry);
}
