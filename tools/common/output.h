/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Tables and JSON on standard output. Like all of the command, these exit if memory runs out. */
#ifndef HWCNT_OUTPUT_H
#define HWCNT_OUTPUT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include <json.h>

#define JSON_SCHEMA 1

/* Returns @memory, or exits if it is NULL. */
void *must(void *memory) __attribute__((returns_nonnull));

struct table {
	struct libscols_table *table;
	struct libscols_line *line;
	size_t cells;
};

/* @headings ends with NULL. One that starts with '>' is of a column that is aligned right. */
struct table table_create(const char *const *headings);
/* Only before the first cell. */
void table_add_column(struct table *table, const char *heading);
/* Fills the next cell, and starts a row after the last column. Control characters are escaped. */
void table_add(struct table *table, const char *format, ...) __attribute__((format(printf, 2, 3)));
void table_add_number(struct table *table, uint64_t number);
/* Makes the current row red, if the table goes to a terminal. */
void table_highlight(struct table *table);
/* Prints the table, unless it has no row, and frees it. */
void table_print_to(struct table *table, FILE *stream);
#define table_print(table) table_print_to(table, stdout)

/* Whether the user lets a terminal show colour. */
bool colour_is_allowed(void);

/* Each adds a member to @object, or an element to an array if @key is NULL, and returns it. */
json_object *json_add(json_object *object, const char *key, json_object *value);
#define json_add_object(object, key) json_add(object, key, json_object_new_object())
#define json_add_array(object, key) json_add(object, key, json_object_new_array())
#define json_add_text(object, key, text) json_add(object, key, json_object_new_string(text))
#define json_add_number(object, key, number) json_add(object, key, json_object_new_uint64(number))
void json_add_null(json_object *object, const char *key);

/* An object that holds the schema's number. */
json_object *json_document(void);
/* Prints @document, on one line unless @indent, and frees it. */
void json_print(json_object *document, bool indent);

/*
 * The same in parts, for lists that are too long to hold. json_begin() prints and frees what
 * @document has. Each list follows, with an element on a line, and then json_end().
 */
void json_begin(FILE *stream, json_object *document, bool indent);
void json_begin_list(FILE *stream, const char *key, bool indent);
/* Frees @element. */
void json_print_element(FILE *stream, json_object *element, bool is_first, bool indent);
void json_end_list(FILE *stream, bool indent);
void json_end(FILE *stream, bool indent);

#endif
