// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Lists of hosts, such as "gpu[01-16,20],login1". */
#include <ctype.h>

#include <hwcnt.h>

#include "base/util.h"
#include "util/byte_order_mark.h"

#define DIGITS "0123456789"
#define SEPARATORS ", \t\r\n"
#define MAX_DIGITS 18
#define NAME_SIZE 256

struct expansion {
	char **names;
	size_t count;
	char name[NAME_SIZE];
	char *cause;
};

static int refuse(struct expansion *expansion, const char *reason, const char *where)
{
	snprintf(expansion->cause, HWCNT_CAUSE_SIZE, "%s, at '%.40s'", reason, where);
	return -EINVAL;
}

static int add_name(struct expansion *expansion, size_t length)
{
	char **slot;

	if (expansion->count == HWCNT_MAX_HOSTS) {
		snprintf(expansion->cause, HWCNT_CAUSE_SIZE, "more than %d hosts", HWCNT_MAX_HOSTS);
		return -E2BIG;
	}
	slot = APPEND(expansion->names, expansion->count);
	if (slot)
		*slot = strndup(expansion->name, length);
	return slot && *slot ? 0 : -ENOMEM;
}

struct range {
	unsigned long long first;
	unsigned long long last;
	unsigned long long step;
	int width;
};

static bool read_number(const char **text, unsigned long long *number)
{
	size_t digits = strspn(*text, DIGITS);

	*number = strtoull(*text, NULL, 10);
	*text += digits;
	return digits && digits <= MAX_DIGITS;
}

static bool skip(const char **text, char character)
{
	if (**text != character)
		return false;
	++*text;
	return true;
}

/* Such as "7", "01-16", or ClusterShell's "2-8/2". */
static bool read_range(const char **text, struct range *range)
{
	*text += strspn(*text, " ");
	*range = (struct range){ .step = 1, .width = (int)strspn(*text, DIGITS) };
	if (!read_number(text, &range->first))
		return false;
	range->last = range->first;
	if (skip(text, '-') && !read_number(text, &range->last))
		return false;
	if (skip(text, '/') && !read_number(text, &range->step))
		return false;
	return range->step && range->first <= range->last && (**text == ',' || **text == ']');
}

/* A name goes into a launcher's command line, so it is never an option nor shell syntax. */
static bool is_name_character(char character, size_t position)
{
	if (character == '-')
		return position;
	return isalnum((unsigned char)character) || (character && strchr("._:@", character));
}

/* The name has @length characters so far. Each bracket adds one or more, which bounds the depth. */
// NOLINTNEXTLINE(misc-no-recursion)
static int expand_rest(struct expansion *expansion, const char *text, size_t length,
		       const char **end)
{
	const char *bracket, *close;
	struct range range;
	int error = 0;

	for (; is_name_character(*text, length) && length + MAX_DIGITS + 1 < NAME_SIZE; text++)
		expansion->name[length++] = *text;
	*end = text;
	if (length + MAX_DIGITS + 1 >= NAME_SIZE)
		return refuse(expansion, "a name is too long", text);
	if (!*text || strchr(SEPARATORS, *text))
		return add_name(expansion, length);
	if (*text != '[')
		return refuse(expansion, "not a host's name", text);
	bracket = text;
	close = strchr(text, ']');
	if (!close)
		return refuse(expansion, "a bracket is not closed", bracket);
	while (!error && text++ < close) {
		if (!read_range(&text, &range))
			return refuse(expansion, "not a rising range, such as [01-16]", bracket);
		for (unsigned long long i = range.first; !error && i <= range.last;
		     i += range.step) {
			int digits = snprintf(expansion->name + length, NAME_SIZE - length,
					      "%0*llu", range.width, i);

			error = expand_rest(expansion, close + 1, length + digits, end);
		}
	}
	return error;
}

static int compare_names(const void *a, const void *b)
{
	return strverscmp(*(char *const *)a, *(char *const *)b);
}

/* The pointers come first in the block, and then the texts. */
static char **pack(char **names, size_t count)
{
	size_t size = (count + 1) * sizeof(*names), kept = 0;
	char **block, *text;

	qsort(names, count, sizeof(*names), compare_names);
	for (size_t i = 0; i < count; i++)
		size += strlen(names[i]) + 1;
	block = calloc(1, size);
	if (!block)
		return NULL;
	text = (char *)(block + count + 1);
	for (size_t i = 0; i < count; i++) {
		if (i && !strcmp(names[i - 1], names[i]))
			continue;
		block[kept++] = text;
		text = stpcpy(text, names[i]) + 1;
	}
	return block;
}

int hwcnt_hosts_expand(const char *list, char ***names, char cause[HWCNT_CAUSE_SIZE])
{
	struct expansion expansion = { .cause = cause };
	int error = 0;

	list += byte_order_mark_length(list);
	while (!error && *(list += strspn(list, SEPARATORS)))
		error = expand_rest(&expansion, list, 0, &list);
	if (!error && !expansion.count) {
		snprintf(cause, HWCNT_CAUSE_SIZE, "the list of hosts is empty");
		error = -EINVAL;
	}
	if (!error) {
		*names = pack(expansion.names, expansion.count);
		error = *names ? 0 : -ENOMEM;
	}
	if (error == -ENOMEM)
		snprintf(cause, HWCNT_CAUSE_SIZE, "out of memory");
	for (size_t i = 0; i < expansion.count; i++)
		free(expansion.names[i]);
	free(expansion.names);
	return error;
}

/* A name, split at the last number before its domain. */
struct numbered {
	const char *name;
	int prefix; /* its length */
	int digits; /* or 0 if there is no number */
	unsigned long long number;
};

static struct numbered split(const char *name)
{
	int end = (int)strcspn(name, "."), start;

	while (end && !isdigit((unsigned char)name[end - 1]))
		end--;
	for (start = end; start && isdigit((unsigned char)name[start - 1]);)
		start--;
	if (start == end || end - start > MAX_DIGITS)
		return (struct numbered){ name, (int)strlen(name), 0, 0 };
	return (struct numbered){ name, start, end - start, strtoull(name + start, NULL, 10) };
}

static const char *suffix_of(const struct numbered *host)
{
	return host->name + host->prefix + host->digits;
}

static int compare_patterns(const struct numbered *a, const struct numbered *b)
{
	int order = strncmp(a->name, b->name, a->prefix < b->prefix ? a->prefix : b->prefix);

	if (order || a->prefix != b->prefix)
		return order ? order : a->prefix - b->prefix;
	if (!a->digits != !b->digits)
		return a->digits - b->digits;
	return strcmp(suffix_of(a), suffix_of(b));
}

static int compare_numbered(const void *first, const void *second)
{
	const struct numbered *a = first, *b = second;
	int order = compare_patterns(a, b);

	if (order || a->digits != b->digits)
		return order ? order : a->digits - b->digits;
	return (a->number > b->number) - (a->number < b->number);
}

/* A range pads its numbers to the width of its first, so 9-10 is one, and 9-010 is not. */
static bool continues(const struct numbered *first, const struct numbered *next)
{
	return next->number == next[-1].number + 1 &&
	       (next->digits == first->digits || next->name[next->prefix] != '0');
}

static void write_pattern(const struct numbered *first, const struct numbered *end, FILE *out)
{
	if (first + 1 == end) {
		fputs(first->name, out);
		return;
	}
	fprintf(out, "%.*s[", first->prefix, first->name);
	for (const struct numbered *start = first, *next; start < end; start = next) {
		for (next = start + 1; next < end && continues(start, next);)
			next++;
		fprintf(out, "%s%0*llu", start > first ? "," : "", start->digits, start->number);
		if (next > start + 1)
			fprintf(out, "-%0*llu", start->digits, next[-1].number);
	}
	fprintf(out, "]%s", suffix_of(first));
}

static size_t sort_distinct(struct numbered *hosts, size_t count)
{
	size_t kept = 0;

	qsort(hosts, count, sizeof(*hosts), compare_numbered);
	for (size_t i = 0; i < count; i++)
		if (!kept || compare_numbered(&hosts[kept - 1], &hosts[i]))
			hosts[kept++] = hosts[i];
	return kept;
}

char *hwcnt_hosts_fold(const char *const *names)
{
	struct numbered *hosts;
	size_t count = 0, size;
	char *list = NULL;
	FILE *out;

	while (names[count])
		count++;
	hosts = calloc(count + 1, sizeof(*hosts));
	out = hosts ? open_memstream(&list, &size) : NULL;
	if (!out) {
		free(hosts);
		return NULL;
	}
	for (size_t i = 0; i < count; i++)
		hosts[i] = split(names[i]);
	count = sort_distinct(hosts, count);
	for (size_t start = 0, end; start < count; start = end) {
		for (end = start + 1; end < count && !compare_patterns(&hosts[start], &hosts[end]);)
			end++;
		if (start)
			putc(',', out);
		write_pattern(&hosts[start], &hosts[end], out);
	}
	free(hosts);
	if (!fclose(out))
		return list;
	free(list);
	return NULL;
}
