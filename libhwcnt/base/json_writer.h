/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Builds JSON objects, and remembers whether memory ran out. */
#ifndef HWCNT_BASE_JSON_WRITER_H
#define HWCNT_BASE_JSON_WRITER_H

#include <stdio.h>

#include <json.h>

#include "util.h"

struct writer {
	bool is_difference;
	bool is_brief;
	bool is_one_line;
	bool failed;
};

/* Adds @value to an object, or to an array if @key is NULL. After a failure all is NULL. */
static inline json_object *add(struct writer *writer, json_object *parent, const char *key,
			       json_object *value)
{
	if (parent && value &&
	    !(key ? json_object_object_add(parent, key, value) :
		    json_object_array_add(parent, value)))
		return value;
	json_object_put(value);
	writer->failed = true;
	return NULL;
}

#define ADD(parent, key, type, ...) add(writer, parent, key, json_object_new_##type(__VA_ARGS__))

static inline void add_text(struct writer *writer, json_object *parent, const char *key,
			    const char *text)
{
	if (text)
		ADD(parent, key, string, text);
}

static inline void add_null(struct writer *writer, json_object *object, const char *key)
{
	if (object)
		writer->failed |= json_object_object_add(object, key, NULL) != 0;
}

static inline void add_known(struct writer *writer, json_object *parent, const char *key,
			     uint32_t number)
{
	if (number)
		ADD(parent, key, uint64, number);
}

static inline void add_if_true(struct writer *writer, json_object *object, const char *key,
			       bool is_true)
{
	if (is_true)
		ADD(object, key, boolean, true);
}

/* Returns NULL after a failure. The text lasts as long as @value. */
static inline const char *writer_text(struct writer *writer, json_object *value)
{
	int style = JSON_C_TO_STRING_NOSLASHESCAPE;

	if (!writer->is_one_line)
		style |= JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED;
	return writer->failed ? NULL : json_object_to_json_string_ext(value, style);
}

static inline int writer_print(struct writer *writer, json_object *root, FILE *file)
{
	const char *text = writer_text(writer, root);

	if (!text)
		return -ENOMEM;
	return fprintf(file, "%s\n", text) < 0 || fflush(file) ? -errno : 0;
}

#endif
