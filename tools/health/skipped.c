// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "skipped.h"

static void add_member(const struct hwcnt_attribute *attribute, void *list)
{
	json_object *row;

	if (strcmp(attribute->group, "skipped") != 0)
		return;
	while (json_object_array_length(list) <= attribute->row)
		json_add_object(list, NULL);
	row = json_object_array_get_idx(list, attribute->row);
	json_add_text(row, attribute->name, attribute->text);
}

void json_add_skipped(json_object *document, const struct hwcnt_snapshot *snapshot)
{
	hwcnt_snapshot_list_attributes(snapshot, add_member, json_add_array(document, "skipped"));
}

/* Each row has "what", and then "reason". */
static void print_member(const struct hwcnt_attribute *attribute, void *unused)
{
	if (strcmp(attribute->group, "skipped") != 0)
		return;
	if (!strcmp(attribute->name, "what"))
		printf("skipped   %s: ", attribute->text);
	else
		puts(attribute->text);
}

void print_skipped(const struct hwcnt_snapshot *snapshot)
{
	hwcnt_snapshot_list_attributes(snapshot, print_member, NULL);
}
