// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* hwcnt explain: what a counter, a kind of finding or an error of verbs means. */
#include <err.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include <hwcnt/counters.h>

#include "commands.h"
#include "common/array_size.h"
#include "common/output.h"
#include "completions.h"
#include "reading/reading.h"
#include "reading/scope.h"

#define BLANKS " \t\r\n"

static const char usage[] =
	"Usage: hwcnt explain [--json] [COUNTER | KIND | STATUS]...\n"
	"       hwcnt explain [--json] 'LINE' | -\n"
	"\n"
	"Says what a counter means, and which of each driver's counters it comes from. COUNTER is\n"
	"a common name, a raw name or a glob. With none, lists the common names.\n"
	"KIND is a kind of finding, such as port_down; 'hwcnt check --kinds' lists those.\n"
	"STATUS is that of a work completion, such as 12 or IBV_WC_RETRY_EXC_ERR.\n"
	"LINE is an error line of NCCL, RCCL, UCX or perftest. '-' reads a log from standard input.\n"
	"\n" JSON_USAGE;

static const char *const groups[] = {
	[HWCNT_GROUP_TRAFFIC] = "traffic",
	[HWCNT_GROUP_CONGESTION] = "congestion",
	[HWCNT_GROUP_TRANSPORT_ERRORS] = "transport errors",
	[HWCNT_GROUP_LINK_ERRORS] = "link errors",
	[HWCNT_GROUP_RESOURCES] = "resources",
	[HWCNT_GROUP_SIGNS] = "signs",
};

/* A newer library may have more groups. */
static const char *group_of(const struct hwcnt_definition *definition)
{
	return definition->group < ARRAY_SIZE(groups) ? groups[definition->group] : "other";
}

static const char *kind_of(const struct hwcnt_definition *definition)
{
	return definition->is_gauge ? "gauge" : "counter";
}

static void list_definitions(void)
{
	struct table table =
		table_create((const char *[]){ "COUNTER", "UNIT", "GROUP", "MEANING", NULL });
	const struct hwcnt_definition *definition;

	for (size_t i = 0; (definition = hwcnt_definition_get(i)); i++) {
		table_add(&table, "%s", definition->name);
		table_add(&table, "%s", definition->unit);
		table_add(&table, "%s", group_of(definition));
		table_add(&table, "%s", definition->description);
	}
	table_print(&table);
}

static void print_definition(const struct hwcnt_definition *definition)
{
	struct table table = table_create((const char *[]){ "DRIVER", "SOURCE", NULL });
	const struct hwcnt_source *source;

	printf("%s: %s\nA %s of %s, in the group '%s'. The first source that a port has is used.\n\n",
	       definition->name, definition->description, kind_of(definition), definition->unit,
	       group_of(definition));
	for (size_t i = 0; (source = hwcnt_definition_get_source(definition, i)); i++) {
		table_add(&table, "%s", source->driver ? source->driver : "any");
		table_add(&table, "%s%s%s%s%s", source->raw, source->plus ? " + " : "",
			  source->plus ? source->plus : "",
			  source->scale > 1 ? text_format(" x %u", source->scale).chars : "",
			  source->is_approximate ? " (approximate)" : "");
	}
	table_print(&table);
}

static void add_definition(json_object *list, const struct hwcnt_definition *definition)
{
	json_object *object = json_add_object(list, NULL), *sources;
	const struct hwcnt_source *source;

	json_add_text(object, "name", definition->name);
	json_add_text(object, "unit", definition->unit);
	json_add_text(object, "description", definition->description);
	json_add_text(object, "kind", kind_of(definition));
	json_add_text(object, "group", group_of(definition));
	sources = json_add_array(object, "sources");
	for (size_t i = 0; (source = hwcnt_definition_get_source(definition, i)); i++) {
		json_object *entry = json_add_object(sources, NULL);
		json_object *terms = json_add_array(entry, "raw");

		json_add_text(entry, "driver", source->driver ? source->driver : "any");
		json_add_text(terms, NULL, source->raw);
		if (source->plus)
			json_add_text(terms, NULL, source->plus);
		json_add_number(entry, "scale", source->scale);
		json_add(entry, "approximate", json_object_new_boolean(source->is_approximate));
	}
}

static bool definition_matches(const char *glob, const struct hwcnt_definition *definition)
{
	const struct hwcnt_source *source;

	if (!fnmatch(glob, definition->name, 0))
		return true;
	for (size_t i = 0; (source = hwcnt_definition_get_source(definition, i)); i++)
		if (name_matches(glob, source->raw) ||
		    (source->plus && name_matches(glob, source->plus)))
			return true;
	return false;
}

/* @document is NULL for text. Each returns how many names @glob matched. */

static size_t explain_definitions(const char *glob, json_object *document)
{
	const struct hwcnt_definition *definition;
	size_t count = 0;

	for (size_t i = 0; (definition = hwcnt_definition_get(i)); i++) {
		if (!definition_matches(glob, definition))
			continue;
		count++;
		if (document) {
			add_definition(json_object_object_get(document, "counters"), definition);
			continue;
		}
		print_definition(definition);
		putchar('\n');
	}
	return count;
}

static size_t explain_own_counters(const char *glob, json_object *document)
{
	size_t count = 0;

	for (int i = 0; i < HWCNT_COUNTERS; i++) {
		const struct hwcnt_counter_info *info = &hwcnt_counter_info[i];
		struct text name = text_format("hw_counters/%s", info->name);
		json_object *object;

		if (!name_matches(glob, name.chars))
			continue;
		count++;
		if (!document) {
			printf("%s on a hwcnt device, in %s: %s\n", name.chars, info->unit,
			       info->description);
			continue;
		}
		object = json_add_object(json_object_object_get(document, "raw"), NULL);
		json_add_text(object, "name", name.chars);
		json_add_text(object, "driver", "hwcnt");
		json_add_text(object, "unit", info->unit);
		json_add_text(object, "description", info->description);
	}
	return count;
}

static void add_explanation(json_object *list, const struct hwcnt_explanation *explanation)
{
	json_object *object = json_add_object(list, NULL);

	json_add_text(object, "name", explanation->raw);
	if (explanation->former_raw)
		json_add_text(object, "former_name", explanation->former_raw);
	json_add_text(object, "driver", explanation->driver);
	json_add_text(object, "description", explanation->meaning);
	json_add_text(object, "cause", explanation->cause);
}

static size_t explain_vendors_counters(const char *glob, json_object *document)
{
	const struct hwcnt_explanation *explanation;
	size_t count = 0;

	for (size_t i = 0; (explanation = hwcnt_explanation_get(i)); i++) {
		const char *former = explanation->former_raw;

		if (!name_matches(glob, explanation->raw) &&
		    !(former && name_matches(glob, former)))
			continue;
		count++;
		if (document)
			add_explanation(json_object_object_get(document, "raw"), explanation);
		else
			printf("%s%s on %s: %s\n  Usual cause: %s\n", explanation->raw,
			       former ? text_format(" (once %s)", former).chars : "",
			       explanation->driver, explanation->meaning, explanation->cause);
	}
	return count;
}

static void print_kind(const struct hwcnt_kind *kind)
{
	printf("%s, as a kind of finding: %s\n", kind->name, kind->description);
	if (kind->unit) {
		printf("  It is found from %.15g %s", kind->limit, kind->unit);
		if (kind->window_s)
			printf(" in %u s", kind->window_s);
		printf(". The key limit_%s of hwcnt.conf(5) changes that.\n", kind->name);
	}
}

static void add_kind(json_object *list, const struct hwcnt_kind *kind)
{
	json_object *object = json_add_object(list, NULL);

	json_add_text(object, "name", kind->name);
	json_add_text(object, "description", kind->description);
	if (kind->unit) {
		json_add(object, "limit", json_object_new_double(kind->limit));
		json_add_text(object, "unit", kind->unit);
	}
	if (kind->window_s)
		json_add_number(object, "window_s", kind->window_s);
}

static size_t explain_kinds(const char *glob, json_object *document)
{
	const struct hwcnt_kind *kind;
	size_t count = 0;

	for (size_t i = 0; (kind = hwcnt_kind_get(i)); i++) {
		if (fnmatch(glob, kind->name, 0))
			continue;
		count++;
		if (document)
			add_kind(json_object_object_get(document, "kinds"), kind);
		else
			print_kind(kind);
	}
	return count;
}

static void explain_name(const char *name, json_object *document)
{
	size_t count = explain_definitions(name, document);

	count += explain_own_counters(name, document);
	count += explain_vendors_counters(name, document);
	count += explain_kinds(name, document);
	count += explain_statuses(name, document);
	if (!count)
		errx(EXIT_FAILURE,
		     "'%s' is neither a common name, nor a raw one that is explained, nor a kind of finding, nor a completion status; see 'hwcnt explain' and 'hwcnt check --kinds'",
		     text_printable(name).chars);
}

static json_object *create_document(void)
{
	static const char *const lists[] = { "counters", "raw", "kinds", "statuses", "errors" };
	json_object *document = json_document();

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		json_add_array(document, lists[i]);
	return document;
}

static bool is_json_option(const char *argument)
{
	return !strcmp(argument, "-j") || !strcmp(argument, "--json");
}

/* The arguments as one text, with no space at its ends. */
static char *join_words(int argc, char **argv)
{
	char *text = NULL;
	size_t length = 0;
	FILE *stream = must(open_memstream(&text, &length));

	for (int i = 1; i < argc; i++) {
		if (is_json_option(argv[i]))
			continue;
		if (ftell(stream))
			fprintf(stream, " %s", argv[i]);
		else
			fputs(argv[i] + strspn(argv[i], BLANKS), stream);
	}
	if (fclose(stream))
		err(EXIT_FAILURE, NULL);
	while (length && strchr(BLANKS, text[length - 1]))
		text[--length] = '\0';
	return text;
}

static bool has_status_argument(int argc, char **argv, uint32_t wanted)
{
	uint32_t status;

	for (int i = 1; i < argc; i++)
		if (wc_status_parse(argv[i], &status) && status == wanted)
			return true;
	return false;
}

static void explain_known_errors(struct error_log *log, json_object *document)
{
	if (!log->count)
		errx(EXIT_FAILURE,
		     "the text has no error that hwcnt knows. It knows failed completions, registrations and changes of QP state; look for an earlier line");
	explain_log(log, document);
}

/*
 * A line that was not quoted comes as many arguments, and some look like options. So this goes
 * before the options are read. Returns false if the arguments are a list of names.
 */
static bool explain_text(int argc, char **argv, json_object *document)
{
	char *text = join_words(argc, argv);
	struct error_log log = read_pasted_log(text);
	bool is_input = !strcmp(text, "-");
	bool is_log = strstr(text, "NCCL ") || strstr(text, "UCX ");
	uint32_t status;
	bool is_status = wc_status_parse(text, &status) && wc_status_get(status);

	free(text);
	if (is_status ||
	    (log.is_mention && !is_log && has_status_argument(argc, argv, log.errors[0].status))) {
		free(log.errors);
		if (is_status)
			explain_status(status, document);
		return is_status;
	}
	if (is_input)
		log = read_log(stdin);
	if (!log.count && !is_input && !is_log)
		return false;
	explain_known_errors(&log, document);
	return true;
}

static void explain_names(int argc, char **argv, json_object **document)
{
	static const struct option options[] = { JSON_OPTION,
						 { "help", no_argument, NULL, 'h' },
						 {} };
	struct reading reading;

	reading_init(&reading, "hwcnt explain", usage, argc);
	reading_next_option(&reading, argc, argv, "h", options);
	if (reading.json && !*document)
		*document = create_document();
	reading_finish(&reading);

	if (optind == argc && *document)
		explain_definitions("*", *document);
	else if (optind == argc)
		list_definitions();
	for (int i = optind; i < argc; i++)
		explain_name(argv[i], *document);
}

int explain_main(int argc, char **argv)
{
	json_object *document = NULL;

	for (int i = 1; i < argc && !document; i++)
		if (is_json_option(argv[i]))
			document = create_document();
	if (!explain_text(argc, argv, document))
		explain_names(argc, argv, &document);
	if (document)
		json_print(document, true);
	return EXIT_SUCCESS;
}
