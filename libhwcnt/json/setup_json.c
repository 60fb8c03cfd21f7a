// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <math.h>

#include "setup_json.h"

/* Whole numbers have no fraction, and the others no more digits than a sensor has. */
static json_object *new_number(double number)
{
	char text[32];

	if (fabs(number) < 1e15 && number == (double)(int64_t)number)
		return json_object_new_int64((int64_t)number);
	snprintf(text, sizeof(text), "%.10g", number);
	/* The caller's locale may have a decimal comma. */
	if (strchr(text, ','))
		*strchr(text, ',') = '.';
	return json_object_new_double_s(number, text);
}

static json_object *new_value(const struct attribute_value *value)
{
	switch (attribute_definitions[value->attribute].type) {
	case HWCNT_ATTRIBUTE_TEXT:
		return json_object_new_string(value->text);
	case HWCNT_ATTRIBUTE_NUMBER:
		return new_number(value->number);
	case HWCNT_ATTRIBUTE_COUNT:
		return json_object_new_uint64(value->count);
	default:
		return json_object_new_boolean(value->flag);
	}
}

static json_object *find_row(struct writer *writer, json_object *groups,
			     const struct group_definition *group, size_t row)
{
	json_object *member = json_object_object_get(groups, group->name);

	if (!group->is_table)
		return member ? member : ADD(groups, group->name, object);
	if (!member)
		member = ADD(groups, group->name, array);
	while (!writer->failed && json_object_array_length(member) <= row)
		ADD(member, NULL, object);
	return writer->failed ? NULL : json_object_array_get_idx(member, row);
}

void add_setup(struct writer *writer, json_object *parent, const struct setup *setup)
{
	json_object *groups = setup->count ? ADD(parent, "setup", object) : NULL;

	FOR_EACH(value, setup->values, setup->count) {
		const struct attribute_definition *definition =
			&attribute_definitions[value->attribute];
		json_object *row =
			find_row(writer, groups, &group_definitions[definition->group], value->row);

		add(writer, row, definition->name, new_value(value));
	}
}

static double load_number(struct loader *loader, json_object *member, const char *key)
{
	double number;

	if (!json_object_is_type(member, json_type_int))
		document_expect(&loader->document, member, key, json_type_double);
	number = json_object_get_double(member);
	if (!isfinite(number))
		document_fail(&loader->document, -EINVAL, "\"%s\" is not finite", key);
	return number;
}

static void load_value(struct loader *loader, json_object *object, struct attribute_value value,
		       struct setup *setup)
{
	const struct attribute_definition *definition = &attribute_definitions[value.attribute];
	json_object *member = json_object_object_get(object, definition->name);

	if (!member)
		return;
	switch (definition->type) {
	case HWCNT_ATTRIBUTE_TEXT:
		value.text = text_of(loader, object, definition->name);
		break;
	case HWCNT_ATTRIBUTE_NUMBER:
		value.number = load_number(loader, member, definition->name);
		break;
	case HWCNT_ATTRIBUTE_COUNT:
		value.count =
			document_number(&loader->document, member, definition->name, UINT64_MAX);
		break;
	default:
		value.flag = is_true(loader, object, definition->name);
		break;
	}
	if (!loader->document.error && !setup_put(setup, value))
		document_check_memory(&loader->document, NULL);
}

static void load_row(struct loader *loader, json_object *object, enum attribute_group group,
		     size_t row, struct setup *setup)
{
	for (enum attribute each = 0; object && each < ATTRIBUTES; each++)
		if (attribute_definitions[each].group == group)
			load_value(loader, object,
				   (struct attribute_value){ .attribute = each, .row = row },
				   setup);
}

static void load_table(struct loader *loader, json_object *groups, enum attribute_group group,
		       struct setup *setup)
{
	const char *name = group_definitions[group].name;
	json_object *rows = member_of(loader, groups, name, json_type_array);

	if (rows && json_object_array_length(rows) > MAX_ROWS)
		document_fail(&loader->document, -EINVAL, "\"%s\" has more than %d rows", name,
			      MAX_ROWS);
	FOR_EACH_INDEX(loader, i, rows)
		load_row(loader, element_of(loader, rows, i, name, json_type_object), group, i,
			 setup);
}

void load_setup(struct loader *loader, json_object *parent, enum attribute_owner owner,
		struct setup *setup)
{
	json_object *groups = member_of(loader, parent, "setup", json_type_object);

	for (enum attribute_group group = 0; groups && group < ATTRIBUTE_GROUPS; group++) {
		const struct group_definition *definition = &group_definitions[group];

		if (definition->owner != owner)
			continue;
		if (definition->is_table)
			load_table(loader, groups, group, setup);
		else
			load_row(loader,
				 member_of(loader, groups, definition->name, json_type_object),
				 group, 0, setup);
	}
}
