// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdarg.h>
#include <sys/stat.h>

#include <hwcnt.h>

#include "base/file.h"
#include "document.h"
#include "util/byte_order_mark.h"

#define MAX_MIB 256
#define MAX_SIZE ((size_t)MAX_MIB << 20)
#define CHUNK_SIZE 16384

void document_fail(struct document *document, int error, const char *format, ...)
{
	va_list arguments;

	if (document->error)
		return;
	document->error = error;
	va_start(arguments, format);
	vsnprintf(document->cause, HWCNT_CAUSE_SIZE, format, arguments);
	va_end(arguments);
}

void *document_check_memory(struct document *document, const void *memory)
{
	if (!memory)
		document_fail(document, -ENOMEM, "out of memory");
	return (void *)memory;
}

/* @chunk ends with a NUL. */
static void parse_chunk(struct document *document, json_tokener *parser, const char *chunk,
			size_t length, size_t offset)
{
	size_t used = offset ? 0 : byte_order_mark_length(chunk);
	enum json_tokener_error fault;

	if (memchr(chunk, '\0', length)) {
		document_fail(document, -EINVAL,
			      "it has NUL bytes, as UTF-16 does; save it as UTF-8");
		return;
	}
	if (!document->root) {
		document->root = json_tokener_parse_ex(parser, chunk + used, (int)(length - used));
		used += json_tokener_get_parse_end(parser);
		fault = json_tokener_get_error(parser);
		if (fault != json_tokener_success && fault != json_tokener_continue)
			document_fail(document, -EINVAL, "not JSON: %s at byte %zu",
				      json_tokener_error_desc(fault), offset + used);
	}
	if (document->root && used + strspn(chunk + used, " \t\r\n") < length)
		document_fail(document, -EINVAL, "more follows the first JSON document");
}

void document_read(struct document *document, FILE *file)
{
	json_tokener *parser = document_check_memory(document, json_tokener_new());
	char chunk[CHUNK_SIZE + 1];
	size_t offset = 0, length;
	struct stat status;
	bool is_too_large = !fstat(fileno(file), &status) && (size_t)status.st_size > MAX_SIZE;

	while (!document->error && !is_too_large && (length = fread(chunk, 1, CHUNK_SIZE, file))) {
		chunk[length] = '\0';
		parse_chunk(document, parser, chunk, length, offset);
		offset += length;
		is_too_large = offset > MAX_SIZE;
	}
	if (is_too_large)
		document_fail(document, -EFBIG, "larger than %d MiB", MAX_MIB);
	if (ferror(file))
		document_fail(document, -errno, "%s", error_reason(errno));
	if (!document->root)
		document_fail(document, -EINVAL,
			      offset ? "the JSON is cut short" : "the file is empty");
	if (parser)
		json_tokener_free(parser);
}

json_object *document_expect(struct document *document, json_object *value, const char *key,
			     json_type type)
{
	if (json_object_is_type(value, type))
		return value;
	document_fail(document, -EINVAL, "\"%s\" has the type %s, not %s", key,
		      json_type_to_name(json_object_get_type(value)), json_type_to_name(type));
	return NULL;
}

uint64_t document_number(struct document *document, json_object *value, const char *key,
			 uint64_t maximum)
{
	if (!document_expect(document, value, key, json_type_int))
		return 0;
	if (json_object_get_int64(value) >= 0 && json_object_get_uint64(value) <= maximum)
		return json_object_get_uint64(value);
	document_fail(document, -EINVAL, "\"%s\" is out of range", key);
	return 0;
}

json_object *document_member(struct document *document, json_object *object, const char *key,
			     json_type type)
{
	json_object *value = json_object_object_get(object, key);

	return value ? document_expect(document, value, key, type) : NULL;
}

json_object *document_require(struct document *document, json_object *object, const char *key,
			      json_type type)
{
	if (!json_object_object_get(object, key))
		document_fail(document, -EINVAL, "not a snapshot: \"%s\" is missing", key);
	return document_member(document, object, key, type);
}

uint64_t document_member_number(struct document *document, json_object *object, const char *key,
				uint64_t maximum)
{
	json_object *value = json_object_object_get(object, key);

	return value ? document_number(document, value, key, maximum) : 0;
}
