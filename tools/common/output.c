// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <libsmartcols.h>

#include "output.h"

void *must(void *memory)
{
	if (!memory)
		errx(EXIT_FAILURE, "out of memory");
	return memory;
}

void table_add_column(struct table *table, const char *heading)
{
	bool right = *heading == '>';

	must(scols_table_new_column(table->table, heading + right, 0, right ? SCOLS_FL_RIGHT : 0));
}

struct table table_create(const char *const *headings)
{
	struct table table = { .table = must(scols_new_table()) };

	/* Or a narrow terminal would cut numbers short. */
	scols_table_set_termforce(table.table, SCOLS_TERMFORCE_NEVER);
	scols_table_set_column_separator(table.table, "  ");
	for (; *headings; headings++)
		table_add_column(&table, *headings);
	return table;
}

void table_add(struct table *table, const char *format, ...)
{
	size_t column = table->cells++ % scols_table_get_ncols(table->table);
	va_list arguments;
	char *text;

	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) < 0)
		text = NULL;
	va_end(arguments);
	if (!column)
		table->line = must(scols_table_new_line(table->table, NULL));
	scols_line_refer_data(table->line, column, must(text));
}

void table_add_number(struct table *table, uint64_t number)
{
	table_add(table, "%" PRIu64, number);
}

void table_highlight(struct table *table)
{
	scols_line_set_color(table->line, "red");
}

bool colour_is_allowed(void)
{
	const char *refusal = getenv("NO_COLOR");

	return !refusal || !*refusal;
}

void table_print_to(struct table *table, FILE *stream)
{
	scols_table_set_stream(table->table, stream);
	scols_table_enable_colors(table->table, isatty(fileno(stream)) && colour_is_allowed());
	if (table->cells)
		scols_print_table(table->table);
	scols_unref_table(table->table);
}

json_object *json_add(json_object *object, const char *key, json_object *value)
{
	int failed = key ? json_object_object_add(object, key, value) :
			   json_object_array_add(object, value);

	return must(failed ? NULL : value);
}

void json_add_null(json_object *object, const char *key)
{
	must(json_object_object_add(object, key, NULL) ? NULL : object);
}

json_object *json_document(void)
{
	json_object *document = must(json_object_new_object());

	json_add_number(document, "schema", JSON_SCHEMA);
	return document;
}

static const char *json_text(json_object *object, bool indent)
{
	int flags = JSON_C_TO_STRING_NOSLASHESCAPE |
		    (indent ? JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED : 0);

	return must((char *)json_object_to_json_string_ext(object, flags));
}

void json_print(json_object *document, bool indent)
{
	puts(json_text(document, indent));
	json_object_put(document);
}

void json_begin(FILE *stream, json_object *document, bool indent)
{
	const char *text = json_text(document, indent);

	fwrite(text, 1, strlen(text) - strlen(indent ? "\n}" : "}"), stream);
	json_object_put(document);
}

void json_begin_list(FILE *stream, const char *key, bool indent)
{
	fprintf(stream, indent ? ",\n  \"%s\": [" : ",\"%s\":[", key);
}

void json_print_element(FILE *stream, json_object *element, bool is_first, bool indent)
{
	fprintf(stream, "%s%s%s", is_first ? "" : ",", indent ? "\n    " : "",
		json_text(element, false));
	json_object_put(element);
}

void json_end_list(FILE *stream, bool indent)
{
	fputs(indent ? "\n  ]" : "]", stream);
}

void json_end(FILE *stream, bool indent)
{
	fputs(indent ? "\n}\n" : "}\n", stream);
}
