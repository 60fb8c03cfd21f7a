// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <limits.h>

#include "aer.h"
#include "base/file.h"
#include "pci.h"
#include "recording.h"

/* Each file has a line for each type of error, and then the total. */
static const struct aer_file {
	const char *name;
	enum attribute total;
	enum attribute harmless; /* the type that software causes on a sound link */
	const char *harmless_glob;
} files[] = {
	{ "aer_dev_correctable", ATTRIBUTE_aer_correctable, ATTRIBUTE_aer_advisory,
	  "@(NonFatalErr|Advisory Non-Fatal)" },
	{ "aer_dev_nonfatal", ATTRIBUTE_aer_nonfatal, ATTRIBUTE_aer_unsupported,
	  "@(UnsupReq|Unsupported Request)" },
	{ "aer_dev_fatal", .total = ATTRIBUTE_aer_fatal },
};

static void read_line(const struct record *record, const struct aer_file *file, char *line)
{
	char *space = strrchr(line, ' ');
	uint64_t count;

	if (!space || !parse_decimal(space, &count))
		return;
	*space = '\0';
	if (starts_with(line, "TOTAL_ERR_"))
		record_count(record, file->total, count);
	else if (count && file->harmless_glob && extended_glob_matches(file->harmless_glob, line))
		record_count(record, file->harmless, count);
}

static void read_function(struct scan *scan, const char *function)
{
	const struct record record = record_new_row(scan, &scan->device->setup, GROUP_aer);
	/* A copy of sysfs that has no links does not tell the card's address. */
	const char *name =
		pci_is_address(basename(function)) ? basename(function) : scan->device->name;
	char path[PATH_MAX + NAME_MAX], text[2048];

	FOR_EACH(file, files, ARRAY_SIZE(files)) {
		char *rest = text;

		snprintf(path, sizeof(path), "%s/%s", function, file->name);
		if (!read_file_start(path, text, sizeof(text)))
			continue;
		record_text(&record, ATTRIBUTE_aer_address, name);
		while (rest)
			read_line(&record, file, strsep(&rest, "\r\n"));
	}
}

void aer_read(struct scan *scan, const char *function)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s", function);
	do
		read_function(scan, path);
	while (pci_go_to_parent(path));
}
