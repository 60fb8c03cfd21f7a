/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The attributes that a host, a device or a port has. One that is unknown is absent. */
#ifndef HWCNT_MODEL_SETUP_H
#define HWCNT_MODEL_SETUP_H

#include "names.h"
#include "vocabulary/attributes.h"

#define MAX_ROWS 1024
#define NO_ROW MAX_ROWS

struct attribute_value {
	uint16_t attribute; /* enum attribute */
	uint16_t row; /* 0 outside a table */
	/* By the attribute's type. A text belongs to the snapshot's names. */
	union {
		const char *text;
		double number;
		uint64_t count;
		bool flag;
	};
};

/* Sorted by group, row and attribute. */
struct setup {
	struct attribute_value *values;
	size_t count;
};

/* Replaces any earlier value. Returns false if memory runs out. @value.row is below MAX_ROWS. */
bool setup_put(struct setup *setup, struct attribute_value value);
/* Replaces all of @copy, and keeps the texts in @names. Returns false if memory runs out. */
bool setup_copy(struct setup *copy, const struct setup *original, struct names *names);
/* Of an attribute outside a table. */
void setup_remove(struct setup *setup, enum attribute attribute);
void setup_free(struct setup *setup);

const struct attribute_value *setup_find(const struct setup *setup, enum attribute attribute,
					 unsigned int row);
/* The number after that of the last row of @group, or 0. */
unsigned int setup_rows(const struct setup *setup, enum attribute_group group);
/* The first row in which @attribute is @text, or NO_ROW. */
unsigned int setup_find_row(const struct setup *setup, enum attribute attribute, const char *text);

/* These give NULL, NaN, 0 and false for an attribute that is absent. */
const char *setup_text(const struct setup *setup, enum attribute attribute, unsigned int row);
double setup_number(const struct setup *setup, enum attribute attribute, unsigned int row);
uint64_t setup_count(const struct setup *setup, enum attribute attribute, unsigned int row);
bool setup_flag(const struct setup *setup, enum attribute attribute, unsigned int row);

bool attribute_values_are_equal(const struct attribute_value *a, const struct attribute_value *b);

struct attribute_text {
	char chars[128];
};

/* With its unit. A long text is cut. */
struct attribute_text attribute_format(const struct attribute_value *value);

#endif
