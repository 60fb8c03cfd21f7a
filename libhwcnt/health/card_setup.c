// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "card_setup.h"
#include "acs.h"
#include "aer.h"
#include "cards.h"
#include "firmware.h"
#include "memlock.h"
#include "reporters.h"
#include "temperature.h"

static bool is_stated_unused(const struct hwcnt_policy *policy, const struct hwcnt_device *device)
{
	FOR_EACH(port, device->ports, device->port_count)
		if (policy_terms(policy, device->name, port->number).values[EXPECT_USE] !=
		    USE_UNUSED)
			return false;
	return device->port_count;
}

static bool has_active_port(const struct hwcnt_device *device)
{
	FOR_EACH(port, device->ports, device->port_count)
		if (port_is_active(port))
			return true;
	return false;
}

static bool is_new_card(const struct judged *judged, const struct hwcnt_device *device)
{
	for (size_t i = 0; i < judged->count; i++)
		if (are_on_one_card(judged->devices[i], device))
			return false;
	return true;
}

static void add(struct judged *judged, const struct hwcnt_device *device)
{
	judged->devices[judged->count++] = device;
}

/* Heat and errors count even with no active port, since they may be why there is none. */
static void judge_devices(const struct host_check *check, struct judged *all, struct judged *active,
			  struct judged *cards)
{
	FOR_EACH(device, check->now->devices, check->now->device_count) {
		bool is_physical = !device->hardware.is_virtual && !device_is_software(device);
		struct subject subject;

		if ((!is_physical && !device->setup.count) ||
		    is_stated_unused(check->policy, device))
			continue;
		subject = subject_on(check->findings, check->policy, device, NULL);
		judge_temperature(check, &subject, device, all);
		judge_aer(check, &subject, device, all);
		judge_reporters(check, &subject, device);
		judge_memlock(&subject, device, all);
		add(all, device);
		if (!is_physical || !has_active_port(device))
			continue;
		judge_acs(&subject, device, active);
		add(active, device);
		if (is_new_card(cards, device))
			add(cards, device);
	}
	judge_firmware(check, cards);
}

void judge_card_setup(const struct host_check *check)
{
	size_t most = check->now->device_count;
	const struct hwcnt_device **room = calloc(3 * most + 1, sizeof(void *));

	if (!room) {
		check->findings->out_of_memory = true;
		return;
	}
	judge_devices(check, &(struct judged){ room, 0 }, &(struct judged){ room + most, 0 },
		      &(struct judged){ room + 2 * most, 0 });
	free(room);
}
