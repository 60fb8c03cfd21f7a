// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <ctype.h>

#include "base/file.h"
#include "name_map.h"
#include "util/byte_order_mark.h"

#define BLANKS " \t"
/* A subnet has under 50,000 LIDs, and this gives each a line of over 300 bytes. */
#define MAX_MIB 16
#define MAX_SIZE ((size_t)MAX_MIB << 20)

static int compare_guids(const void *first, const void *second)
{
	const struct mapped_name *a = first, *b = second;

	return (a->guid > b->guid) - (a->guid < b->guid);
}

/* Returns the name, which it ends in place, or NULL. */
static char *cut_name(char *text)
{
	char *end;

	if (*text == '"') {
		end = strchr(++text, '"');
	} else {
		end = text + strcspn(text, "#");
		while (end > text && strchr(BLANKS, end[-1]))
			end--;
	}
	if (!end || end == text)
		return NULL;
	*end = '\0';
	return text;
}

static int read_line(struct name_map *map, struct names *names, char *text, size_t line,
		     char *cause)
{
	struct mapped_name *entry;
	uint64_t guid;
	char *end;

	if (line == 1)
		text += byte_order_mark_length(text);
	text += strspn(text, BLANKS);
	if (!*text || *text == '#')
		return 0;
	errno = 0;
	guid = strtoull(text, &end, 16);
	if (errno || !isxdigit((unsigned char)*text) || !strchr(BLANKS "\"", *end))
		return FAIL(cause, -EINVAL, "line %zu does not start with a GUID", line);
	text = cut_name(end + strspn(end, BLANKS));
	if (!text)
		return FAIL(cause, -EINVAL, "line %zu lacks a name, or its closing quote", line);
	entry = APPEND(map->entries, map->count);
	if (entry)
		*entry = (struct mapped_name){ guid, line, names_add_text(names, text) };
	return entry && entry->name ? 0 : FAIL(cause, -ENOMEM, "out of memory");
}

static int sort(struct name_map *map, char *cause)
{
	if (map->count)
		qsort(map->entries, map->count, sizeof(*map->entries), compare_guids);
	for (size_t i = 1; i < map->count; i++) {
		const struct mapped_name *a = &map->entries[i - 1], *b = a + 1;

		if (a->guid == b->guid && a->name != b->name)
			return FAIL(cause, -EINVAL, "lines %zu and %zu give one GUID two names",
				    a->line, b->line);
	}
	return 0;
}

/* Returns the text with a NUL after it, which the caller frees. */
static int read_all(FILE *file, char **text, char *cause)
{
	size_t length;

	/* Only the pages that are written take memory. */
	*text = malloc(MAX_SIZE + 1);
	if (!*text)
		return FAIL(cause, -ENOMEM, "out of memory");
	length = fread(*text, 1, MAX_SIZE + 1, file);
	if (ferror(file))
		return FAIL(cause, -EIO, "%s", error_reason(errno));
	if (length > MAX_SIZE)
		return FAIL(cause, -EFBIG, "larger than %d MiB", MAX_MIB);
	if (memchr(*text, '\0', length))
		return FAIL(cause, -EINVAL, "it has NUL bytes, as UTF-16 does; save it as UTF-8");
	(*text)[length] = '\0';
	return 0;
}

/* Ends the line in place, at LF, CR LF or CR. Returns the next. */
static char *cut_line(char *line)
{
	char *end = line + strcspn(line, "\r\n"), *next = end;

	if (*next == '\r')
		next++;
	if (*next == '\n')
		next++;
	*end = '\0';
	return next;
}

int name_map_read(struct name_map *map, struct names *names, FILE *file, char *cause)
{
	struct name_map result = {};
	size_t number = 0;
	char *text, *next;
	int error = read_all(file, &text, cause);

	for (char *line = text; !error && *line; line = next) {
		next = cut_line(line);
		error = read_line(&result, names, line, ++number, cause);
	}
	free(text);
	error = error ?: sort(&result, cause);
	free(error ? result.entries : map->entries);
	if (!error)
		*map = result;
	return error;
}

const char *name_map_find(const struct name_map *map, uint64_t guid)
{
	const struct mapped_name key = { .guid = guid }, *entry = NULL;

	if (map->count)
		entry = bsearch(&key, map->entries, map->count, sizeof(key), compare_guids);
	return entry ? entry->name : NULL;
}
