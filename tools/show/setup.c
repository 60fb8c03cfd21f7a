// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "common/output.h"
#include "setup.h"

/* The members of a row of a table share one line. */
struct listing {
	struct table table;
	struct hwcnt_attribute first; /* of the row that is being collected */
	char *members; /* or NULL if there is no such row */
};

static void add_place(struct table *table, const struct hwcnt_attribute *attribute)
{
	if (!attribute->device)
		table_add(table, "host");
	else if (attribute->port == HWCNT_NO_PORT)
		table_add(table, "%s", attribute->device);
	else
		table_add(table, "%s/%u", attribute->device, attribute->port);
}

static void finish_row(struct listing *listing)
{
	if (!listing->members)
		return;
	add_place(&listing->table, &listing->first);
	table_add(&listing->table, "%s", listing->first.group);
	table_add(&listing->table, "%s", listing->members);
	free(listing->members);
	listing->members = NULL;
}

static bool are_of_one_row(const struct hwcnt_attribute *a, const struct hwcnt_attribute *b)
{
	return a->device == b->device && a->port == b->port && a->row == b->row &&
	       !strcmp(a->group, b->group);
}

static void add_member(struct listing *listing, const struct hwcnt_attribute *attribute)
{
	char *earlier = listing->members;

	if (!earlier)
		listing->first = *attribute;
	if (asprintf(&listing->members, "%s%s%s %s", earlier ?: "", earlier ? ", " : "",
		     attribute->name, attribute->text) < 0)
		errx(EXIT_FAILURE, "out of memory");
	free(earlier);
}

static void add_attribute(const struct hwcnt_attribute *attribute, void *argument)
{
	struct listing *listing = argument;

	if (listing->members && !are_of_one_row(&listing->first, attribute))
		finish_row(listing);
	if (attribute->row != HWCNT_NO_ROW) {
		add_member(listing, attribute);
		return;
	}
	add_place(&listing->table, attribute);
	table_add(&listing->table, "%s.%s", attribute->group, attribute->name);
	table_add(&listing->table, "%s", attribute->text);
}

void list_setup(const struct hwcnt_snapshot *snapshot)
{
	struct listing listing = {
		.table = table_create((const char *[]){ "PORT", "ATTRIBUTE", "VALUE", NULL }),
	};

	hwcnt_snapshot_list_attributes(snapshot, add_attribute, &listing);
	finish_row(&listing);
	if (!listing.table.cells)
		warnx("nothing is known of the set-up of these devices");
	table_print(&listing.table);
}
