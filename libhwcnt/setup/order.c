// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "order.h"

#define WITHOUT_AGENT \
	"To keep it out, load hwcnt with agent=0 and make the device again. perfquery then does not work on it."

static bool is_active(const struct hwcnt_device *device)
{
	FOR_EACH(port, device->ports, device->port_count)
		if (port->state && !strcmp(port->state, "ACTIVE"))
			return true;
	return false;
}

static bool has_agent(const struct inspection *inspection, const struct hwcnt_device *device)
{
	char path[PATH_MAX];

	return device_is_hwcnt(device) &&
	       has_line(sysfs_path(inspection, "class/infiniband_mad/umad*/ibdev", path),
			device->name);
}

/* What libibverbs lists, in the order that the kernel has too. */
struct lineup {
	const struct hwcnt_device *ours; /* the first */
	const struct hwcnt_device *card; /* the first */
	const struct hwcnt_device *card_behind_ours;
	const struct hwcnt_device *linkable_card;
	const struct hwcnt_device *first_active; /* of those that the RDMA CM knows */
	const struct hwcnt_device *agent;
};

static void keep_first(const struct hwcnt_device **first, const struct hwcnt_device *device,
		       bool qualifies)
{
	if (!*first && qualifies)
		*first = device;
}

static struct lineup line_up(const struct inspection *inspection)
{
	const struct hwcnt_snapshot *snapshot = inspection->snapshot;
	struct lineup lineup = {};

	FOR_EACH(listed, inspection->setup->verbs_devices, inspection->setup->verbs_device_count) {
		const struct hwcnt_device *device =
			hwcnt_snapshot_find_device(snapshot, listed->name);
		bool is_card, is_agent;

		if (!device)
			continue;
		is_card = !device_is_hwcnt(device);
		is_agent = has_agent(inspection, device);
		keep_first(&lineup.ours, device, !is_card);
		keep_first(&lineup.card, device, is_card);
		keep_first(&lineup.card_behind_ours, device, is_card && lineup.ours);
		keep_first(&lineup.linkable_card, device, is_card && listed->has_linkable_provider);
		keep_first(&lineup.first_active, device,
			   (is_card || is_agent) && is_active(device));
		keep_first(&lineup.agent, device, is_agent);
	}
	/* The kernel also has those that lack a provider, and ours are behind the cards. */
	FOR_EACH(device, snapshot->devices, snapshot->device_count) {
		keep_first(&lineup.first_active, device,
			   !device_is_hwcnt(device) && is_active(device));
		keep_first(&lineup.agent, device, has_agent(inspection, device));
	}
	keep_first(&lineup.first_active, lineup.agent, lineup.agent && is_active(lineup.agent));
	return lineup;
}

/*
 * A provider that is linked finds its devices before libibverbs loads the others, and puts those
 * first.
 */
static void check_order(const struct inspection *inspection, const struct lineup *lineup)
{
	if (lineup->card_behind_ours)
		record(inspection, "order", WARNING,
		       "It was in use when that card appeared. Remove it with 'rdma link delete', and make it again. Its counts then restart.",
		       "%s is listed ahead of %s, so a program that names no device may take it",
		       lineup->ours->name, lineup->card_behind_ours->name);
	else if (lineup->linkable_card)
		record(inspection, "order", WARNING,
		       "Name the card in such programs. Or remove /etc/libibverbs.d/hwcnt.driver, and set RDMAV_DRIVERS=hwcnt for the programs that need hwcnt.",
		       "a program that links lib%s, as perftest and UCX do, lists %s first",
		       hwcnt_device_get_driver(lineup->linkable_card), lineup->ours->name);
	else
		record(inspection, "order", PASSED, NULL, "behind every card");
}

static void check_agent(const struct inspection *inspection, const struct lineup *lineup)
{
	if (is_module_loaded(inspection, "rdma_cm") && lineup->first_active &&
	    device_is_hwcnt(lineup->first_active))
		record(inspection, "agent", WARNING, WITHOUT_AGENT,
		       "the RDMA CM takes %s for 127.0.0.1, since no active card is ahead of it",
		       lineup->first_active->name);
	else if (is_module_loaded(inspection, "ib_srpt"))
		record(inspection, "agent", WARNING, WITHOUT_AGENT,
		       "the SRP target has attached to %s", lineup->agent->name);
	else
		record(inspection, "agent", PASSED, NULL,
		       "the RDMA CM takes no hwcnt device for 127.0.0.1");
}

void check_neighbours(const struct inspection *inspection)
{
	struct lineup lineup = line_up(inspection);

	if (lineup.ours && lineup.card)
		check_order(inspection, &lineup);
	if (lineup.agent)
		check_agent(inspection, &lineup);
}
