/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What reading the JSON of a host and that of a sweep share. */
#ifndef HWCNT_JSON_LOADER_H
#define HWCNT_JSON_LOADER_H

#include "document.h"
#include "model/reader.h"
#include "model/snapshot.h"

struct loader {
	struct document document;
	struct hwcnt_reader *reader;
	struct hwcnt_snapshot *snapshot;
	struct hwcnt_device *device;
};

/* Both stop at the first fault, and take NULL as empty. */
#define FOR_EACH_MEMBER(loader, member, object)                 \
	for (struct lh_entry * (member) = first_member(object); \
	     (member) && !(loader)->document.error; (member) = (member)->next)
#define FOR_EACH_INDEX(loader, index, array)                                                    \
	for (size_t(index) = 0;                                                                 \
	     (array) && (index) < json_object_array_length(array) && !(loader)->document.error; \
	     (index)++)

static inline struct lh_entry *first_member(json_object *object)
{
	return object ? json_object_get_object(object)->head : NULL;
}

static inline json_object *member_of(struct loader *loader, json_object *object, const char *key,
				     json_type type)
{
	return document_member(&loader->document, object, key, type);
}

static inline json_object *element_of(struct loader *loader, json_object *array, size_t index,
				      const char *what, json_type type)
{
	return document_expect(&loader->document, json_object_array_get_idx(array, index), what,
			       type);
}

static inline const char *keep_text(struct loader *loader, const char *text)
{
	return text ? document_check_memory(&loader->document,
					    names_add_text(loader->reader->names, text)) :
		      NULL;
}

static inline const char *text_of(struct loader *loader, json_object *object, const char *key)
{
	return keep_text(loader,
			 json_object_get_string(member_of(loader, object, key, json_type_string)));
}

static inline bool is_true(struct loader *loader, json_object *object, const char *key)
{
	return json_object_get_boolean(member_of(loader, object, key, json_type_boolean));
}

#endif
