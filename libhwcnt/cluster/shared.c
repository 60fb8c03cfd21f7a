// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "shared.h"
#include "health/cards.h"

#define FEWEST_HOSTS 3
/* That faults which fell at random would have as much in common. */
#define GREATEST_CHANCE 0.02

static const char *rail_of(const struct hwcnt_port *port)
{
	return port->device->name;
}

static const char *subnet_of(const struct hwcnt_port *port)
{
	return setup_text(&port->setup, ATTRIBUTE_gid_subnet, 0);
}

static const char *firmware_of(const struct hwcnt_port *port)
{
	return port->device->hardware.firmware;
}

static const char *board_of(const struct hwcnt_port *port)
{
	return port->device->hardware.board;
}

static const struct trait {
	const char *words;
	const char *(*of)(const struct hwcnt_port *port);
	bool is_of_network;
} traits[] = {
	{ "are on the rail", rail_of, true },
	{ "are in the subnet", subnet_of, true },
	{ "have the firmware", firmware_of, false },
	{ "have the board", board_of, false },
};

/* A port that has gone down may have lost its address, and a card may be gone. */
static const char *trait_of_item(const struct trait *trait, const struct item *item)
{
	const struct hwcnt_snapshot *snapshots[] = { item->member->last, item->member->first,
						     NULL };

	for (size_t i = 0; snapshots[i]; i++) {
		const struct hwcnt_device *device =
			hwcnt_snapshot_find_device(snapshots[i], item->device);
		const struct hwcnt_port *port = NULL;

		if (device && item->port == HWCNT_NO_PORT)
			port = hwcnt_device_get_port(device, 0);
		else if (device)
			port = hwcnt_device_find_port(device, item->port);
		if (port && trait->of(port))
			return trait->of(port);
	}
	return NULL;
}

struct sound_ports {
	size_t with;
	size_t without;
};

static bool is_among(const struct item *const *items, size_t count, const struct hwcnt_port *port)
{
	for (size_t i = 0; i < count; i++)
		if (!strcmp(items[i]->device, port->device->name) &&
		    (items[i]->port == HWCNT_NO_PORT || items[i]->port == port->number))
			return true;
	return false;
}

/* @items are in the order of their members. */
static struct sound_ports count_sound(const struct survey *survey, const struct item *const *items,
				      size_t count, const struct trait *trait, const char *value)
{
	struct sound_ports sound = {};
	size_t end = 0;

	FOR_EACH_HOST(member, survey->cluster) {
		size_t start = end;

		while (end < count && items[end]->member == member)
			end++;
		if (!member->last)
			continue;
		FOR_EACH_PORT(port, member->last) {
			if (!port_is_active(port) || port_is_virtual(port) || !trait->of(port) ||
			    is_among(items + start, end - start, port))
				continue;
			if (!strcmp(trait->of(port), value))
				sound.with++;
			else
				sound.without++;
		}
	}
	return sound;
}

static bool is_telling(struct sound_ports sound, size_t hosts)
{
	double chance = 1;

	if (sound.with >= sound.without)
		return false;
	for (size_t i = 1; i < hosts; i++)
		chance *= (double)sound.with / (double)(sound.with + sound.without);
	return chance <= GREATEST_CHANCE;
}

static void try_trait(struct survey *survey, const struct item *const *items, size_t count,
		      const struct trait *trait, struct shared *shared)
{
	const char *value = trait_of_item(trait, items[0]);
	struct sound_ports sound;

	for (size_t i = 0; i < count; i++)
		if (!value || compare_texts(value, trait_of_item(trait, items[i])))
			return;
	sound = count_sound(survey, items, count, trait, value);
	if (!is_telling(sound, shared->hosts))
		return;
	shared->text = survey_format(survey, "%s; all %zu %s %s, against %zu of the %zu others",
				     shared->text, count, trait->words, value, sound.with,
				     sound.with + sound.without);
	shared->is_of_network |= trait->is_of_network;
	shared->is_of_card |= !trait->is_of_network;
}

static int compare_by_member(const void *first, const void *second)
{
	size_t a = (*(const struct item *const *)first)->member->index;
	size_t b = (*(const struct item *const *)second)->member->index;

	return (a > b) - (a < b);
}

struct shared find_shared(struct survey *survey, const struct item *items, size_t count)
{
	struct shared shared = { .text = "" };
	const struct item **by_member;

	FOR_EACH(item, items, count)
		if (!item->member || !item->device)
			return shared;
	by_member = survey_allocate(survey, count, sizeof(void *));
	if (!by_member)
		return shared;
	for (size_t i = 0; i < count; i++)
		by_member[i] = &items[i];
	qsort(by_member, count, sizeof(void *), compare_by_member);
	for (size_t i = 0; i < count; i++)
		shared.hosts += !i || by_member[i - 1]->member != by_member[i]->member;
	for (size_t i = 0; shared.hosts >= FEWEST_HOSTS && i < ARRAY_SIZE(traits); i++)
		try_trait(survey, by_member, count, &traits[i], &shared);
	free(by_member);
	return shared;
}
