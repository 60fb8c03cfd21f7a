// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <fnmatch.h>
#include <net/if.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <ini.h>
#include <utlist.h>

#include <hwcnt/counters.h>

#include "common/output.h"
#include "config.h"
#include "reading/cc_settings.h"
#include "util/byte_order_mark.h"

#define MAX_LINES 10000
#define MAX_FAULTS 20
/* inih cuts a longer header short without a word. */
#define MAX_HEADER 48
#define MAX_DEVICE_NAME 63
#define NEITHER "this is neither a [header] nor KEY = VALUE"
#define QUOTES "\"'"
#define SPACE " \t\r\n"

static const char *const export_keys[EXPORT_KEYS] = {
	[EXPORT_LISTEN] = "listen",
	[EXPORT_TLS_CERT] = "tls_cert",
	[EXPORT_TLS_KEY] = "tls_key",
	[EXPORT_TLS_CLIENT_CA] = "tls_client_ca",
	[EXPORT_PASSWORD_FILE] = "password_file",
	[EXPORT_NODE_EXPORTER] = "node_exporter",
};

struct parser {
	FILE *file;
	const char *path;
	int line;
	int faults;
	bool is_between_lines;
	bool mentions_export;
	struct text header;
	struct section *sections;
	struct section *current; /* NULL before the first header, and under a wrong one */
};

__attribute__((format(printf, 2, 3))) static void fault(struct parser *parser, const char *format,
							...)
{
	struct text message;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message.chars, sizeof(message.chars), format, arguments);
	va_end(arguments);
	warnx("%s:%d: %s", parser->path, parser->line, text_printable(message.chars).chars);
	parser->faults++;
}

/* Drops the comment, and whatever inih would pass over in silence. */
static bool check_line(struct parser *parser, char *line, size_t length)
{
	const char *end = strchr(line, ']'), *carriage_return = strchr(line, '\r');
	const char *start = line;

	if (strlen(line) != length ||
	    (carriage_return && carriage_return[strspn(carriage_return, SPACE)])) {
		fault(parser, "this is not UTF-8 text with a line feed after each line");
		return false;
	}
	line[strcspn(line, "#;")] = '\0';
	parser->mentions_export |= strcasestr(line, "export") || strcasestr(line, "tls_") ||
				   strcasestr(line, "password");
	if (parser->line == 1)
		start += byte_order_mark_length(line);
	/* Pasted text brings no-break spaces, which would make a name that only looks right. */
	for (const char *byte = start; *byte; byte++) {
		if (!isascii(*byte)) {
			fault(parser,
			      "column %td has a character that is not ASCII, such as a no-break space",
			      byte - line + 1);
			*line = '\0';
			return true;
		}
	}
	if (end && end < line + strcspn(line, "=") && end[1 + strspn(end + 1, SPACE)])
		fault(parser, "only a comment may follow a header's first ']'");
	else if (start[strspn(start, SPACE)] && !(strchr(line, '[') ? end : strchr(line, '=')))
		fault(parser, NEITHER);
	return true;
}

/*
 * inih tells of a section only through its keys, and joins an indented line to the key before it.
 * An empty key after each line of the file makes up for both.
 */
static char *read_line(char *line, int size, void *argument)
{
	struct parser *parser = argument;
	int length = 0, byte = 0;
	bool is_comment = false;

	parser->is_between_lines = parser->line && !parser->is_between_lines;
	if (parser->is_between_lines)
		return memcpy(line, "=", sizeof("="));
	parser->line++;
	while (byte != '\n' && length < size - 2 && (byte = getc(parser->file)) != EOF) {
		if (!is_comment || byte == '\r' || !byte || line[length - 1] == '\r')
			line[length++] = (char)byte;
		is_comment |= byte == '#' || byte == ';';
	}
	line[length] = '\0';
	if (length && (parser->line > MAX_LINES || length == size - 2))
		fault(parser, "the limits are %d lines, and %d bytes before a line's comment",
		      MAX_LINES, size - 4);
	else if (length && parser->faults < MAX_FAULTS && check_line(parser, line, length))
		return line;
	return NULL;
}

static bool is_name(const char *name, size_t longest, const char *forbidden)
{
	return *name && strlen(name) <= longest && !strpbrk(name, forbidden) &&
	       strspn(name, ".") != strlen(name);
}

/* A card that has no RDMA device goes by this. */
static bool is_pci_address(const char *name)
{
	return !fnmatch("+([[:xdigit:]]):+([[:xdigit:]?*]):+([[:xdigit:]?*.])", name, FNM_EXTMATCH);
}

/* Takes off a pair of quotes that enclose all of @text. */
static struct text unquote(const char *text)
{
	size_t length = strlen(text);

	if (length < 2 || !strchr(QUOTES, *text) || strchr(text + 1, *text) != text + length - 1)
		return text_format("%s", text);
	return text_format("%.*s", (int)length - 2, text + 1);
}

static void open_section(struct parser *parser, const char *header)
{
	struct section section = { .line = parser->line }, *other;
	char kind[16], surplus;
	int words = sscanf(header, "%15s %63s %c", kind, section.name.chars, &surplus);

	parser->header = text_format("%s", header);
	parser->current = NULL;
	section.is_export = words == 1 && !strcasecmp(kind, "export");
	if (strlen(header) > MAX_HEADER ||
	    (!section.is_export && (words != 2 || (strcasecmp(kind, "interface") != 0 &&
						   strcasecmp(kind, "device") != 0)))) {
		fault(parser,
		      "[%s] is not [interface NAME], [device GLOB] or [export], in up to %d bytes",
		      header, MAX_HEADER);
		return;
	}
	section.name = unquote(section.name.chars);
	section.is_interface = !strcasecmp(kind, "interface");
	if (!section.is_export && (section.is_interface || !is_pci_address(section.name.chars)) &&
	    !is_name(section.name.chars, section.is_interface ? IF_NAMESIZE - 1 : MAX_HEADER,
		     section.is_interface ? "/:*?,[\"'" : ":,[\"'")) {
		fault(parser, "'%s' cannot be the name of %s", section.name.chars,
		      section.is_interface ? "an interface" : "a device");
		return;
	}
	DL_FOREACH(parser->sections, other)
		if (other->is_interface == section.is_interface &&
		    !(section.is_interface ? strcmp : strcasecmp)(other->name.chars,
								  section.name.chars))
			fault(parser, "[%s] is on line %d too", header, other->line);
	section.parameters = must(calloc(count_parameters(), sizeof(*section.parameters)));
	section.parameter_lines =
		must(calloc(count_parameters(), sizeof(*section.parameter_lines)));
	parser->current = memcpy(must(malloc(sizeof(section))), &section, sizeof(section));
	DL_APPEND(parser->sections, parser->current);
}

static bool claim(struct parser *parser, const char *key, int *line)
{
	if (*line) {
		fault(parser, "%s is on line %d too", key, *line);
		return false;
	}
	*line = parser->line;
	return true;
}

static void set_device(struct parser *parser, const char *name)
{
	const struct section *other;

	if (!parser->current->is_interface)
		fault(parser, "device belongs under [interface NAME]");
	else if (!is_name(name, MAX_DEVICE_NAME, "/%\"'," SPACE))
		fault(parser, "'%s' cannot be the name of a device", name);
	DL_FOREACH(parser->sections, other)
		if (other->device_line && *name && !strcmp(other->device.chars, name))
			fault(parser, "the device %s is on line %d too", name, other->device_line);
	parser->current->device = text_format("%s", name);
}

static void set_rdma_cm(struct parser *parser, const char *value)
{
	parser->current->rdma_cm = !strcasecmp(value, "on");
	if (!parser->current->is_interface)
		fault(parser, "rdma_cm belongs under [interface NAME]");
	else if (!parser->current->rdma_cm && strcasecmp(value, "off") != 0)
		fault(parser, "rdma_cm: '%s' is neither on nor off", value);
}

static void set_counter_sets(struct parser *parser, const char *value)
{
	parser->current->has_process_sets = !strcasecmp(value, "process");
	if (parser->current->is_interface)
		fault(parser, "counter_sets belongs under [device GLOB]");
	else if (!parser->current->has_process_sets && strcasecmp(value, "off") != 0)
		fault(parser, "counter_sets: '%s' is neither process nor off", value);
}

static bool is_own_optional(const char *name)
{
	for (int counter = 0; counter < HWCNT_COUNTERS; counter++)
		if (hwcnt_counter_info[counter].kind == HWCNT_OPTIONAL &&
		    !strcmp(hwcnt_counter_info[counter].name, name))
			return true;
	return false;
}

static void set_optional(struct parser *parser, struct text list)
{
	char *rest = list.chars, *name;
	size_t count = 0;

	for (char *letter = rest; *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);
	while ((name = strtok_r(rest, "," QUOTES SPACE, &rest))) {
		if (parser->current->is_interface && !is_own_optional(name))
			fault(parser, "a hwcnt device has no optional counter '%s'", name);
		else if (count == CONFIG_MAX_OPTIONAL)
			fault(parser, "'%s' is one more than %d counters", name,
			      CONFIG_MAX_OPTIONAL);
		else
			parser->current->optional[count++] = must(strdup(name));
	}
}

/* Returns false if @key is none of the policy's. */
static bool set_policy_key(struct parser *parser, const char *key, const char *value)
{
	struct hwcnt_policy *trial = must(hwcnt_policy_new());
	char cause[HWCNT_CAUSE_SIZE];
	int error = hwcnt_policy_set(trial, "*", key, value, cause);
	struct policy_key *entry;

	hwcnt_policy_free(trial);
	if (error == -ENOENT)
		return false;
	if (parser->current->is_interface)
		fault(parser, "%s belongs under [device GLOB]", key);
	else if (error)
		fault(parser, "%s", cause);
	if (parser->current->is_interface || error)
		return true;
	DL_FOREACH(parser->current->policy_keys, entry)
		if (!strcasecmp(entry->key, key))
			claim(parser, key, &entry->line);
	entry = must(malloc(sizeof(*entry)));
	*entry = (struct policy_key){ .key = must(strdup(key)),
				      .value = must(strdup(value)),
				      .line = parser->line };
	for (char *letter = entry->key; *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);
	DL_APPEND(parser->current->policy_keys, entry);
	return true;
}

static void set_parameter(struct parser *parser, const char *key, const char *value)
{
	const struct hwcnt_cc_parameter *parameter;
	size_t index = 0;

	while ((parameter = hwcnt_cc_parameter_get(index)) && strcasecmp(parameter->name, key) != 0)
		index++;
	if (!parameter)
		fault(parser,
		      "unknown key '%s'; see hwcnt.conf(5), 'hwcnt cc params' and 'hwcnt check --kinds'",
		      key);
	else if (claim(parser, key, &parser->current->parameter_lines[index]) &&
		 (!parse_value(parameter, value, &parser->current->parameters[index]) ||
		  parser->current->parameters[index] < parameter->minimum ||
		  parser->current->parameters[index] > parameter->maximum))
		fault(parser, "%s: '%s' is not %sa whole number from %u to %u (%s)",
		      parameter->name, value, parameter->is_switch ? "on, off or " : "",
		      parameter->minimum, parameter->maximum, parameter->unit);
}

static int find_export_key(const char *key)
{
	int index = 0;

	while (index < EXPORT_KEYS && strcasecmp(export_keys[index], key) != 0)
		index++;
	return index;
}

static void set_export_key(struct parser *parser, const char *key, const char *value)
{
	int index = find_export_key(key);

	if (index == EXPORT_KEYS)
		fault(parser, "[export] has no key '%s'; see hwcnt.conf(5)", key);
	else if (!parser->current->is_export)
		fault(parser, "%s belongs under [export]", key);
	else if (!*value)
		fault(parser, "%s has no value", key);
	else if (index == EXPORT_NODE_EXPORTER && strcasecmp(value, "on") != 0 &&
		 strcasecmp(value, "off") != 0)
		fault(parser, "%s: '%s' is neither on nor off", key, value);
	else if (index >= EXPORT_TLS_CERT && index <= EXPORT_PASSWORD_FILE && *value != '/')
		fault(parser, "%s: '%s' is not a path that starts with '/'", key, value);
	else if (claim(parser, key, &parser->current->export_lines[index]))
		parser->current->export_values[index] = must(strdup(value));
}

static int take_key(void *argument, const char *header, const char *key, const char *typed)
{
	struct parser *parser = argument;
	struct section *section = parser->current;
	const struct text unquoted = unquote(typed);
	const char *value = unquoted.chars;

	if (parser->is_between_lines) {
		if (strcmp(header, parser->header.chars) != 0)
			open_section(parser, header);
	} else if (!section) {
		if (!*header)
			fault(parser, "'%s' comes before any [interface NAME] or [device GLOB]",
			      key);
	} else if (section->is_export || find_export_key(key) < EXPORT_KEYS) {
		set_export_key(parser, key, value);
	} else if (!strcasecmp(key, "device")) {
		if (claim(parser, key, &section->device_line))
			set_device(parser, value);
	} else if (!strcasecmp(key, "rdma_cm")) {
		if (claim(parser, key, &section->rdma_cm_line))
			set_rdma_cm(parser, value);
	} else if (!strcasecmp(key, "optional_counters")) {
		if (claim(parser, key, &section->optional_line))
			set_optional(parser, text_format("%s", value));
	} else if (!strcasecmp(key, "counter_sets")) {
		if (claim(parser, key, &section->sets_line))
			set_counter_sets(parser, value);
	} else if (!strcasecmp(key, "preset")) {
		if (claim(parser, key, &section->preset_line) &&
		    !find_preset(value, &section->preset))
			fault(parser, "preset: '%s' is none of " PRESET_NAMES, value);
	} else if (!set_policy_key(parser, key, value)) {
		set_parameter(parser, key, value);
	}
	return true;
}

bool config_read_partly(FILE *file, const char *path, struct section **sections,
			bool *may_have_export)
{
	struct parser parser = { .file = file, .path = path };
	int wrong_line = ini_parse_stream(read_line, &parser, take_key, &parser);

	if (ferror(file)) {
		warn("%s", path);
		parser.faults++;
	}
	if (wrong_line && !parser.faults) {
		parser.line = (wrong_line + 1) / 2;
		fault(&parser, NEITHER);
	}
	*sections = parser.sections;
	*may_have_export = parser.mentions_export || !feof(file);
	return !parser.faults;
}

bool config_read(FILE *file, const char *path, struct section **sections)
{
	bool may_have_export;

	if (config_read_partly(file, path, sections, &may_have_export))
		return true;
	config_free(*sections);
	*sections = NULL;
	return false;
}

void config_fill_policy(const struct section *sections, struct hwcnt_policy *policy)
{
	const struct policy_key *entry;
	const struct section *section;
	char cause[HWCNT_CAUSE_SIZE];

	DL_FOREACH(sections, section)
		DL_FOREACH(section->policy_keys, entry)
			if (hwcnt_policy_set(policy, section->name.chars, entry->key, entry->value,
					     cause))
				errx(EXIT_FAILURE, "%s", cause);
}

void config_print(const struct section *sections)
{
	const struct policy_key *entry;
	const struct section *section;

	DL_FOREACH(sections, section) {
		if (section->is_export)
			puts("[export]");
		else
			printf("[%s %s]\n", section->is_interface ? "interface" : "device",
			       text_printable(section->name.chars).chars);
		for (int key = 0; key < EXPORT_KEYS; key++)
			if (section->export_values[key])
				printf("%s = %s\n", export_keys[key],
				       text_printable(section->export_values[key]).chars);
		if (section->device_line)
			printf("device = %s\n", text_printable(section->device.chars).chars);
		if (section->rdma_cm_line)
			printf("rdma_cm = %s\n", section->rdma_cm ? "on" : "off");
		if (section->optional_line) {
			fputs("optional_counters =", stdout);
			for (char *const *name = section->optional; *name; name++)
				printf(" %s%s", text_printable(*name).chars, name[1] ? "," : "");
			putchar('\n');
		}
		if (section->sets_line)
			printf("counter_sets = %s\n",
			       section->has_process_sets ? "process" : "off");
		if (section->preset_line)
			printf("preset = %s\n", hwcnt_cc_preset_get(section->preset));
		for (size_t i = 0; hwcnt_cc_parameter_get(i); i++)
			if (section->parameter_lines[i])
				printf("%s = %ju\n", hwcnt_cc_parameter_get(i)->name,
				       (uintmax_t)section->parameters[i]);
		DL_FOREACH(section->policy_keys, entry)
			printf("%s = %s\n", entry->key, entry->value);
	}
}

void config_free(struct section *sections)
{
	struct policy_key *entry, *next_entry;
	struct section *section, *next;

	DL_FOREACH_SAFE(sections, section, next) {
		for (char **name = section->optional; *name; name++)
			free(*name);
		DL_FOREACH_SAFE(section->policy_keys, entry, next_entry) {
			free(entry->key);
			free(entry->value);
			free(entry);
		}
		for (int key = 0; key < EXPORT_KEYS; key++)
			free(section->export_values[key]);
		free(section->parameters);
		free(section->parameter_lines);
		free(section);
	}
}
