// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <inttypes.h>
#include <math.h>

#include "base/util.h"
#include "setup.h"

static uint64_t order_of(enum attribute attribute, unsigned int row)
{
	return (uint64_t)attribute_definitions[attribute].group << 32 | row << 16 | attribute;
}

/* Of the first value that does not come before @order. */
static size_t find_place(const struct setup *setup, uint64_t order)
{
	size_t low = 0, high = setup->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (order_of(setup->values[middle].attribute, setup->values[middle].row) < order)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct attribute_value *setup_find(const struct setup *setup, enum attribute attribute,
					 unsigned int row)
{
	size_t place = find_place(setup, order_of(attribute, row));

	if (place == setup->count || setup->values[place].attribute != attribute ||
	    setup->values[place].row != row)
		return NULL;
	return &setup->values[place];
}

bool setup_put(struct setup *setup, struct attribute_value value)
{
	size_t place = find_place(setup, order_of(value.attribute, value.row));

	if (!setup_find(setup, value.attribute, value.row)) {
		if (!APPEND(setup->values, setup->count))
			return false;
		memmove(&setup->values[place + 1], &setup->values[place],
			(setup->count - 1 - place) * sizeof(value));
	}
	setup->values[place] = value;
	return true;
}

bool setup_copy(struct setup *copy, const struct setup *original, struct names *names)
{
	setup_free(copy);
	FOR_EACH(each, original->values, original->count) {
		struct attribute_value value = *each;

		if (attribute_definitions[value.attribute].type == HWCNT_ATTRIBUTE_TEXT) {
			value.text = names_add_text(names, value.text);
			if (!value.text)
				return false;
		}
		if (!setup_put(copy, value))
			return false;
	}
	return true;
}

void setup_remove(struct setup *setup, enum attribute attribute)
{
	size_t kept = 0;

	FOR_EACH(value, setup->values, setup->count)
		if (value->attribute != attribute)
			setup->values[kept++] = *value;
	setup->count = kept;
}

void setup_free(struct setup *setup)
{
	free(setup->values);
	*setup = (struct setup){};
}

unsigned int setup_rows(const struct setup *setup, enum attribute_group group)
{
	size_t end = find_place(setup, (uint64_t)(group + 1) << 32);

	if (!end || attribute_definitions[setup->values[end - 1].attribute].group != group)
		return 0;
	return setup->values[end - 1].row + 1;
}

unsigned int setup_find_row(const struct setup *setup, enum attribute attribute, const char *text)
{
	FOR_EACH(value, setup->values, setup->count)
		if (value->attribute == attribute && !strcmp(value->text, text))
			return value->row;
	return NO_ROW;
}

const char *setup_text(const struct setup *setup, enum attribute attribute, unsigned int row)
{
	const struct attribute_value *value = setup_find(setup, attribute, row);

	return value ? value->text : NULL;
}

double setup_number(const struct setup *setup, enum attribute attribute, unsigned int row)
{
	const struct attribute_value *value = setup_find(setup, attribute, row);

	return value ? value->number : NAN;
}

uint64_t setup_count(const struct setup *setup, enum attribute attribute, unsigned int row)
{
	const struct attribute_value *value = setup_find(setup, attribute, row);

	return value ? value->count : 0;
}

bool setup_flag(const struct setup *setup, enum attribute attribute, unsigned int row)
{
	const struct attribute_value *value = setup_find(setup, attribute, row);

	return value && value->flag;
}

bool attribute_values_are_equal(const struct attribute_value *a, const struct attribute_value *b)
{
	switch (attribute_definitions[a->attribute].type) {
	case HWCNT_ATTRIBUTE_TEXT:
		return !strcmp(a->text, b->text);
	case HWCNT_ATTRIBUTE_NUMBER:
		return a->number == b->number;
	case HWCNT_ATTRIBUTE_COUNT:
		return a->count == b->count;
	default:
		return a->flag == b->flag;
	}
}

struct attribute_text attribute_format(const struct attribute_value *value)
{
	const struct attribute_definition *definition = &attribute_definitions[value->attribute];
	const char *unit = definition->unit ? definition->unit : "";
	const char *gap = *unit ? " " : "";
	struct attribute_text text;

	switch (definition->type) {
	case HWCNT_ATTRIBUTE_TEXT:
		snprintf(text.chars, sizeof(text.chars), "%s", value->text);
		break;
	case HWCNT_ATTRIBUTE_NUMBER:
		snprintf(text.chars, sizeof(text.chars), "%.10g%s%s", value->number, gap, unit);
		break;
	case HWCNT_ATTRIBUTE_COUNT:
		snprintf(text.chars, sizeof(text.chars), "%" PRIu64 "%s%s", value->count, gap,
			 unit);
		break;
	default:
		snprintf(text.chars, sizeof(text.chars), "%s", value->flag ? "yes" : "no");
		break;
	}
	return text;
}
