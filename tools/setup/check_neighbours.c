// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

#include "check_neighbours.h"
#include "reading/netdevs.h"
#include "reading/scope.h"

#define WITHOUT_AGENT \
	"To keep it out, load hwcnt with agent=0 and make the device again. perfquery then does not work on it."

static bool is_active(const struct hwcnt_device *device)
{
	const struct hwcnt_port *port;

	for (size_t i = 0; (port = hwcnt_device_get_port(device, i)); i++) {
		const char *state = hwcnt_port_get_state(port);

		if (state && !strcmp(state, "ACTIVE"))
			return true;
	}
	return false;
}

static bool has_agent(const struct doctor *doctor, const struct hwcnt_device *device)
{
	return is_hwcnt_device(device) &&
	       has_line(in_sysfs(doctor, "class/infiniband_mad/umad*/ibdev").chars,
			hwcnt_device_get_name(device));
}

/* Such a provider finds its devices before libibverbs loads the others, which it puts in front. */
static bool can_be_linked(const struct hwcnt_device *device)
{
	void *library = dlopen(text_format("lib%s.so.1", hwcnt_device_get_driver(device)).chars,
			       RTLD_NOW | RTLD_NOLOAD);

	if (library)
		dlclose(library);
	return library;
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

static struct lineup line_up(const struct doctor *doctor, struct ibv_device *const *list)
{
	struct lineup lineup = {};

	for (; list && *list; list++) {
		const struct hwcnt_device *device =
			hwcnt_snapshot_find_device(doctor->snapshot, (*list)->name);
		bool is_card, is_agent;

		if (!device)
			continue;
		is_card = !is_hwcnt_device(device);
		is_agent = has_agent(doctor, device);
		keep_first(&lineup.ours, device, !is_card);
		keep_first(&lineup.card, device, is_card);
		keep_first(&lineup.card_behind_ours, device, is_card && lineup.ours);
		keep_first(&lineup.linkable_card, device, is_card && can_be_linked(device));
		keep_first(&lineup.first_active, device,
			   (is_card || is_agent) && is_active(device));
		keep_first(&lineup.agent, device, is_agent);
	}
	/* The kernel also has those that lack a provider, and ours are behind the cards. */
	for_each_scope(scope, doctor->snapshot) {
		keep_first(&lineup.first_active, scope.device,
			   !is_hwcnt_device(scope.device) && is_active(scope.device));
		keep_first(&lineup.agent, scope.device, has_agent(doctor, scope.device));
	}
	keep_first(&lineup.first_active, lineup.agent, lineup.agent && is_active(lineup.agent));
	return lineup;
}

static void check_order(struct doctor *doctor, const struct lineup *lineup)
{
	const char *ours = hwcnt_device_get_name(lineup->ours);

	if (lineup->card_behind_ours)
		report_warning(
			doctor, "order",
			text_format(
				"%s is listed ahead of %s, so a program that names no device may take it",
				ours, hwcnt_device_get_name(lineup->card_behind_ours)),
			"It was in use when that card appeared. Remove it with 'rdma link delete', and make it again. Its counts then restart.");
	else if (lineup->linkable_card)
		report_warning(
			doctor, "order",
			text_format(
				"a program that links lib%s, as perftest and UCX do, lists %s first",
				hwcnt_device_get_driver(lineup->linkable_card), ours),
			"Name the card in such programs. Or remove /etc/libibverbs.d/hwcnt.driver, and set RDMAV_DRIVERS=hwcnt for the programs that need hwcnt.");
	else
		report(doctor, "order", text_format("behind every card"), NULL);
}

static bool is_loaded(const struct doctor *doctor, const char *module)
{
	return !access(in_sysfs(doctor, text_format("module/%s", module).chars).chars, F_OK);
}

static void check_agent(struct doctor *doctor, const struct lineup *lineup)
{
	if (is_loaded(doctor, "rdma_cm") && lineup->first_active &&
	    is_hwcnt_device(lineup->first_active))
		report_warning(
			doctor, "agent",
			text_format(
				"the RDMA CM takes %s for 127.0.0.1, since no active card is ahead of it",
				hwcnt_device_get_name(lineup->first_active)),
			WITHOUT_AGENT);
	else if (lineup->agent && is_loaded(doctor, "ib_srpt"))
		report_warning(doctor, "agent",
			       text_format("the SRP target has attached to %s",
					   hwcnt_device_get_name(lineup->agent)),
			       WITHOUT_AGENT);
	else
		report(doctor, "agent",
		       text_format("the RDMA CM takes no hwcnt device for 127.0.0.1"), NULL);
}

void check_neighbours(struct doctor *doctor, struct ibv_device *const *list)
{
	struct lineup lineup = line_up(doctor, list);

	if (lineup.ours && lineup.card)
		check_order(doctor, &lineup);
	if (lineup.agent)
		check_agent(doctor, &lineup);
}
