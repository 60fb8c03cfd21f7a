// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdlib.h>
#include <string.h>

#include "common/output.h"
#include "namesakes.h"

#define ENTRY_SIZE sizeof(const struct hwcnt_node *)

static int compare_names(const void *first, const void *second)
{
	const struct hwcnt_node *const *a = first, *const *b = second;

	return strcmp((*a)->name, (*b)->name);
}

struct namesakes namesakes_find(const struct hwcnt_snapshot *sweep)
{
	struct namesakes namesakes = { .count = hwcnt_snapshot_get_sweep(sweep)->nodes };

	namesakes.nodes = must(calloc(namesakes.count + 1, ENTRY_SIZE));
	for (size_t i = 0; i < namesakes.count; i++)
		namesakes.nodes[i] = hwcnt_device_get_node(hwcnt_snapshot_get_device(sweep, i));
	qsort(namesakes.nodes, namesakes.count, ENTRY_SIZE, compare_names);
	return namesakes;
}

void namesakes_free(struct namesakes *namesakes)
{
	free(namesakes->nodes);
}

/* The node itself may have gone from the sweep. */
static bool has_namesake(const struct namesakes *namesakes, const char *name, uint64_t guid)
{
	const struct hwcnt_node *key = &(struct hwcnt_node){ .name = name };
	const struct hwcnt_node **found =
		bsearch(&key, namesakes->nodes, namesakes->count, ENTRY_SIZE, compare_names);

	return found && ((*found)->guid != guid ||
			 (found > namesakes->nodes && !compare_names(found - 1, found)) ||
			 (found[1] && !compare_names(found + 1, found)));
}

static struct text name_end(const struct namesakes *namesakes, const char *name, const char *guid,
			    uint32_t port)
{
	if (has_namesake(namesakes, name, strtoull(guid, NULL, 16)))
		return text_format("%s (%s)/%u", name, guid, port);
	return text_format("%s/%u", name, port);
}

struct text namesakes_end(const struct namesakes *namesakes, const struct hwcnt_port *end)
{
	const struct hwcnt_device *device = hwcnt_port_get_device(end);

	return name_end(namesakes, hwcnt_device_get_node(device)->name,
			hwcnt_device_get_name(device), hwcnt_port_get_number(end));
}

struct text namesakes_place(const struct namesakes *namesakes, const struct hwcnt_finding *finding)
{
	struct text place = name_end(namesakes, finding->node, finding->device, finding->port);

	if (finding->peer_node)
		place = text_format("%s - %s", place.chars,
				    name_end(namesakes, finding->peer_node, finding->peer_device,
					     finding->peer_port)
					    .chars);
	return text_printable(place.chars);
}
