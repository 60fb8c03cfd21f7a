// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <math.h>

#include "recording.h"

struct record record_new_row(struct scan *scan, struct setup *setup, enum attribute_group group)
{
	return (struct record){ scan, setup, setup_rows(setup, group) };
}

static void put(const struct record *record, enum attribute attribute, struct attribute_value value)
{
	value.attribute = attribute;
	value.row = record->row;
	if (record->row < MAX_ROWS && !setup_put(record->setup, value))
		record->scan->out_of_memory = true;
}

void record_text(const struct record *record, enum attribute attribute, const char *text)
{
	const char *kept = scan_keep_text(record->scan, text);

	if (kept)
		put(record, attribute, (struct attribute_value){ .text = kept });
}

void record_number(const struct record *record, enum attribute attribute, double number)
{
	if (isfinite(number))
		put(record, attribute, (struct attribute_value){ .number = number });
}

void record_count(const struct record *record, enum attribute attribute, uint64_t count)
{
	put(record, attribute, (struct attribute_value){ .count = count });
}

void record_flag(const struct record *record, enum attribute attribute, bool flag)
{
	put(record, attribute, (struct attribute_value){ .flag = flag });
}

void record_skipped(struct scan *scan, const char *what, const char *reason)
{
	struct setup *setup = &scan->snapshot->setup;
	const struct record added = record_new_row(scan, setup, GROUP_skipped);

	for (unsigned int row = 0; row < added.row; row++) {
		const char *known = setup_text(setup, ATTRIBUTE_skipped_what, row);

		if (known && !strcmp(known, what))
			return;
	}
	record_text(&added, ATTRIBUTE_skipped_what, what);
	record_text(&added, ATTRIBUTE_skipped_reason, reason);
}
