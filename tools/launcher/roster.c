// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <ctype.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "common/exit_status.h"
#include "common/output.h"
#include "common/text.h"
#include "roster.h"

struct roster_entry {
	const char *name;
	size_t host;
};

static int compare(const void *left, const void *right)
{
	const struct roster_entry *a = left, *b = right;

	return strcasecmp(a->name, b->name);
}

static bool is_safe(const char *name)
{
	if (!*name || *name == '-')
		return false;
	for (; *name; name++)
		if (!isascii(*name) || (!isalnum(*name) && !strchr("-_.:", *name)))
			return false;
	return true;
}

struct roster roster_create(const char *const *hosts, size_t count)
{
	struct roster roster = { .count = count };

	for (size_t i = 0; i < count; i++)
		if (!is_safe(hosts[i]))
			errx(EXIT_USAGE, "--hosts: '%s' is no host name",
			     text_printable(hosts[i]).chars);
	roster.entries = must(calloc(count + 1, sizeof(*roster.entries)));
	for (size_t i = 0; i < count; i++)
		roster.entries[i] = (struct roster_entry){ hosts[i], i };
	qsort(roster.entries, count, sizeof(*roster.entries), compare);
	return roster;
}

void roster_finish(struct roster *roster)
{
	free(roster->entries);
}

size_t roster_find(const struct roster *roster, const char *name)
{
	const struct roster_entry key = { .name = name };
	const struct roster_entry *entry =
		bsearch(&key, roster->entries, roster->count, sizeof(key), compare);

	return entry ? entry->host : NO_HOST;
}

/* The first entry that does not sort before @name. */
static size_t lower_bound(const struct roster *roster, const char *name)
{
	size_t low = 0, high = roster->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (strcasecmp(roster->entries[middle].name, name) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool starts_with(const struct roster *roster, size_t index, const char *start)
{
	return index < roster->count &&
	       !strncasecmp(roster->entries[index].name, start, strlen(start));
}

size_t roster_find_by_short_name(const struct roster *roster, const char *name)
{
	const char *dot = strchr(name, '.');
	struct text start = text_format("%s.", name);
	size_t first;

	if (dot)
		return roster_find(roster, text_format("%.*s", (int)(dot - name), name).chars);
	first = lower_bound(roster, start.chars);
	if (!starts_with(roster, first, start.chars) || starts_with(roster, first + 1, start.chars))
		return NO_HOST;
	return roster->entries[first].host;
}

size_t roster_find_label(const struct roster *roster, const char *line, const char **rest)
{
	for (const char *end; (end = strstr(line, ": ")); line = end + 2) {
		size_t host;

		line += strspn(line, " ");
		host = roster_find(roster, text_format("%.*s", (int)(end - line), line).chars);
		if (host != NO_HOST) {
			*rest = end + 2;
			return host;
		}
	}
	return NO_HOST;
}
