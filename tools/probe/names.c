// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <arpa/inet.h>
#include <err.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <uthash.h>

#include "common/exit_status.h"
#include "common/output.h"
#include "common/text.h"
#include "names.h"
#include "util/byte_order_mark.h"

/* A spreadsheet saves its columns with commas or semicolons. */
#define SEPARATORS " \t,;"
#define NO_BREAK_SPACE "\xc2\xa0"
#define LONGEST_NAME 100

struct router_name {
	struct in6_addr address;
	char name[LONGEST_NAME + 1];
	UT_hash_handle hh;
};

/* An interface's address is often written with the length of its prefix, or with its zone. */
static bool parse_address(const char *word, struct in6_addr *address)
{
	struct text bare = text_format("%.*s", (int)strcspn(word, "/%"), word);

	return inet_pton(AF_INET6, bare.chars, address) == 1 ||
	       inet_pton(AF_INET6, text_format("::ffff:%s", bare.chars).chars, address) == 1;
}

/* Returns NULL at the end of the line, and at a comment. */
static char *next_word(char **rest)
{
	char *word = *rest + strspn(*rest, SEPARATORS), *end;

	if (!*word || *word == '#')
		return NULL;
	if (*word == '"')
		end = strchrnul(++word, '"');
	else
		end = word + strcspn(word, SEPARATORS "#");
	*rest = *end && *end != '#' ? end + 1 : end;
	*end = '\0';
	return word;
}

static bool is_utf8(const char *name)
{
	iconv_t converter = iconv_open("WCHAR_T", "UTF-8");
	wchar_t wide[LONGEST_NAME];
	char *from = (char *)name, *to = (char *)wide;
	size_t left = strlen(name), room = sizeof(wide);

	iconv(converter, &from, &left, &to, &room);
	iconv_close(converter);
	return !left;
}

static const char *find_fault_of_name(const char *name)
{
	if (!name || !*name)
		return "has no name after it";
	if (strlen(name) > LONGEST_NAME)
		return "has a name of more than 100 bytes";
	if (!is_utf8(name))
		return "has a name that is not UTF-8";
	for (; *name; name++)
		if (control_length(name))
			return "has a name with a control character";
	return NULL;
}

static void add_line(struct router_name **names, char *line, const char *place)
{
	bool may_be_heading = !*names && !strpbrk(line, "0123456789:");
	const char *word = next_word(&line), *name = next_word(&line), *fault;
	struct router_name *entry;
	struct in6_addr address;

	if (!word || may_be_heading)
		return;
	if (parse_address(word, &address))
		fault = find_fault_of_name(name);
	else
		fault = "is no IP address; a line is 'ADDRESS NAME'";
	if (fault)
		errx(EXIT_USAGE, "%s: '%s' %s", place, text_printable(word).chars, fault);

	/* As in /etc/hosts, the first line of an address counts. */
	HASH_FIND(hh, *names, &address, sizeof(address), entry);
	if (entry)
		return;
	entry = must(calloc(1, sizeof(*entry)));
	entry->address = address;
	snprintf(entry->name, sizeof(entry->name), "%s", name);
	HASH_ADD(hh, *names, address, sizeof(address), entry);
}

static char *read_text(const char *path, const char *label)
{
	FILE *file = fopen(path, "re");
	char *text = NULL;
	size_t room;
	ssize_t size;

	if (!file)
		err(EXIT_USAGE, "%s", label);
	size = getdelim(&text, &room, '\0', file);
	if (ferror(file))
		err(EXIT_USAGE, "%s", label);
	if (size <= 0)
		errx(EXIT_USAGE, "%s: it is empty", label);
	if (!text[size - 1])
		errx(EXIT_USAGE, "%s: it is UTF-16, or no text; save it as UTF-8", label);
	fclose(file);
	for (char *space = text; (space = strstr(space, NO_BREAK_SPACE));)
		memset(space, ' ', strlen(NO_BREAK_SPACE));
	return text;
}

struct router_name *names_load(const char *path)
{
	const struct text label = text_format("--names %s", text_printable(path).chars);
	char *text = read_text(path, label.chars);
	struct router_name *names = NULL;
	size_t number = 1;

	for (char *line = text, *next; *line; line = next, number++) {
		char *end = line + strcspn(line, "\r\n");

		next = *end ? end + 1 : end;
		if (*end == '\r' && *next == '\n')
			next++;
		*end = '\0';
		add_line(&names, line + byte_order_mark_length(line),
			 text_format("%s, line %zu", label.chars, number).chars);
	}
	free(text);
	if (!names)
		errx(EXIT_USAGE, "%s: it has no line 'ADDRESS NAME'", label.chars);
	return names;
}

const char *names_find(const char *address, void *names)
{
	struct router_name *all = names, *entry = NULL;
	struct in6_addr key;

	if (parse_address(address, &key))
		HASH_FIND(hh, all, &key, sizeof(key), entry);
	return entry ? entry->name : NULL;
}

void names_free(struct router_name *names)
{
	struct router_name *entry = names, *next;

	HASH_CLEAR(hh, names);
	for (; entry; entry = next) {
		next = entry->hh.next;
		free(entry);
	}
}
